package varsfile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// shape is what all the uses of a value imply together.
type shape struct {
	kind   render.Shape
	fields map[string]*shape
	item   *shape
}

func shapeOf(uses []render.Unknown) *shape {
	root := &shape{}
	for _, use := range uses {
		at := root
		for _, step := range use.Path {
			at = at.below(step)
		}
		// Printing a value implies the least, since any value can be printed.
		if at.kind == render.ShapeAny || at.kind == render.ShapeText {
			at.kind = cmp.Or(use.Shape, at.kind)
		}
	}
	return root
}

func (s *shape) below(step string) *shape {
	if step == render.EachItem {
		s.item = cmp.Or(s.item, &shape{})
		return s.item
	}
	if s.fields == nil {
		s.fields = map[string]*shape{}
	}
	s.fields[step] = cmp.Or(s.fields[step], &shape{})
	return s.fields[step]
}

// sample returns a value of the shape with a placeholder at each leaf.
func (s *shape) sample(key string, path []string) *manifest.Node {
	placeholder := func(more ...string) string {
		return render.Unknown{Name: key, Path: slices.Concat(path, more)}.Placeholder()
	}
	switch {
	case s.fields != nil:
		node := manifest.NewMap()
		for _, name := range slices.Sorted(maps.Keys(s.fields)) {
			node.Set(name, s.fields[name].sample(key, slices.Concat(path, []string{name})))
		}
		return node
	case s.kind == render.ShapeMap:
		value := cmp.Or(s.item, &shape{}).sample(key, slices.Concat(path, []string{"value"}))
		return manifest.NewMap(manifest.Field{Key: placeholder("key"), Value: value})
	case s.item != nil || s.kind == render.ShapeList:
		return manifest.NewList(cmp.Or(s.item, &shape{}).sample(key, path))
	}
	return manifest.NewString(placeholder())
}

// describe says in words what the sample cannot show: the types of its leaves.
func (s *shape) describe(path string) (lines []string) {
	if s.fields != nil {
		for _, name := range slices.Sorted(maps.Keys(s.fields)) {
			lines = append(lines, s.fields[name].describe(path+"."+name)...)
		}
		return lines
	}
	if s.item != nil {
		lines = s.item.describe(path + render.EachItem)
		if lines != nil {
			return lines
		}
	}
	switch {
	case s.kind == render.ShapeAny:
		return nil
	case path == "":
		return []string{"Shape: " + string(s.kind)}
	}
	return []string{"Shape of " + path + ": " + string(s.kind)}
}
