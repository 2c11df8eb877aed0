package diff

import (
	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/parallel"
)

// matchKey is what two objects have in common that are compared.
type matchKey struct {
	cluster string
	id      manifest.Identity
}

// match is a pair with its key, since a comparison may remove the fields that the objects are known by.
type match struct {
	key        matchKey
	pair       pair
	difference *Object
}

// pairsByCluster reports whether the clusters of the two sides can be told apart by name. A side with one cluster
// pairs with any other, unless it is a source and the other side has that very cluster among several.
func pairsByCluster(left, right []*manifest.Object) bool {
	sides := [2][]*manifest.Object{left, right}
	clusters := [2]map[string]bool{{}, {}}
	for side, objects := range sides {
		for _, object := range objects {
			clusters[side][object.Cluster] = true
		}
	}
	for side, objects := range sides {
		if len(clusters[side]) != 1 {
			continue
		}
		only := objects[0]
		other := clusters[1-side]
		return len(other) > 1 && other[only.Cluster] && (only.Step != "" || only.Cluster != "")
	}
	return true
}

// match pairs objects by cluster, group, kind, namespace and name, and those that repeat in order. Those that only the
// right side has come last.
func (c *comparison) match(sides [2][]*manifest.Object) []match {
	var unmatched [2][]match
	parallel.Each(len(sides), func(side int) bool {
		unmatched[side] = c.prepare(side, sides[side])
		return true
	})
	matches := unmatched[0]
	waiting := make(map[matchKey][]int, len(matches))
	for i, left := range matches {
		waiting[left.key] = append(waiting[left.key], i)
	}
	for _, right := range unmatched[1] {
		if queue := waiting[right.key]; len(queue) > 0 {
			waiting[right.key] = queue[1:]
			matches[queue[0]].pair[1] = right.pair[1]
		} else if !c.OnlyLeft {
			matches = append(matches, right)
		}
	}
	return matches
}

// prepare gives the objects of a side their stored version and namespace, and returns each that counts, still alone.
func (c *comparison) prepare(side int, objects []*manifest.Object) []match {
	matches := make([]match, 0, len(objects))
	for _, object := range objects {
		kube.Lift(object)
		c.place(object, c.catalogs[side])
		if !c.LeavesOut(object) {
			alone := match{key: matchKey{c.clusterOf(object), object.Identity()}}
			alone.pair[side] = object
			matches = append(matches, alone)
		}
	}
	return matches
}

func (c *comparison) clusterOf(object *manifest.Object) string {
	if c.byCluster {
		return object.Cluster
	}
	return ""
}

// place gives an object the namespace that it would be stored in.
func (c *comparison) place(object *manifest.Object, catalog *kube.Catalog) {
	metadata := object.Root.Get("metadata")
	namespace := metadata.Get("namespace")
	namesNone := namespace == nil || namespace.Kind <= manifest.String && namespace.Text == ""
	switch {
	case !catalog.Namespaced(object):
		metadata.Delete("namespace")
	case c.Namespace != "" && metadata.Is(manifest.Map) && namesNone:
		metadata.Set("namespace", manifest.NewString(c.Namespace))
	}
}
