// Package diff pairs the objects of two sides and compares them as the API server would store them.
package diff

import (
	"github.com/kubeplain/kubeplain/converter/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// Options are the settings of a comparison.
type Options struct {
	// Namespace stands in where a namespaced object names none.
	Namespace string
	Ignore    []Ignore
	// ShowSecrets turns masking off.
	ShowSecrets bool
	// Secrets are vault and sensitive values, which are masked wherever they stand.
	Secrets *render.Secrets
	// CRDs define custom resources, besides the CRDs on either side.
	CRDs []*manifest.Object
}

// Ignore is a rule that leaves values or objects out of a comparison.
type Ignore struct{}

// ParseIgnore reads a rule.
func ParseIgnore(text string) (Ignore, error) { return Ignore{}, nil }

// Compare returns what differs from left to right. It may change the objects.
func Compare(left, right []*manifest.Object, options Options) Result { return Result{} }
