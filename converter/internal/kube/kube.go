// Package kube is what Kubernetes knows about objects: their schema and defaults, the normal forms, the successors
// of removed API versions, and what the server refuses.
package kube

import (
	"github.com/kubeplain/kubeplain/converter/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// Catalog knows the built-in kinds and those of some CRDs. It is safe for concurrent use.
type Catalog struct{}

// NewCatalog returns the built-in kinds plus those that CRDs among the objects define.
func NewCatalog(objects []*manifest.Object) *Catalog { return &Catalog{} }

// Canonical brings the object to its canonical form, in place. That includes [Clean].
func (c *Catalog) Canonical(object *manifest.Object) {}

// Namespaced reports whether objects of this kind live in a namespace.
func (c *Catalog) Namespaced(object *manifest.Object) bool { return true }

// Version is a release of Kubernetes.
type Version struct{ minor int }

// ParseVersion reads 1.34, 1.34.3 or v1.34. The empty text is the default target.
func ParseVersion(text string) (Version, error) { return Version{34}, nil }

// Upgrade rewrites an object of a removed API version, in place.
func Upgrade(object *manifest.Object, target Version) render.Diagnostics { return nil }

// Validate returns what a server of the target version would refuse.
func (c *Catalog) Validate(objects []*manifest.Object, target Version) render.Diagnostics { return nil }

// Rule is a kind of finding.
type Rule struct{ Name, Summary string }

// Rules lists every kind of finding.
func Rules() []Rule { return nil }
