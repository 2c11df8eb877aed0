package discover

import (
	"path/filepath"

	"go.yaml.in/yaml/v3"
)

// kustomization notes the files that are only parts of objects, and that the overlay's changes are not made.
func (s *Search) kustomization(path string) {
	var settings map[string]yaml.Node
	if yaml.Unmarshal([]byte(s.read(path)), &settings) != nil {
		return
	}
	changes := false
	for key, value := range settings {
		switch key {
		case "apiVersion", "kind", "metadata", "resources", "bases", "sortOptions":
			continue
		case "patches", "patchesStrategicMerge", "patchesJson6902", "transformers", "generators", "replacements":
			for _, item := range value.Content {
				var patch struct{ Path string }
				if item.Decode(&patch) != nil {
					patch.Path = item.Value
				}
				if patch.Path != "" {
					s.patches[filepath.Join(filepath.Dir(path), patch.Path)] = true
				}
			}
		}
		changes = true
	}
	if changes {
		s.Candidates = append(s.Candidates, Candidate{
			Path: path, Kind: Foreign, Sure: true,
			Reason: "kustomize's changes are not made; the manifests that it lists are taken as they stand",
		})
	}
}
