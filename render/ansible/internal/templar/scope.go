package templar

import (
	"slices"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Scope gives variables as raw data, or as values that need no more templating.
type Scope interface {
	Lookup(name string) (py.Value, bool)
	// Names may have repeats.
	Names() []string
}

// Vars is a scope of the entries of a dictionary.
type Vars struct{ *py.Dict }

// Lookup implements [Scope].
func (v Vars) Lookup(name string) (py.Value, bool) { return v.Named(name) }

// Names implements [Scope].
func (v Vars) Names() (names []string) {
	for _, key := range v.Keys() {
		if name, ok := key.(string); ok {
			names = append(names, name)
		}
	}
	return names
}

// Layers is a scope of scopes in rising precedence.
type Layers []Scope

// Lookup implements [Scope].
func (layers Layers) Lookup(name string) (py.Value, bool) {
	for _, layer := range slices.Backward(layers) {
		if v, ok := layer.Lookup(name); ok {
			return v, true
		}
	}
	return nil, false
}

// Names implements [Scope].
func (layers Layers) Names() (names []string) {
	for _, layer := range layers {
		names = append(names, layer.Names()...)
	}
	return names
}
