package patch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// The directives of a strategic patch. The last two are followed by the name of a list.
const (
	directive       = "$patch"
	retainKeys      = "$retainKeys"
	deleteValues    = "$deleteFromPrimitiveList/"
	setElementOrder = "$setElementOrder/"
)

// Strategic applies a strategic merge patch to an object of a built-in type.
func Strategic(target, patch *manifest.Node, objectType *schema.Type) (*manifest.Node, error) {
	s := strategic{keepsNulls: true}
	result := s.value(target, patch, place{valueType: objectType})
	if s.err != nil {
		return nil, s.err
	}
	return result, nil
}

// strategic keeps the first error, so that the merge itself need not pass it on.
type strategic struct {
	err error
	// keepsNulls leaves the nulls in an item that is added to a list, as the server does.
	keepsNulls bool
}

func (s *strategic) fail(err error) { s.err = cmp.Or(s.err, err) }

func (s *strategic) value(target, patch *manifest.Node, at place) *manifest.Node {
	switch {
	case patch.Kind == manifest.Null:
		return nil
	case patch.Kind == manifest.Map:
		return s.mergeMap(target, patch, at)
	case patch.Kind == manifest.List && at.MergesItems:
		return s.mergeList(target, patch, at)
	}
	return patch
}

func (s *strategic) mergeMap(target, patch *manifest.Node, at place) *manifest.Node {
	if order := patch.Delete(directive); order != nil {
		switch {
		case order.Text == "replace":
			target = nil
		case order.Text != "delete":
			s.fail(errors.New("$patch must be replace or delete"))
		case target == nil:
			return nil
		default:
			return manifest.NewMap().From(patch)
		}
	}
	if at.Replace || !target.Is(manifest.Map) {
		target = manifest.NewMap().From(patch)
	}
	s.retain(target, patch)
	orders := takeListDirectives(target, patch)
	before := map[string][]*manifest.Node{}
	for _, order := range orders {
		before[order.Key] = slices.Clone(target.Get(order.Key).Elements())
	}
	target = mergeFields(target, patch, func(key string, old, change *manifest.Node) *manifest.Node {
		return s.value(old, change, at.field(key))
	})
	for _, order := range orders {
		if list := target.Get(order.Key); list.Is(manifest.List) {
			list.Items = arrange(list.Items, order.Value.Items, before[order.Key], at.field(order.Key).MergeKey)
		}
	}
	return target
}

// retain carries out $retainKeys.
func (s *strategic) retain(target, patch *manifest.Node) {
	keys := patch.Delete(retainKeys)
	if keys == nil {
		return
	}
	kept := positions(keys.Items, "")
	isDropped := func(field manifest.Field) bool {
		_, isKept := kept[field.Key]
		return !isKept
	}
	for _, field := range patch.Fields {
		if isDropped(field) && field.Value.Kind != manifest.Null && !strings.HasPrefix(field.Key, "$") {
			s.fail(errors.New("$retainKeys must name every field that the patch sets beside it"))
		}
	}
	removeFields(target, isDropped)
}

// takeListDirectives carries out $deleteFromPrimitiveList, and returns each $setElementOrder by the name of its list.
func takeListDirectives(target, patch *manifest.Node) []manifest.Field {
	var orders []manifest.Field
	removeFields(patch, func(field manifest.Field) bool {
		if name, ok := strings.CutPrefix(field.Key, setElementOrder); ok {
			orders = append(orders, manifest.Field{Key: name, Value: field.Value})
			return true
		}
		name, ok := strings.CutPrefix(field.Key, deleteValues)
		if list := target.Get(name); ok && list != nil {
			list.Items = without(list.Items, field.Value.Items, "")
		}
		return ok
	})
	return orders
}

func without(items, unwanted []*manifest.Node, key string) []*manifest.Node {
	indexes := positions(unwanted, key)
	return slices.DeleteFunc(items, func(item *manifest.Node) bool { return find(unwanted, indexes, item, key) != nil })
}

func (s *strategic) mergeList(target, patch *manifest.Node, at place) *manifest.Node {
	var changes, deletions []*manifest.Node
	for _, item := range patch.Items {
		switch item.Get(directive).Str() {
		case "replace":
			target = nil
		case "delete":
			deletions = append(deletions, item)
		default:
			changes = append(changes, item)
		}
	}
	if !target.Is(manifest.List) {
		for i, item := range changes {
			changes[i] = cmp.Or(s.value(nil, item, at.item()), item)
		}
		patch.Items = changes
		return patch
	}
	before := without(target.Items, deletions, at.MergeKey)
	items := slices.Clone(before)
	indexes := positions(items, at.MergeKey)
	for _, change := range changes {
		name, hasKey := keyOf(change, at.MergeKey)
		index, found := indexes[name]
		switch {
		case !hasKey:
			s.fail(fmt.Errorf("an item of a list lacks its merge key %q", at.MergeKey))
		case found:
			items[index] = cmp.Or(s.value(items[index], change, at.item()), change)
		default:
			indexes[name] = len(items)
			items = append(items, s.newItem(change, at.item()))
		}
	}
	target.Marks |= patch.Marks
	target.Items = arrange(items, changes, before, at.MergeKey)
	return target
}

func (s *strategic) newItem(item *manifest.Node, at place) *manifest.Node {
	if !s.keepsNulls {
		return cmp.Or(s.value(nil, item, at), item)
	}
	item.Walk(func(node *manifest.Node) {
		node.Delete(directive)
		node.Delete(retainKeys)
		takeListDirectives(nil, node)
	})
	return item
}

// arrange orders a merged list. The items of the patch keep their order, and another item goes before the next of
// them only if it stood before it already.
func arrange(items, order, before []*manifest.Node, key string) []*manifest.Node {
	inOrder := positions(order, key)
	inBefore := positions(before, key)
	rank := func(indexes map[string]int, item *manifest.Node) int {
		name, _ := keyOf(item, key)
		if index, found := indexes[name]; found {
			return index
		}
		return -1
	}
	var patched, untouched []*manifest.Node
	for _, item := range items {
		if rank(inOrder, item) >= 0 {
			patched = append(patched, item)
		} else {
			untouched = append(untouched, item)
		}
	}
	slices.SortStableFunc(patched, func(a, b *manifest.Node) int { return rank(inOrder, a) - rank(inOrder, b) })
	slices.SortStableFunc(untouched, func(a, b *manifest.Node) int { return rank(inBefore, a) - rank(inBefore, b) })
	arranged := make([]*manifest.Node, 0, len(items))
	for _, item := range patched {
		for len(untouched) > 0 && rank(inBefore, untouched[0]) < rank(inBefore, item) {
			arranged = append(arranged, untouched[0])
			untouched = untouched[1:]
		}
		arranged = append(arranged, item)
	}
	return append(arranged, untouched...)
}
