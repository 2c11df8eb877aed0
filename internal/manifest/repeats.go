package manifest

import (
	"hash/maphash"
	"slices"
)

// WithoutRepeats keeps one of the objects that are equal: the first, unless a later one undoes another state of
// that object. Applied in order, the list thus ends in the same state.
func WithoutRepeats(objects []*Object) []*Object {
	seed, seen, latest := maphash.MakeSeed(), map[uint64][]int{}, map[Identity]int{}
	for i, object := range objects {
		sum, id := object.Root.hash(seed), object.Identity()
		at := slices.IndexFunc(seen[sum], func(k int) bool { return objects[k].Root.Equal(object.Root) })
		switch {
		case at < 0:
			seen[sum], latest[id] = append(seen[sum], i), i
		case id.Name == "" || latest[id] == seen[sum][at]:
			objects[i] = nil
		default:
			objects[seen[sum][at]] = nil
			seen[sum][at], latest[id] = i, i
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
