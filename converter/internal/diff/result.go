package diff

import (
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// Result is the outcome of a comparison. Its values are masked already, so a report may print all of it.
type Result struct {
	// Objects has the objects that differ, in a stable order.
	Objects []Object
	// Same counts the pairs with no difference.
	Same int
}

// Status says how an object or a value differs from left to right.
type Status string

// The statuses.
const (
	Added   Status = "added"
	Removed Status = "removed"
	Changed Status = "changed"
)

// Object is one object that differs.
type Object struct {
	Status                            Status
	APIVersion, Kind, Namespace, Name string
	// Left and Right hold the whole object in the form that was compared. Masked values that differ have
	// different masks, so that a text diff of the two shows them.
	Left, Right Side
	// Changes is empty unless Status is Changed.
	Changes []Change
}

// Change is one value that differs.
type Change struct {
	Status Status
	// Path is spelled as an ignore rule takes it: spec.containers[name=web].args[0], metadata.labels["a.b/c"].
	Path        string
	Left, Right Side
}

// Side is a value and the source line that it came from. Where the value is absent, Value is nil and Range is that
// of the nearest enclosing value, if there is one.
type Side struct {
	Value *manifest.Node
	Range render.Range
}
