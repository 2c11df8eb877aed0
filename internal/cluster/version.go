package cluster

import (
	"cmp"
	"slices"

	"github.com/kubeplain/kubeplain/internal/cluster/patch"
	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// version is an object between two changes. Its trees are never changed once it is stored.
type version struct {
	// sent is the whole object as a step wrote it. It is nil after a patch.
	sent *manifest.Node
	// filled is the object as the server stores it. It is made from sent only when something asks for it.
	filled *manifest.Node
	// lastApplied is what the annotation of that name would hold, or nil. It is complete once filled is.
	lastApplied *manifest.Node
	// owners is nil as long as one manager has made every write, and that is soleOwner.
	owners    patch.Owners
	soleOwner string

	origin   render.Range
	resource Resource
	catalog  func() *kube.Catalog
}

func (s *store) newVersion(object *manifest.Object) *version {
	created := &version{
		sent:     object.Root,
		origin:   object.Origin,
		resource: s.resourceOf(object.APIVersion(), object.Kind()),
		catalog:  func() *kube.Catalog { return s.builtIns },
	}
	if defined := s.definitions[created.resource.groupKind()]; defined != nil {
		created.catalog = defined.catalog
	}
	return created
}

// lastAppliedOf reads the annotation, which a dump may have.
func lastAppliedOf(root *manifest.Node) *manifest.Node {
	annotation := root.Get("metadata", "annotations", manifest.LastApplied)
	if annotation == nil {
		return nil
	}
	return field.FromJSON(annotation.Text)
}

func (v *version) apiVersion() string { return v.resource.APIVersion }

// builtInType returns nil for a custom resource.
func (v *version) builtInType() *schema.Type {
	if kind := schema.Find(v.resource.APIVersion, v.resource.Kind); kind != nil {
		return kind.Type()
	}
	return nil
}

func (v *version) mergeType() *schema.Type {
	return v.catalog().MergeType(&manifest.Object{Root: v.stored()})
}

func (v *version) allOwners() patch.Owners {
	if v.owners != nil {
		return v.owners
	}
	return patch.Owners{}.Updated(v.soleOwner, nil, v.stored(), v.mergeType())
}

// stored returns the object with the server's defaults, each marked as one.
func (v *version) stored() *manifest.Node {
	if v.filled == nil {
		v.filled = v.fill(v.sent.Clone())
		v.lastApplied = cmp.Or(v.lastApplied, lastAppliedOf(v.sent))
	}
	return v.filled
}

// served returns a copy of the object as the server gives it to a client.
func (v *version) served() *manifest.Node {
	root := v.stored().Clone()
	if v.resource.groupKind() == (groupKind{"", "Secret"}) {
		values := slices.Concat(root.Get("data").Entries(), root.Get("stringData").Entries())
		for _, value := range values {
			value.Value.Mark(rendered.Protected)
		}
		root.Get("metadata", "annotations", manifest.LastApplied).Mark(rendered.Protected)
	}
	return root
}

// written returns the object as a person would write it.
func (v *version) written() *manifest.Node {
	if v.sent != nil {
		return v.sent
	}
	return v.withoutDefaults()
}

// patched returns the version that follows when the server is left with a new tree, which it takes over.
func (v *version) patched(root *manifest.Node) *version {
	next := *v
	next.sent = nil
	dropStaleFields(v.stored(), root)
	next.filled = v.fill(root)
	return &next
}

// fill does to a tree what the server does on each write, in place.
func (v *version) fill(root *manifest.Node) *manifest.Node {
	object := &manifest.Object{Root: root}
	kube.Decode(object)
	settleNulls(root, v.builtInType())
	before := root.Clone()
	switch metadata := root.Get("metadata"); {
	case !v.resource.Namespaced:
		metadata.Delete("namespace")
	case !v.resource.guessed && object.Namespace() == "" && metadata.Is(manifest.Map):
		metadata.Set("namespace", manifest.NewString(defaultNamespace))
	}
	v.catalog().Default(object)
	markDefaults(root, before)
	return root
}

// settleNulls gives a null in a map of texts or quantities the value that the server stores for it.
func settleNulls(node *manifest.Node, t *schema.Type) {
	switch {
	case t == nil:
		if metadata := node.Get("metadata"); metadata != nil {
			settleNulls(metadata, schema.Metadata())
		}
	case node.Kind == manifest.Null && (t.Shape == schema.String || t.Shape == schema.Bytes):
		node.Kind = manifest.String
	case node.Kind == manifest.Null && (t.Shape == schema.Quantity || t.Shape == schema.MilliQuantity):
		node.Kind = manifest.String
		node.Text = "0"
	default:
		t.EachChild(node, settleNulls)
	}
}
