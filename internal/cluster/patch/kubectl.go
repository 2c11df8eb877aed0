package patch

import (
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// ClientSideApply does what kubectl apply does to an object that exists. It patches the object with the desired form,
// and removes what the last-applied form has and the desired one lacks. Last may be nil. The type is nil for a custom
// resource, which takes a merge patch.
func ClientSideApply(target, last, desired *manifest.Node, objectType *schema.Type) (*manifest.Node, error) {
	keepOtherAnnotations(desired)
	addRemovals(desired, last, place{valueType: objectType})
	if objectType == nil {
		return Merge(target, desired), nil
	}
	var s strategic
	result := s.value(target, desired, place{valueType: objectType})
	if s.err != nil {
		return nil, s.err
	}
	return result, nil
}

// keepOtherAnnotations stands for the last-applied annotation, by which the desired form always has annotations.
func keepOtherAnnotations(desired *manifest.Node) {
	metadata := desired.Get("metadata")
	if metadata.Is(manifest.Map) && !metadata.Get("annotations").Is(manifest.Map) {
		metadata.Set("annotations", manifest.NewMap().From(metadata))
	}
}

// addRemovals turns a desired value into a patch.
func addRemovals(desired, last *manifest.Node, at place) {
	switch {
	case desired.Kind == manifest.List && at.MergesItems:
		addItemRemovals(desired, last.Elements(), at)
	case desired.Kind == manifest.Map && !at.Replace:
		addFieldRemovals(desired, last, at)
	}
}

func addFieldRemovals(desired, last *manifest.Node, at place) {
	earlier := last.Finder()
	wanted := desired.Finder()
	var removals []manifest.Field
	for _, field := range last.Entries() {
		if wanted(field.Key) == nil {
			removals = append(removals, manifest.Field{Key: field.Key, Value: &manifest.Node{}})
		}
	}
	keys := manifest.NewList()
	for _, field := range desired.Fields {
		keys.Items = append(keys.Items, manifest.NewString(field.Key))
		inner := at.field(field.Key)
		if !inner.MergesItems || inner.MergeKey != "" {
			addRemovals(field.Value, earlier(field.Key), inner)
			continue
		}
		gone := without(earlier(field.Key).Clone().Elements(), field.Value.Items, "")
		removals = append(removals, manifest.Field{Key: deleteValues + field.Key, Value: manifest.NewList(gone...)})
	}
	if at.RetainKeys && len(keys.Items) > 0 {
		removals = append(removals, manifest.Field{Key: retainKeys, Value: keys})
	}
	desired.Fields = append(desired.Fields, removals...)
}

func addItemRemovals(desired *manifest.Node, last []*manifest.Node, at place) {
	inLast := positions(last, at.MergeKey)
	inDesired := positions(desired.Items, at.MergeKey)
	for _, item := range desired.Items {
		addRemovals(item, find(last, inLast, item, at.MergeKey), at.item())
	}
	for _, item := range last {
		key := item.Get(at.MergeKey)
		if key != nil && find(desired.Items, inDesired, item, at.MergeKey) == nil {
			desired.Items = append(desired.Items, manifest.NewMap(
				manifest.Field{Key: at.MergeKey, Value: key},
				manifest.Field{Key: directive, Value: manifest.NewString("delete")},
			))
		}
	}
}
