package manifest

import (
	"hash/maphash"
	"slices"
)

// WithoutRepeats keeps one of the objects that are equal: the first, unless a later one undoes another state of
// that object. Applied in order, the list thus ends in the same state.
func WithoutRepeats(objects []*Object) []*Object {
	seed := maphash.MakeSeed()
	seen := map[uint64][]int{}
	latest := map[Identity]int{}
	for i, object := range objects {
		sum := object.Root.hash(seed)
		id := object.Identity()
		at := slices.IndexFunc(seen[sum], func(k int) bool { return objects[k].Root.Equal(object.Root) })
		switch {
		case at < 0:
			seen[sum] = append(seen[sum], i)
			latest[id] = i
		case id.Name == "" || latest[id] == seen[sum][at]:
			objects[i] = nil
		default:
			objects[seen[sum][at]] = nil
			seen[sum][at] = i
			latest[id] = i
		}
	}
	return slices.DeleteFunc(objects, func(object *Object) bool { return object == nil })
}

// hash does not depend on the order of keys.
func (n *Node) hash(seed maphash.Seed) uint64 {
	sum := maphash.String(seed, n.Text) + uint64(n.Kind)
	for _, item := range n.Items {
		sum = maphash.Comparable(seed, [2]uint64{sum, item.hash(seed)})
	}
	for _, field := range n.Fields {
		sum += maphash.Comparable(seed, [2]uint64{maphash.String(seed, field.Key), field.Value.hash(seed)})
	}
	return sum
}
