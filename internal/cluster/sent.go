package cluster

import (
	"hash/maphash"
	"slices"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// sentLog has each whole object as it was sent.
type sentLog []sentObject

type sentObject struct {
	object *manifest.Object
	// keepRepeat says that sending the object twice is a fault, which must stay visible.
	keepRepeat bool
}

// objects keeps one of the objects that are equal: the first, unless a later one undoes another state of that object.
// Applied in order, the list thus ends in the same state.
func (log sentLog) objects() []*manifest.Object {
	type name struct {
		manifest.Identity
		cluster string
	}
	type content struct {
		name
		hash uint64
	}
	seed := maphash.MakeSeed()
	seen := map[content]int{}
	latest := map[name]int{}
	objects := make([]*manifest.Object, len(log))
	for i, sent := range log {
		objects[i] = sent.object
		if sent.keepRepeat {
			continue
		}
		id := name{sent.object.Identity(), sent.object.Cluster}
		key := content{id, hash(sent.object.Root, seed)}
		if earlier, found := seen[key]; found && objects[earlier].Root.Equal(sent.object.Root) {
			if id.Name == "" || latest[id] == earlier {
				objects[i] = nil
				continue
			}
			objects[earlier] = nil
		}
		seen[key] = i
		latest[id] = i
	}
	return slices.DeleteFunc(objects, func(object *manifest.Object) bool { return object == nil })
}

// hash does not depend on the order of keys.
func hash(node *manifest.Node, seed maphash.Seed) uint64 {
	sum := maphash.String(seed, node.Text) + uint64(node.Kind)
	for _, item := range node.Items {
		sum = maphash.Comparable(seed, [2]uint64{sum, hash(item, seed)})
	}
	for _, field := range node.Fields {
		sum += maphash.Comparable(seed, [2]uint64{maphash.String(seed, field.Key), hash(field.Value, seed)})
	}
	return sum
}
