// Package kube is what Kubernetes knows about objects: the normal forms, the successors of removed API versions, and
// what the server refuses. It decides what applies to an object, and leaves the tables to the packages below it:
// schema has the built-in kinds, stored their defaults, crd the custom kinds, upgrade the conversions, and rules
// the server's validation.
package kube

import (
	"sync"

	"github.com/kubeplain/kubeplain/internal/kube/crd"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/kube/stored"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Catalog knows the built-in kinds and those of some CRDs. It is safe for concurrent use.
type Catalog struct {
	definitions func() map[groupKind]*crd.Definition
	target      Version
}

// NewCatalog returns the built-in kinds plus those that CRDs among the objects define. Of two CRDs for one kind the
// later wins. It has the defaults of the newest release.
func NewCatalog(objects []*manifest.Object) *Catalog {
	var sources []*manifest.Object
	for _, object := range objects {
		if object.Kind() == "CustomResourceDefinition" && object.Group() == "apiextensions.k8s.io" {
			sources = append(sources, object.Clone())
		}
	}
	return &Catalog{definitions: sync.OnceValue(func() map[groupKind]*crd.Definition {
		definitions := map[groupKind]*crd.Definition{}
		for _, source := range sources {
			Lift(source)
			definition := crd.Read(source.Root)
			definitions[groupKind{definition.Group, definition.Kind}] = definition
		}
		return definitions
	})}
}

// For returns the catalog with the defaults of another release.
func (c *Catalog) For(target Version) *Catalog { return &Catalog{c.definitions, target} }

func (c *Catalog) defaults() *stored.Defaults { return stored.DefaultsOf(c.target.Minor()) }

func builtIn(object *manifest.Object) *schema.Kind {
	return schema.Find(object.APIVersion(), object.Kind())
}

// Namespaced reports whether objects of this kind live in a namespace. An unknown kind is taken to.
func (c *Catalog) Namespaced(object *manifest.Object) bool {
	if kind := builtIn(object); kind != nil {
		return kind.Namespaced
	}
	definition := c.definitions()[groupKindOf(object)]
	return definition == nil || definition.Namespaced
}
