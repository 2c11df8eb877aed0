package sniff

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Kustomizations knows what some kustomizations say of files. The zero value knows none.
type Kustomizations struct {
	// listing has the folders that have a kustomization.
	listing, listed, patches map[string]bool
}

// Add reads a kustomization, and reports whether it does more than list what is in its folder.
func (k *Kustomizations) Add(path, text string) (changes bool) {
	var settings map[string]yaml.Node
	if yaml.Unmarshal([]byte(text), &settings) != nil {
		return true
	}
	k.prepare()
	dir := filepath.Dir(path)
	for key, value := range settings {
		switch key {
		case "apiVersion", "kind", "metadata", "sortOptions":
			continue
		case "resources", "bases":
			for _, item := range value.Content {
				k.listed[filepath.Join(dir, item.Value)] = true
			}
			if !slices.ContainsFunc(
				value.Content,
				func(item *yaml.Node) bool { return !filepath.IsLocal(item.Value) || strings.Contains(item.Value, "//") },
			) {
				continue
			}
		case "patches", "patchesStrategicMerge", "patchesJson6902", "transformers", "generators", "replacements":
			for _, item := range value.Content {
				var patch struct{ Path string }
				if item.Decode(&patch) != nil {
					patch.Path = item.Value
				}
				if patch.Path != "" {
					k.patches[filepath.Join(dir, patch.Path)] = true
				}
			}
		}
		changes = true
	}
	k.listing[dir] = true
	return changes
}

func (k *Kustomizations) prepare() {
	if k.listing == nil {
		k.listing = map[string]bool{}
		k.listed = map[string]bool{}
		k.patches = map[string]bool{}
	}
}

// Merge adds what other kustomizations say.
func (k *Kustomizations) Merge(other Kustomizations) {
	k.prepare()
	maps.Copy(k.listing, other.listing)
	maps.Copy(k.listed, other.listed)
	maps.Copy(k.patches, other.patches)
}

// Omit reports whether the file's folder has a kustomization, and none lists the file.
func (k *Kustomizations) Omit(path string) bool {
	return k.listing[filepath.Dir(path)] && !k.listed[path]
}

// IsPatch reports whether a kustomization takes the file as a patch or a setting.
func (k *Kustomizations) IsPatch(path string) bool { return k.patches[path] }
