package describe

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// SetTree adds what was computed from the arguments.
func (d *Description) SetTree(key string, tree *manifest.Node) {
	if d.secret {
		tree.Mark(rendered.Protected)
	}
	d.root.Set(key, tree)
}

// Drop takes out the arguments and files for which such a tree stands wholly.
func (d *Description) Drop(arguments, files []string) {
	for _, name := range arguments {
		d.root.Get("arguments").Delete(name)
	}
	for _, path := range files {
		delete(d.files, d.keyOf(path))
		delete(d.files, remainderKey(d.keyOf(path)))
	}
	d.readings = slices.DeleteFunc(d.readings, func(r reading) bool { return slices.Contains(files, r.path) })
}
