package kube

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/rules"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

func (c *Catalog) duplicates(objects []*manifest.Object) render.Diagnostics {
	type name struct {
		manifest.Identity
		cluster string
	}
	var found render.Diagnostics
	seen := make(map[name]*manifest.Object, len(objects))
	for _, object := range objects {
		id := name{object.Identity(), object.Cluster}
		if !c.Namespaced(object) {
			id.Namespace = ""
		}
		switch first := seen[id]; {
		case id.Name == "" || hasUnknownIdentity(object):
		case first == nil:
			seen[id] = object
		default:
			finding := render.Errorf(rangeOfName(object), rules.DuplicateObject, "%s is given twice", object)
			finding.Hint = "rename or remove one; applied together, the later replaces the earlier"
			finding.Notes = []render.Note{{Message: "first given here", Range: rangeOfName(first)}}
			found = append(found, *finding)
		}
	}
	return found
}

func hasUnknownIdentity(object *manifest.Object) bool {
	return slices.ContainsFunc(
		[]string{"apiVersion", "kind", "metadata.namespace", "metadata.name"},
		func(path string) bool {
			return field.HasPlaceholder(field.Get(object.Root, path))
		},
	)
}

func rangeOfName(object *manifest.Object) render.Range {
	return object.Range(object.Root.Get("metadata", "name"))
}
