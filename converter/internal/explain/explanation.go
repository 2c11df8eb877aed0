// Package explain tells why a field has its value. It takes the origins that a traced pass has recorded, keeps those
// that played a part in the field, and masks what is protected.
package explain

import (
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
)

// Status says what became of an object or a field.
type Status string

// The statuses.
const (
	Present Status = "present"
	// Defaulted is for a field that no source sets, and that the API server or a provider fills in.
	Defaulted Status = "defaulted"
	Absent    Status = "absent"
)

// Explanation is about one field, or one object. All of it may be printed.
type Explanation struct {
	Object  string `json:"object"`
	Cluster string `json:"cluster,omitempty"`
	// Path is empty for a whole object.
	Path   string         `json:"path,omitempty"`
	Status Status         `json:"status"`
	Value  *manifest.Node `json:"value,omitempty"`
	// Range is the line that wrote the value.
	Range  render.Range `json:"range,omitzero"`
	Causes []*Cause     `json:"causes,omitempty"`
	// Overrides are the values that a merge on that line has replaced.
	Overrides []*Cause `json:"overrides,omitempty"`
	// Steps are in the order in which they ran.
	Steps []Step `json:"steps,omitempty"`
	// Truncated says that there are more causes than are listed.
	Truncated bool `json:"truncated,omitempty"`
}

// Action is what a step did to an object or a field.
type Action string

// The actions.
const (
	Made    Action = "made"
	Changed Action = "changed"
	Removed Action = "removed"
	// SwitchedOff is for a step, or a part of a template, whose source looks as if it would make the object.
	SwitchedOff Action = "switched-off"
)

// Step is a step's part in an object or a field.
type Step struct {
	Action Action `json:"action"`
	// Name is empty for manifests, and for a template that no task renders.
	Name  string       `json:"name,omitempty"`
	Range render.Range `json:"range,omitzero"`
	// Value is what the step set the field to, and Written the line that did so.
	Value   *manifest.Node `json:"value,omitempty"`
	Written render.Range   `json:"written,omitzero"`
	// Causes are the conditions and loop items that let the step run, or that switched it off.
	Causes []*Cause `json:"causes,omitempty"`
}

// Kind is the sort of a cause.
type Kind string

// The kinds.
const (
	Variable  Kind = "variable"
	Condition Kind = "condition"
	Item      Kind = "item"
	// File is a file, or one line of it, that a value was read from.
	File Kind = "file"
	// Object is an object, or one field of it, that a step has read from the cluster.
	Object Kind = "object"
)

// Cause is something that played a part in a value.
type Cause struct {
	Kind Kind `json:"kind"`
	// Name is that of a variable, with the path of the part that was used. For a condition or a loop it is the source.
	Name string `json:"name,omitempty"`
	// Key is the index or key of a loop's item.
	Key string `json:"key,omitempty"`
	// Value is nil for a variable that is not set. A map is never spelled out, since it may hold more than was used.
	Value *manifest.Node `json:"value,omitempty"`
	// Summary stands for a value that is not spelled out.
	Summary string `json:"summary,omitempty"`
	// Range is where a variable is set. For a flag or an environment variable, File is its name in angle brackets.
	Range render.Range `json:"range,omitzero"`
	Note  string       `json:"note,omitempty"`
	// Overrides are the definitions that lost, highest precedence first.
	Overrides []*Cause `json:"overrides,omitempty"`
	Causes    []*Cause `json:"causes,omitempty"`

	// unmasked is the value by which two sides are compared.
	unmasked  *manifest.Node
	protected bool
	// variable is the name of a variable without the path, and goal the part of it that was used.
	variable string
	goal     goal
	// origin is that of a variable, and depth counts the keys of the goal that lead to the value.
	origin *trace.Origin
	depth  int
	// repeats says that its causes are listed earlier.
	repeats bool
	// lacksPart says that the part that was asked for is in no definition.
	lacksPart bool
}

// walk visits each cause before its own.
func walk(causes []*Cause, visit func(*Cause)) {
	for _, cause := range causes {
		visit(cause)
		walk(cause.Causes, visit)
	}
}
