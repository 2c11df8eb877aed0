package kube

import (
	"github.com/kubeplain/kubeplain/internal/kube/crd"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/kube/stored"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Canonical brings the object to its canonical form, in place. That includes [Catalog.Clean].
func (c *Catalog) Canonical(object *manifest.Object) {
	c.dropAllocated(object, nil)
	c.Complete(object)
	c.Reduce(object)
}

// Complete brings an object to the form in which two are compared: the canonical form with every default written
// out. What a dump was allocated stays, unless [Catalog.Align] has seen it first.
func (c *Catalog) Complete(object *manifest.Object) {
	c.fill(object)
	orderKeys(object.Root)
	if kind := builtIn(object); kind != nil {
		stored.Sort(object.Root, kind.Type())
	}
}

func (c *Catalog) fill(object *manifest.Object) {
	dropServerFields(object)
	root := object.Root
	if !c.Namespaced(object) {
		root.Get("metadata").Delete("namespace")
	}
	if kind := builtIn(object); kind != nil && kind.Type().Shape == schema.Struct {
		stored.Decode(root, kind.Type())
		c.defaults().Fill(root, kind.Type())
		return
	}
	if metadata := root.Get("metadata"); metadata != nil {
		stored.Decode(metadata, schema.Metadata())
	}
	crd.Fill(root, c.CustomSchema(object))
}

// Reduce takes an object from the form of [Catalog.Complete] to the canonical form.
func (c *Catalog) Reduce(object *manifest.Object) {
	if kind := builtIn(object); kind != nil {
		c.defaults().Reduce(object.Root, kind.Type())
		orderKeys(object.Root)
	} else {
		crd.Reduce(object.Root, c.CustomSchema(object))
	}
}

// CustomSchema returns the OpenAPI schema that a CRD has for an object, or nil.
func (c *Catalog) CustomSchema(object *manifest.Object) *manifest.Node {
	if definition := c.definitions()[groupKindOf(object)]; definition != nil {
		return definition.Schema(object.APIVersion())
	}
	return nil
}

// Align prepares two objects for a comparison; either may be nil. A dump loses what the cluster allocated, unless the
// other object asks for that field, so that the two values are compared.
func (c *Catalog) Align(left, right *manifest.Object) {
	if left == nil || right == nil {
		for _, object := range [...]*manifest.Object{left, right} {
			if object != nil {
				c.dropAllocated(object, nil)
			}
		}
		return
	}
	leftID := uidOf(left)
	rightID := uidOf(right)
	switch {
	case leftID == "" && rightID == "":
	case leftID == "":
		c.alignDumpWithSource(right, left)
	case rightID == "":
		c.alignDumpWithSource(left, right)
	case leftID == rightID:
		// These are two states of one object, as kubectl diff gives them, and nothing is allocated twice.
		c.dropAllocated(left, left.Clone())
		c.dropAllocated(right, right.Clone())
	default:
		c.dropAllocated(left, nil)
		c.dropAllocated(right, nil)
	}
	if groupKindOf(left) == (groupKind{"", "Pod"}) {
		dropAdmittedTolerations(left.Root)
		dropAdmittedTolerations(right.Root)
	}
}

func (c *Catalog) alignDumpWithSource(dump, source *manifest.Object) {
	c.dropAllocated(dump, source)
	if kind := builtIn(source); kind != nil {
		stored.SettleNulls(source.Root, dump.Root, kind.Type())
	} else if metadata := source.Root.Get("metadata"); metadata != nil {
		stored.SettleNulls(metadata, dump.Root.Get("metadata"), schema.Metadata())
	}
}
