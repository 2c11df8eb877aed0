package helm

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// newObject returns the start of an object. The namespace may be nil.
func newObject(apiVersion, kind string, name, namespace *manifest.Node) *manifest.Node {
	root := manifest.NewMap()
	put(root, "apiVersion", manifest.NewString(apiVersion))
	put(root, "kind", manifest.NewString(kind))
	put(root, "metadata.name", name)
	put(root, "metadata.namespace", namespace)
	return root
}

// put sets a copy of a value at a path with dots, and makes the maps on the way. A nil value sets nothing.
func put(root *manifest.Node, path string, value *manifest.Node) {
	if value == nil {
		return
	}
	key, rest, isNested := strings.Cut(path, ".")
	if !isNested {
		root.Set(key, value.Clone())
		return
	}
	if root.Get(key) == nil {
		root.Set(key, manifest.NewMap())
	}
	put(root.Get(key), rest, value)
}

// derived returns a text with the marks of the nodes that it was made from, and the line of the first. It is nil if
// the first is.
func derived(text string, first *manifest.Node, others ...*manifest.Node) *manifest.Node {
	if first == nil {
		return nil
	}
	node := manifest.NewString(text)
	for _, other := range others {
		node.From(other)
	}
	return node.From(first)
}

// qualifiedName names a release's object in a namespace that it shares with the releases of other namespaces. The
// controllers put that name in a label, which bounds its length.
func (r *Release) qualifiedName() *manifest.Node {
	const maxLabel = 63
	const digestBytes = 4
	name := r.Name.Text
	if name != r.Namespace.Text {
		name = r.Namespace.Text + "-" + name
	}
	if len(name) > maxLabel && !anyHas(rendered.Placeholder, r.Name, r.Namespace) {
		digest := sha256.Sum256([]byte(name))
		start := strings.TrimRight(name[:maxLabel-1-2*digestBytes], ".-")
		name = fmt.Sprintf("%s-%x", start, digest[:digestBytes])
	}
	return derived(name, r.Name, r.Namespace)
}

// valuesIfAny returns the values, or nil if there are surely none.
func (r *Release) valuesIfAny() *manifest.Node {
	if root := r.Values.Root; len(root.Fields) > 0 || root.Marks != 0 {
		return root
	}
	return nil
}
