package overlay

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render/kustomize"
)

// merger writes the body of a strategic merge patch.
type merger struct {
	object *manifest.Object
	// ordered also names the unchanged items that stand before a changed one, since kustomize puts a patch's first.
	ordered bool
}

// changes returns the patch from one node to another, or nil if they are equal.
func (m merger) changes(before, after *manifest.Node, path []string) *manifest.Node {
	switch {
	case before.Equal(after):
		return nil
	case after == nil:
		return &manifest.Node{Kind: manifest.Null}
	case before.Is(manifest.Map) && after.Is(manifest.Map):
		return m.ofMap(before, after, path)
	case before.Is(manifest.List) && after.Is(manifest.List):
		keys := kustomize.MergeKeys(m.object, path)
		if len(keys) > 0 && indexBy(before, keys) != nil && indexBy(after, keys) != nil {
			return m.ofList(before, after, keys, append(slices.Clip(path), kustomize.AnyItem))
		}
	}
	return after
}

func (m merger) ofMap(before, after *manifest.Node, path []string) *manifest.Node {
	patch := manifest.NewMap()
	findBefore := before.Finder()
	findAfter := after.Finder()
	for _, field := range after.Fields {
		if change := m.changes(findBefore(field.Key), field.Value,
			append(slices.Clip(path), field.Key)); change != nil {
			patch.Fields = append(patch.Fields, manifest.Field{Key: field.Key, Value: change})
		}
	}
	for _, field := range before.Fields {
		if findAfter(field.Key) == nil {
			patch.Fields = append(patch.Fields, manifest.Field{Key: field.Key, Value: m.changes(field.Value, nil, nil)})
		}
	}
	return patch
}

func (m merger) ofList(before, after *manifest.Node, keys, path []string) *manifest.Node {
	places := indexBy(before, keys)
	kept := indexBy(after, keys)
	// The unchanged items at the end, in their old order, need no mention.
	end := len(after.Items)
	for next := len(before.Items); end > 0; end-- {
		place, found := places[keyOf(after.Items[end-1], keys)]
		if !found || place > next || !before.Items[place].Equal(after.Items[end-1]) {
			break
		}
		next = place
	}
	patch := manifest.NewList()
	for _, item := range after.Items[:end] {
		place, found := places[keyOf(item, keys)]
		if !found {
			patch.Items = append(patch.Items, item)
		} else if change := m.changes(before.Items[place], item, path); change != nil || m.ordered {
			patch.Items = append(patch.Items, withKeys(item, keys, change.Entries()...))
		}
	}
	for _, item := range before.Items {
		if _, stays := kept[keyOf(item, keys)]; !stays {
			patch.Items = append(patch.Items, withKeys(item, keys, textField("$patch", "delete")))
		}
	}
	return patch
}

// withKeys returns a map with the keys of an item, and then some fields.
func withKeys(item *manifest.Node, keys []string, fields ...manifest.Field) *manifest.Node {
	result := manifest.NewMap()
	for _, key := range keys {
		if value := item.Get(key); value != nil {
			result.Set(key, value)
		}
	}
	result.Fields = append(result.Fields, fields...)
	return result
}

// withIdentity makes the body of a patch name an object.
func withIdentity(object *manifest.Object, body *manifest.Node) *manifest.Node {
	patch := withKeys(object.Root, []string{"apiVersion", "kind"})
	patch.Set("metadata", withKeys(object.Root.Get("metadata"), []string{"name", "namespace"},
		body.Get("metadata").Entries()...))
	for _, field := range body.Fields {
		if field.Key != "metadata" {
			patch.Fields = append(patch.Fields, field)
		}
	}
	return patch
}
