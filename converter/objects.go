package converter

import (
	"io"
	"iter"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// Objects are rendered Kubernetes objects.
type Objects struct {
	list     []*manifest.Object
	complete bool
}

// Object is one rendered object. Its values are not masked.
type Object struct {
	APIVersion string
	Kind       string
	Namespace  string
	Name       string
	// Step names the resource or task that made it, and Cluster the cluster that it is for. Both may be empty.
	Step    string
	Cluster string
	Range   render.Range

	root *manifest.Node
}

// JSON returns the whole object.
func (o Object) JSON() []byte { return manifest.AppendJSON(nil, o.root) }

// Len returns the number of objects.
func (o *Objects) Len() int { return len(o.list) }

// Complete reports whether every step is rendered, or left out by [Options].Skip or Only.
func (o *Objects) Complete() bool { return o.complete }

// All yields the objects in the order in which they are printed.
func (o *Objects) All() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for _, object := range o.list {
			described := Object{
				APIVersion: object.APIVersion(),
				Kind:       object.Kind(),
				Namespace:  object.Namespace(),
				Name:       object.Name(),
				Step:       object.Step,
				Cluster:    object.Cluster,
				Range:      object.Range(nil),
				root:       object.Root,
			}
			if !yield(described) {
				return
			}
		}
	}
}

// Write prints the objects as [FormatYAML], [FormatKYAML], or [FormatJSON], which is always one v1 List.
func (o *Objects) Write(w io.Writer, format Format) error {
	switch format {
	case FormatYAML:
		return manifest.WriteYAML(w, o.list)
	case FormatJSON:
		return manifest.WriteJSON(w, o.list)
	case FormatKYAML:
		return manifest.WriteKYAML(w, o.list)
	}
	return unknownFormat(format)
}
