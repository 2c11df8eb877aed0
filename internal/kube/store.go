package kube

import (
	"github.com/kubeplain/kubeplain/internal/kube/crd"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/kube/stored"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Decode does to an object what the server's decoder does, in place: it drops the values that mean nothing, and gives
// equal values one spelling.
func Decode(object *manifest.Object) {
	if kind := builtIn(object); kind != nil {
		stored.Decode(object.Root, kind.Type())
	} else if metadata := object.Root.Get("metadata"); metadata != nil {
		stored.Decode(metadata, schema.Metadata())
	}
}

// Default adds the server's defaults to a decoded object, in place. Its status stays as it is.
func (c *Catalog) Default(object *manifest.Object) {
	if kind := builtIn(object); kind != nil {
		c.defaults().Fill(object.Root, kind.Type())
		return
	}
	status := object.Root.Delete("status")
	crd.Fill(object.Root, c.CustomSchema(object))
	if status != nil {
		object.Root.Set("status", status)
	}
}

// MergeType returns the type that says how server-side apply merges the object.
func (c *Catalog) MergeType(object *manifest.Object) *schema.Type {
	if kind := builtIn(object); kind != nil {
		return kind.Type()
	}
	return schema.Custom(c.CustomSchema(object))
}
