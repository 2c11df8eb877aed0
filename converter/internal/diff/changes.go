package diff

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// nodes is a value on the left and on the right. One may be nil.
type nodes [2]*manifest.Node

// walker gathers the changes between two objects. On its way it protects the counterpart of each protected value.
type walker struct {
	objects pair
	// opaque are the marks of the values that no path may lead into.
	opaque rendered.Marks
	// isInside says that the values come from a text in the objects.
	isInside bool
	changes  []Change
}

// changesOf returns how a pair that is not the same differs.
func changesOf(objects pair, showSecrets bool) (Status, []Change) {
	switch {
	case objects[0] == nil:
		return Added, nil
	case objects[1] == nil:
		return Removed, nil
	}
	w := walker{objects: objects}
	if !showSecrets {
		w.opaque = rendered.Protected
	}
	roots := nodes{objects[0].Root, objects[1].Root}
	w.walk("", roots, roots)
	if slices.ContainsFunc(w.changes, func(change Change) bool { return change.Status != Unknown }) {
		return Changed, w.changes
	}
	return Unknown, w.changes
}

// walk compares two values. The anchors are the nearest enclosing values that have a line.
func (w *walker) walk(path string, values, anchors nodes) {
	left := values[0]
	right := values[1]
	if isSame(left, right) {
		shareProtection(left, right)
		return
	}
	for side, value := range values {
		if value != nil && value.Line != 0 {
			anchors[side] = value
		}
	}
	found := len(w.changes)
	switch {
	case left == nil || right == nil || (left.Marks | right.Marks).Has(w.opaque):
	case left.Is(manifest.Map) && right.Is(manifest.Map):
		w.maps(path, values, anchors)
	case left.Is(manifest.List) && right.Is(manifest.List):
		w.lists(path, values, anchors)
	}
	if len(w.changes) == found {
		w.report(path, values, anchors)
	}
}

func (w *walker) report(path string, values, anchors nodes) {
	change := Change{Status: Changed, Path: cmp.Or(path, "*")}
	switch {
	case values[0] == nil:
		change.Status = Added
	case values[1] == nil:
		change.Status = Removed
	case values[0].Equal(values[1]):
		change.Status = Unknown
	}
	if values[0] != nil && values[1] != nil && anyProtected(values[:]) {
		protectAll(values[:])
	}
	change.Inside = w.embedded(path, values)
	for i, side := range change.sides() {
		*side = Side{values[i], w.objects[i].Range(anchors[i])}
	}
	w.changes = append(w.changes, change)
}

func (w *walker) maps(path string, values, anchors nodes) {
	inLeft := values[0].Finder()
	inRight := values[1].Finder()
	var unpaired [2][]*manifest.Node
	for _, entry := range values[0].Fields {
		twin := inRight(entry.Key)
		if twin == nil {
			unpaired[0] = append(unpaired[0], entry.Value)
		}
		w.walk(field.Join(path, entry.Key), nodes{entry.Value, twin}, anchors)
	}
	for _, entry := range values[1].Fields {
		if inLeft(entry.Key) == nil {
			unpaired[1] = append(unpaired[1], entry.Value)
			w.walk(field.Join(path, entry.Key), nodes{nil, entry.Value}, anchors)
		}
	}
	protectMoved(unpaired)
}

// listKeys are the fields that commonly tell the items of a list apart.
var listKeys = [...]string{"name", "mountPath", "containerPort", "port", "key", "host", "path", "ip", "type"}

func (w *walker) lists(path string, values, anchors nodes) {
	for _, key := range listKeys {
		inLeft := w.indexBy(key, values[0])
		if inLeft == nil {
			continue
		}
		if inRight := w.indexBy(key, values[1]); inRight != nil {
			w.keyed(path, key, values, anchors, [2]map[string]*manifest.Node{inLeft, inRight})
			return
		}
	}
	w.ordered(path, values, anchors)
}

// ordered compares the items between those that both lists have, place by place.
func (w *walker) ordered(path string, values, anchors nodes) {
	left := values[0].Items
	right := values[1].Items
	var unmatched [2][]*manifest.Node
	var next [2]int
	for _, match := range append(commonItems(left, right), [2]int{len(left), len(right)}) {
		gone := left[next[0]:match[0]]
		come := right[next[1]:match[1]]
		unmatched[0] = append(unmatched[0], gone...)
		unmatched[1] = append(unmatched[1], come...)
		for i := range max(len(gone), len(come)) {
			switch {
			case i >= len(come):
				w.walk(field.Index(path, next[0]+i), nodes{gone[i], nil}, anchors)
			case i >= len(gone):
				w.walk(field.Index(path, next[1]+i), nodes{nil, come[i]}, anchors)
			default:
				w.walk(field.Index(path, next[1]+i), nodes{gone[i], come[i]}, anchors)
			}
		}
		if match[0] < len(left) {
			w.walk(field.Index(path, match[1]), nodes{left[match[0]], right[match[1]]}, anchors)
		}
		next = [2]int{match[0] + 1, match[1] + 1}
	}
	if len(unmatched[0]) != len(unmatched[1]) || len(unmatched[0]) > 1 {
		protectMoved(unmatched)
	}
}

// indexBy returns the items of a list by a field, or nil unless that tells them all apart and may be shown.
func (w *walker) indexBy(key string, list *manifest.Node) map[string]*manifest.Node {
	index := map[string]*manifest.Node{}
	for _, item := range list.Items {
		id := item.Get(key)
		if id == nil || id.Text == "" || index[id.Text] != nil || id.Marks.Has(w.opaque) {
			return nil
		}
		index[id.Text] = item
	}
	return index
}

// keyed compares items that have the same key. If those stand in another order, that is a change of the list.
func (w *walker) keyed(path, key string, values, anchors nodes, indexes [2]map[string]*manifest.Node) {
	orders := nodes{manifest.NewList(), manifest.NewList()}
	var unpaired [2][]*manifest.Node
	for side, list := range values {
		for _, item := range list.Items {
			id := item.Get(key).Text
			twins := nodes{indexes[0][id], indexes[1][id]}
			if twins[1-side] != nil {
				orders[side].Items = append(orders[side].Items, manifest.NewString(key+"="+id))
			} else {
				unpaired[side] = append(unpaired[side], valuesBeside(key, item)...)
			}
			if side == 0 || twins[0] == nil {
				w.walk(path+"["+key+"="+quoteIfNeeded(id)+"]", twins, anchors)
			}
		}
	}
	protectMoved(unpaired)
	if !orders[0].Equal(orders[1]) {
		w.report(path, orders, anchors)
	}
}

func valuesBeside(key string, item *manifest.Node) []*manifest.Node {
	var values []*manifest.Node
	for _, entry := range item.Fields {
		if entry.Key != key {
			values = append(values, entry.Value)
		}
	}
	return values
}

func quoteIfNeeded(text string) string {
	if field.IsPlain(text) {
		return text
	}
	return strconv.Quote(text)
}
