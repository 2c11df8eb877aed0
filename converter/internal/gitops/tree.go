package gitops

import (
	"github.com/kubeplain/kubeplain/internal/cluster/patch"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// entry is a field of a map that is being built. One with a nil value is left out.
type entry struct {
	key   string
	value *manifest.Node
}

func object(entries ...entry) *manifest.Node {
	node := manifest.NewMap()
	for _, e := range entries {
		if e.value != nil {
			node.Set(e.key, e.value)
		}
	}
	return node
}

// text returns a string, or nil for the empty one.
func text(value string) *manifest.Node {
	if value == "" {
		return nil
	}
	return manifest.NewString(value)
}

// list returns a list, or nil for the empty one.
func list(items ...*manifest.Node) *manifest.Node {
	if len(items) == 0 {
		return nil
	}
	return manifest.NewList(items...)
}

func resource(apiVersion, kind, namespace, name string, spec *manifest.Node) *manifest.Object {
	return &manifest.Object{Root: object(
		entry{"apiVersion", text(apiVersion)},
		entry{"kind", text(kind)},
		entry{"metadata", object(entry{"name", text(name)}, entry{"namespace", text(namespace)})},
		entry{"spec", spec},
	)}
}

// pointers spells paths as RFC 6901 does.
func pointers(paths [][]string) *manifest.Node {
	var items []*manifest.Node
	for _, path := range paths {
		pointer := ""
		for _, key := range path {
			pointer = patch.Pointer(pointer, key)
		}
		items = append(items, manifest.NewString(pointer))
	}
	return list(items...)
}
