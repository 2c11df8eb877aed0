package manifest

import (
	"cmp"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// Object is a Kubernetes object with the way back to its source.
type Object struct {
	// Root is a map with apiVersion and kind.
	Root *Node
	// Origin is the file, task or resource that yielded the object.
	Origin render.Range
	// Step names the step that made the object, and Cluster the cluster that it is for. Both may be empty.
	Step    string
	Cluster string
	// ChangedBy names the later steps that sent or patched the object, each once.
	ChangedBy []string
	// StaticPod says that a kubelet runs the object from a file, so that it must never be applied.
	StaticPod bool
	// Policy is nil unless the step says how the object is applied.
	Policy *Policy
	// FromState says that a Terraform state has the object, and so nothing is known of its policy.
	FromState bool
	// Comments has the author's, by source line, for [AppendObjectYAML].
	Comments map[render.Range]Comment
}

// APIVersion returns the apiVersion field.
func (o *Object) APIVersion() string { return o.Root.Get("apiVersion").Str() }

// Group returns the API group, which is "" for the core group.
func (o *Object) Group() string {
	group, _, found := strings.Cut(o.APIVersion(), "/")
	if !found {
		return ""
	}
	return group
}

// Kind returns the kind field.
func (o *Object) Kind() string { return o.Root.Get("kind").Str() }

// Name returns metadata.name, or "".
func (o *Object) Name() string { return o.Root.Get("metadata", "name").Str() }

// Namespace returns metadata.namespace, or "".
func (o *Object) Namespace() string { return o.Root.Get("metadata", "namespace").Str() }

// IsSecret reports whether the object is a core Secret.
func (o *Object) IsSecret() bool { return o.Kind() == "Secret" && o.Group() == "" }

// LastApplied is the annotation in which kubectl keeps a copy of what it applied.
const LastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// Identity is what tells an object from the others in a cluster.
type Identity struct{ Group, Kind, Namespace, Name string }

// Identity returns the object's identity as it is written.
func (o *Object) Identity() Identity { return Identity{o.Group(), o.Kind(), o.Namespace(), o.Name()} }

// String names an object for a message, as in "Deployment shop/web".
func (id Identity) String() string {
	name := cmp.Or(id.Name, "(no name)")
	if id.Namespace != "" {
		name = id.Namespace + "/" + name
	}
	return id.Kind + " " + name
}

// Masked stands for a protected value in a message.
const Masked = "***"

// String names the object for a message. It masks a protected name or namespace.
func (o *Object) String() string {
	id := o.Identity()
	if o.Root.Get("metadata", "name").Contains(rendered.Protected) {
		id.Name = Masked
	}
	if o.Root.Get("metadata", "namespace").Contains(rendered.Protected) {
		id.Namespace = Masked
	}
	return id.String()
}

// Range returns the source line of a node of this object. For nil, or a node with no line, it is the object's own.
func (o *Object) Range(node *Node) render.Range {
	return cmp.Or(node.Range(), o.Root.Range(), o.Origin)
}

// Clone returns a copy whose tree can be changed.
func (o *Object) Clone() *Object {
	clone := *o
	clone.Root = o.Root.Clone()
	return &clone
}
