// Package task is what a module sees of a walk: the [Run] of one task, for one host and one item of its loop, with
// its arguments, what is unsure about it, and its [Result]. The [Log] collects the messages of all runs.
//
// Where a condition cannot be decided, a task runs in doubt. A doubt is reported only when it meets something that
// matters: an object, a failure, or a change to the inventory.
//
// Failures unwind as in package py.
package task

import (
	"cmp"

	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Context is what a task inherits from the play, roles, blocks and includes around it.
type Context struct {
	Keywords playbook.Keywords
	Trail    *Trail
	// RoleName has the collection's name before it. It and RolePath are empty outside a role.
	RoleName string
	RolePath string
	// Rescued says that a block around the task has a rescue.
	Rescued bool
	// Handler says that the task is a handler, or that one has included it.
	Handler bool
	// Undecided has the includes around the task whose conditions or loops could not be decided.
	Undecided []*playbook.Task
}

// Run is one task on one host, for one item of its loop.
type Run struct {
	Task    *playbook.Task
	Context *Context
	Host    string
	Templar *templar.Templar
	Log     *Log
	// Action is the module's name, also where the task computes it.
	Action string
	// Doubt, unless nil, has the unknown values that decide whether the task runs.
	Doubt *py.Marker
	// Guessed, unless nil, has the unknown values that placeholders stand for in the arguments.
	Guessed *py.Marker
	// Harmless says that a failure in doubt could take no object away.
	Harmless bool
	// LeftOut says that --skip or --only leaves the task out, if it is a step.
	LeftOut bool
	// InUnsureRescue says that the task is in the rescue of a block of which it is not known whether it fails.
	InUnsureRescue bool
	// Start is where the log stood before the run.
	Start  Position
	Result *Result
	// Guards are the conditions and loop items that have led to the run, if it is traced.
	Guards *trace.Guard

	// arguments are raw data, lower precedence first.
	arguments []*py.Dict
}

// Store is where a host keeps the variables that a task sets.
type Store uint8

// The stores.
const (
	Facts Store = iota
	CacheableFacts
	IncludedVars
)

// Result is what a task has done for one item.
type Result struct {
	// Value is what the task registers: a dictionary or a marker.
	Value py.Value
	// Changed is a boolean or a marker.
	Changed py.Value
	Skipped bool
	Doubt   *py.Marker
	Failure *render.Diagnostic
	Ignored bool
	// Variables are set in the Store if the task succeeds.
	Variables *py.Dict
	Store     Store
	// NotRun says that the module was not followed, so that its success is only assumed.
	NotRun bool
	// MayFail says that only a real run knows whether the module fails.
	MayFail bool
	// HasUnknowns says that Variables has values that are not known.
	HasUnknowns      bool
	InventoryChanged bool
}

// PrintedName returns the task's name with its variables filled in, unless one is unknown or protected.
func (r *Run) PrintedName() string {
	name := r.Task.Name
	if text, isPlain := r.Templar.MarkedValue(r.Task.RawName).(string); isPlain {
		name = text
	}
	return cmp.Or(name, r.Task.Module, r.Action)
}

// StepName returns the name as ansible-playbook prints it: ROLE : NAME.
func (r *Run) StepName() string { return r.Context.StepName(r.PrintedName()) }

// StepName puts the role's name before that of a task.
func (c *Context) StepName(name string) string {
	if c.RoleName == "" {
		return name
	}
	return c.RoleName + " : " + name
}

// Note returns the note that leads from a message to the task.
func (r *Run) Note() render.Note {
	return render.Note{Message: "in " + r.Task.Title(), Range: r.Task.At}
}

// Warn adds a warning about the task.
func (r *Run) Warn(code, message, hint string) {
	r.Log.Warn(r.Context.Trail, r.Task.At, code, message, hint)
}

// Holds reports whether a keyword that is a boolean is known to be true. It reports nothing as missing.
func (r *Run) Holds(keyword py.Value) bool {
	if keyword == nil {
		return false
	}
	truth, _ := templar.Boolean(r.Templar.Value(keyword))
	return truth
}

// InCheckMode reports whether the task only pretends.
func (r *Run) InCheckMode() bool { return r.Flag(r.Context.Keywords.CheckMode, false) }

// NeedsNoValues takes back what the run has reported so far. It serves a step that is left out or not rendered.
func (r *Run) NeedsNoValues() {
	r.Log.Rewind(r.Start)
	r.Harmless = true
	r.Guessed = nil
}

// WithEntries returns the value of a result with more entries.
func WithEntries(value py.Value, entries *py.Dict) py.Value {
	marker, ok := value.(*py.Marker)
	if !ok {
		py.AsDict(value).Update(entries)
		return value
	}
	more := *marker
	more.Fields = cmp.Or(marker.Fields, &py.Dict{}).Clone()
	more.Fields.Update(entries)
	return &more
}
