package convert

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// maxNullTrials bounds the work on an object whose nulls have to be judged one by one.
const maxNullTrials = 32

// dropIdleNulls removes the null fields without which the server would store the same object.
func dropIdleNulls(object *manifest.Object, catalog *kube.Catalog) {
	nulls := nullFields(object.Root)
	if len(nulls) == 0 {
		return
	}
	meaning := canonical(object, catalog)
	tryWithout := func(chosen []nullField) bool {
		before := map[*manifest.Node][]manifest.Field{}
		for _, null := range chosen {
			if before[null.parent] == nil {
				before[null.parent] = slices.Clone(null.parent.Fields)
			}
			null.parent.Delete(null.key)
		}
		same := canonical(object, catalog).Equal(meaning)
		if !same {
			for parent, fields := range before {
				parent.Fields = fields
			}
		}
		return same
	}
	if tryWithout(nulls) || len(nulls) == 1 {
		return
	}
	for i := range min(len(nulls), maxNullTrials) {
		tryWithout(nulls[i : i+1])
	}
}

type nullField struct {
	parent *manifest.Node
	key    string
}

func nullFields(root *manifest.Node) []nullField {
	var nulls []nullField
	root.Walk(func(node *manifest.Node) {
		for _, field := range node.Fields {
			if field.Value.Kind == manifest.Null {
				nulls = append(nulls, nullField{node, field.Key})
			}
		}
	})
	return nulls
}

func canonical(object *manifest.Object, catalog *kube.Catalog) *manifest.Node {
	object = object.Clone()
	catalog.Canonical(object)
	return object.Root
}
