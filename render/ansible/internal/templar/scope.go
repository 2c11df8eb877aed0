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
type Vars struct {
	*py.Dict
	// lockedFile names the vault file that has the variables, if there is no password for it.
	lockedFile string
}

// Lookup implements [Scope].
func (v Vars) Lookup(name string) (py.Value, bool) {
	if v.lockedFile != "" {
		return lockedVariable{name: name, file: v.lockedFile}, true
	}
	return v.Named(name)
}

// Names implements [Scope].
func (v Vars) Names() (names []string) {
	for _, key := range v.Keys() {
		if name, ok := key.(string); ok {
			names = append(names, name)
		}
	}
	return names
}

// Layers is a scope of scopes with lower precedence first.
type Layers []Scope

// Lookup implements [Scope].
func (layers Layers) Lookup(name string) (py.Value, bool) {
	for i, layer := range slices.Backward(layers) {
		v, ok := layer.Lookup(name)
		if locked, isLocked := v.(lockedVariable); isLocked && !locked.overrides {
			lower, isSet := layers[:i].Lookup(name)
			other, isLocked := lower.(lockedVariable)
			locked.overrides = isSet && (!isLocked || other.overrides)
			return locked, true
		}
		if ok {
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
