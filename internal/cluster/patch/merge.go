// Package patch has the ways in which a server and its clients lay one object tree over another. Each function may
// change its target and keep parts of its patch, so callers pass copies.
//
// The libraries for these formats work on plain values or on bytes. Here the nodes themselves move, so that each
// value keeps the line and the marks of the step that set it.
package patch

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Merge applies a JSON merge patch (RFC 7386): maps merge, null removes, and all else is replaced. As on the server,
// the maps in a list lose their nulls too.
func Merge(target, patch *manifest.Node) *manifest.Node {
	if !patch.Is(manifest.Map) {
		for i, item := range patch.Items {
			patch.Items[i] = Merge(nil, item)
		}
		return patch
	}
	return mergeFields(target, patch, func(_ string, old, change *manifest.Node) *manifest.Node {
		if change.Kind == manifest.Null {
			return nil
		}
		return Merge(old, change)
	})
}

// mergeFunc returns the new value of a field, or nil to remove it. Old is nil if the field is absent.
type mergeFunc func(key string, old, change *manifest.Node) *manifest.Node

// mergeFields calls merge for each field of the patch. A target that is no map counts as an empty one.
func mergeFields(target, patch *manifest.Node, merge mergeFunc) *manifest.Node {
	if !target.Is(manifest.Map) {
		target = manifest.NewMap().From(patch)
	}
	target.Marks |= patch.Marks
	target.Defaulted = false
	changes := patch.Finder()
	present := target.Finder()
	var added []manifest.Field
	for _, change := range patch.Fields {
		if present(change.Key) == nil {
			added = append(added, manifest.Field{Key: change.Key, Value: merge(change.Key, nil, change.Value)})
		}
	}
	for i, field := range target.Fields {
		if change := changes(field.Key); change != nil {
			target.Fields[i].Value = merge(field.Key, field.Value, change)
		}
	}
	target.Fields = append(target.Fields, added...)
	removeFields(target, func(field manifest.Field) bool { return field.Value == nil })
	return target
}

func removeFields(node *manifest.Node, unwanted func(manifest.Field) bool) {
	node.Fields = slices.DeleteFunc(node.Fields, unwanted)
}

// place is a position in an object, as far as the schema knows it. The zero value is one that it does not know.
type place struct {
	schema.Merging
	valueType *schema.Type
	// isImplied says that the server has an empty map here even if nobody wrote one.
	isImplied bool
}

func (p place) field(key string) place {
	switch {
	case p.valueType == nil:
		return place{}
	case p.valueType.Shape == schema.Map:
		return place{valueType: p.valueType.Item}
	}
	field := p.valueType.Field(key)
	if field == nil {
		return place{}
	}
	return place{Merging: field.Merging(), valueType: field.Type, isImplied: field.Type.Name != "" && !field.Pointer}
}

func (p place) item() place {
	if p.valueType == nil {
		return place{}
	}
	return place{Merging: schema.Merging{RetainKeys: p.RetainKeys}, valueType: p.valueType.Item}
}

// keyOf returns what tells an item from the others in a list: the value of one field, or with no key the item itself.
func keyOf(item *manifest.Node, key string) (string, bool) {
	if key != "" {
		item = item.Get(key)
	}
	if item == nil {
		return "", false
	}
	return item.Text, true
}

// positions returns the index of the first item with each key.
func positions(items []*manifest.Node, key string) map[string]int {
	indexes := make(map[string]int, len(items))
	for i, item := range slices.Backward(items) {
		if name, ok := keyOf(item, key); ok {
			indexes[name] = i
		}
	}
	return indexes
}

// find returns the item that has the same key as another, or nil.
func find(items []*manifest.Node, indexes map[string]int, other *manifest.Node, key string) *manifest.Node {
	name, hasKey := keyOf(other, key)
	index, found := indexes[name]
	if !hasKey || !found {
		return nil
	}
	return items[index]
}
