package tree

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// folderListing is what one kustomization says.
type folderListing struct {
	resources map[string]bool
	unlisted  []string
}

// kustomizations returns a kustomization for the top, and for each folder on the way to a file of objects.
func kustomizations(files []*File) (made []*File) {
	folders := map[string]*folderListing{}
	listing := func(dir string) *folderListing {
		if folders[dir] == nil {
			folders[dir] = &folderListing{resources: map[string]bool{}}
		}
		return folders[dir]
	}
	listing(".")
	for _, file := range files {
		if !strings.HasSuffix(file.Path, yamlExtension) {
			continue
		}
		dir := path.Dir(file.Path)
		if here := listing(dir); file.Unlisted == "" {
			here.resources[path.Base(file.Path)] = true
		} else {
			here.unlisted = append(here.unlisted, path.Base(file.Path)+" is left out: "+file.Unlisted)
		}
		for ; dir != "."; dir = path.Dir(dir) {
			listing(path.Dir(dir)).resources[path.Base(dir)] = true
		}
	}
	for dir, listing := range folders {
		text := listing.text()
		made = append(made, &File{Path: path.Join(dir, kustomizationName), Digest: digest(text), content: text})
	}
	return made
}

func (l *folderListing) text() []byte {
	resources := manifest.NewList()
	for _, name := range slices.Sorted(maps.Keys(l.resources)) {
		resources.Items = append(resources.Items, manifest.NewString(name))
	}
	text := manifest.AppendYAML(nil, manifest.NewMap(
		manifest.Field{Key: "apiVersion", Value: manifest.NewString("kustomize.config.k8s.io/v1beta1")},
		manifest.Field{Key: "kind", Value: manifest.NewString("Kustomization")},
		manifest.Field{Key: "resources", Value: resources},
	))
	for _, line := range slices.Sorted(slices.Values(l.unlisted)) {
		text = manifest.AppendComment(text, line)
	}
	return text
}
