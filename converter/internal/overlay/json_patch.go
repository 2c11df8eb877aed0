package overlay

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/cluster/patch"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// operations are those of a JSON patch.
type operations []*manifest.Node

func (o *operations) add(op, pointer string, value *manifest.Node) {
	operation := manifest.NewMap(textField("op", op), textField("path", pointer))
	if value != nil {
		operation.Set("value", value)
	}
	*o = append(*o, operation)
}

// change adds the operations from one node to another. An absent one is nil.
func (o *operations) change(before, after *manifest.Node, pointer string) {
	switch {
	case before.Equal(after):
	case before == nil:
		o.add("add", pointer, after)
	case after == nil:
		o.add("remove", pointer, nil)
	case before.Is(manifest.Map) && after.Is(manifest.Map):
		o.changeMap(before, after, pointer)
	case before.Is(manifest.List) && after.Is(manifest.List):
		var parts operations
		parts.changeList(before.Items, after.Items, pointer)
		var whole operations
		whole.add("replace", pointer, after)
		if lineCount(whole.text()) <= lineCount(parts.text()) {
			parts = whole
		}
		*o = append(*o, parts...)
	default:
		o.add("replace", pointer, after)
	}
}

func (o *operations) changeMap(before, after *manifest.Node, pointer string) {
	below := func(key string) string {
		return patch.Pointer(pointer, key)
	}
	findBefore := before.Finder()
	findAfter := after.Finder()
	for _, field := range after.Fields {
		o.change(findBefore(field.Key), field.Value, below(field.Key))
	}
	for _, field := range before.Fields {
		if findAfter(field.Key) == nil {
			o.add("remove", below(field.Key), nil)
		}
	}
}

// changeList goes through both lists once. An item that the other side has further on is not taken for a changed one.
func (o *operations) changeList(before, after []*manifest.Node, pointer string) {
	for place, item := range after {
		at := pointer + "/" + strconv.Itoa(place)
		for len(before) > 0 && !isTwin(before[0], item) && hasTwin(before, item) {
			o.add("remove", at, nil)
			before = before[1:]
		}
		switch {
		case len(before) == 0:
			o.add("add", pointer+"/-", item)
		case !isTwin(before[0], item) && hasTwin(after[place:], before[0]):
			o.add("add", at, item)
		default:
			o.change(before[0], item, at)
			before = before[1:]
		}
	}
	for range before {
		o.add("remove", pointer+"/"+strconv.Itoa(len(after)), nil)
	}
}

func isTwin(a, b *manifest.Node) bool {
	return a.Get("name") != nil && a.Get("name").Equal(b.Get("name")) || a.Equal(b)
}

// hasTwin looks only some way ahead, which keeps long lists linear.
func hasTwin(items []*manifest.Node, item *manifest.Node) bool {
	const lookAhead = 64
	return slices.ContainsFunc(items[:min(len(items), lookAhead)], func(other *manifest.Node) bool {
		return isTwin(other, item)
	})
}

func (o *operations) text() []byte { return manifest.AppendYAML(nil, manifest.NewList(*o...)) }

func lineCount(text []byte) int { return strings.Count(string(text), "\n") }
