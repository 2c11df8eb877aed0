package manifest

import (
	"hash/maphash"
	"slices"
)

// WithoutRepeats leaves out each object that is equal to an earlier one.
func WithoutRepeats(objects []*Object) []*Object {
	seed, seen := maphash.MakeSeed(), map[uint64][]*Node{}
	return slices.DeleteFunc(objects, func(object *Object) bool {
		sum := object.Root.hash(seed)
		if slices.ContainsFunc(seen[sum], object.Root.Equal) {
			return true
		}
		seen[sum] = append(seen[sum], object.Root)
		return false
	})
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
