package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// NotKustomized says what becomes of a folder whose kustomization does more than list its own files.
const NotKustomized = "kustomize's changes are not made; the manifests that it lists are taken as they stand"

// ReadKustomization returns the files that a kustomization names as parts of objects, and whether it does more
// than list what is in its folder.
func ReadKustomization(text string) (patches []string, changes bool) {
	var settings map[string]yaml.Node
	if yaml.Unmarshal([]byte(text), &settings) != nil {
		return nil, true
	}
	for key, value := range settings {
		switch key {
		case "apiVersion", "kind", "metadata", "sortOptions":
			continue
		case "resources", "bases":
			if !slices.ContainsFunc(value.Content, func(item *yaml.Node) bool { return !filepath.IsLocal(item.Value) || strings.Contains(item.Value, "//") }) {
				continue
			}
		case "patches", "patchesStrategicMerge", "patchesJson6902", "transformers", "generators", "replacements":
			for _, item := range value.Content {
				var patch struct{ Path string }
				if item.Decode(&patch) != nil {
					patch.Path = item.Value
				}
				patches = append(patches, patch.Path)
			}
		}
		changes = true
	}
	return slices.DeleteFunc(patches, func(path string) bool { return path == "" }), changes
}

func (s *Search) kustomization(path string) {
	patches, changes := ReadKustomization(s.read(path))
	for _, patch := range patches {
		s.patches[filepath.Join(filepath.Dir(path), patch)] = true
	}
	if changes {
		s.Candidates = append(s.Candidates, Candidate{Path: path, Kind: Foreign, Sure: true, Reason: NotKustomized})
	}
}
