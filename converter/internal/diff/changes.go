package diff

import (
	"strconv"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// nodes is a value on the left and on the right. One may be nil.
type nodes [2]*manifest.Node

// walker gathers the changes between two objects.
type walker struct {
	objects pair
	changes []Change
}

func changesOf(objects pair) []Change {
	w := walker{objects: objects}
	roots := nodes{objects[0].Root, objects[1].Root}
	w.walk("", roots, roots)
	return w.changes
}

// walk compares two values. The anchors are the nearest enclosing values that have a line.
func (w *walker) walk(path string, values, anchors nodes) {
	left, right := values[0], values[1]
	if left.Equal(right) {
		return
	}
	for side, value := range values {
		if value != nil && value.Line != 0 {
			anchors[side] = value
		}
	}
	switch {
	case left.Is(manifest.Map) && right.Is(manifest.Map):
		w.maps(path, values, anchors)
	case left.Is(manifest.List) && right.Is(manifest.List):
		w.lists(path, values, anchors)
	default:
		w.report(path, values, anchors)
	}
}

func (w *walker) report(path string, values, anchors nodes) {
	change := Change{Status: Changed, Path: path}
	if values[0] == nil {
		change.Status = Added
	} else if values[1] == nil {
		change.Status = Removed
	}
	for i, side := range change.sides() {
		*side = Side{values[i], w.objects[i].Range(anchors[i])}
	}
	w.changes = append(w.changes, change)
}

func (w *walker) maps(path string, values, anchors nodes) {
	inLeft, inRight := values[0].Finder(), values[1].Finder()
	for _, entry := range values[0].Fields {
		w.walk(field.Join(path, entry.Key), nodes{entry.Value, inRight(entry.Key)}, anchors)
	}
	for _, entry := range values[1].Fields {
		if inLeft(entry.Key) == nil {
			w.walk(field.Join(path, entry.Key), nodes{nil, entry.Value}, anchors)
		}
	}
}

func (w *walker) lists(path string, values, anchors nodes) {
	for _, key := range [...]string{"name", "mountPath", "containerPort", "port", "key", "host", "path", "ip", "type"} {
		if inLeft := indexBy(key, values[0]); inLeft != nil {
			if inRight := indexBy(key, values[1]); inRight != nil {
				w.keyed(path, key, values, anchors, [2]map[string]*manifest.Node{inLeft, inRight})
				return
			}
		}
	}
	left, right := values[0].Items, values[1].Items
	i, j := 0, 0
	for _, match := range append(commonItems(left, right), [2]int{len(left), len(right)}) {
		for ; i < match[0] && j < match[1]; i, j = i+1, j+1 {
			w.walk(field.Index(path, j), nodes{left[i], right[j]}, anchors)
		}
		for ; i < match[0]; i++ {
			w.walk(field.Index(path, i), nodes{left[i], nil}, anchors)
		}
		for ; j < match[1]; j++ {
			w.walk(field.Index(path, j), nodes{nil, right[j]}, anchors)
		}
		i, j = i+1, j+1
	}
}

// indexBy returns the items of a list by a field, or nil unless that tells them all apart.
func indexBy(key string, list *manifest.Node) map[string]*manifest.Node {
	index := map[string]*manifest.Node{}
	for _, item := range list.Items {
		id := item.Get(key)
		if id == nil || id.Text == "" || index[id.Text] != nil {
			return nil
		}
		index[id.Text] = item
	}
	return index
}

// keyed compares items that have the same key. If those stand in another order, that is a change of the list.
func (w *walker) keyed(path, key string, values, anchors nodes, indexes [2]map[string]*manifest.Node) {
	orders := nodes{manifest.NewList(), manifest.NewList()}
	for side, list := range values {
		for _, item := range list.Items {
			id := item.Get(key).Text
			twins := nodes{indexes[0][id], indexes[1][id]}
			if twins[1-side] != nil {
				orders[side].Items = append(orders[side].Items, manifest.NewString(key+"="+id))
			}
			if side == 0 || twins[0] == nil {
				w.walk(path+"["+key+"="+quoteIfNeeded(id)+"]", twins, anchors)
			}
		}
	}
	if !orders[0].Equal(orders[1]) {
		w.report(path, orders, anchors)
	}
}

func quoteIfNeeded(text string) string {
	if field.IsPlain(text) {
		return text
	}
	return strconv.Quote(text)
}
