package py

import (
	"errors"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

const (
	// bytesPerStep is how much text can be scanned or copied in the time of one step.
	bytesPerStep = 32
	// Steps and bytes are drawn from the budget this far ahead, so that charging a few is one subtraction.
	stepsAhead, bytesAhead = 64, 1024
)

// Runtime does the operations whose cost depends on their operands, and charges them to a budget.
// It belongs to one goroutine.
type Runtime struct {
	budget *budget.Budget
	calls  int
	// steps and bytes are paid for and not yet used.
	steps, bytes int
	// Mutations counts the changes made in place to lists, dictionaries and namespaces.
	Mutations int
	hasMarks  bool
	// revealed has the marks of the values that were printed or compared inside objects.
	revealed rendered.Marks
}

// NewRuntime returns a runtime that draws on the budget.
func NewRuntime(budget *budget.Budget) *Runtime { return &Runtime{budget: budget} }

// Budget returns the budget that the runtime draws on.
func (r *Runtime) Budget() *budget.Budget { return r.budget }

// Step charges steps of work.
func (r *Runtime) Step(n int) {
	if r.steps -= n; r.steps < 0 {
		r.drawSteps()
	}
}

func (r *Runtime) drawSteps() {
	owed := -r.steps
	r.steps = stepsAhead
	Check(r.budget.ChargeStep(owed + stepsAhead))
}

// Scan charges for reading this many bytes.
func (r *Runtime) Scan(bytes int) { r.Step(1 + bytes/bytesPerStep) }

// Alloc charges for a text of this many bytes.
func (r *Runtime) Alloc(bytes int) {
	if r.bytes -= bytes; r.bytes < 0 || bytes < 0 {
		r.bytes = bytesAhead
		Check(r.budget.Alloc(bytes))
		Check(r.budget.Alloc(bytesAhead))
	}
	r.Scan(bytes)
}

// AllocEach charges for count pieces of one size.
func (r *Runtime) AllocEach(count, bytes int) {
	if uint(count|bytes) < bytesAhead {
		r.Alloc(count * bytes)
		return
	}
	Check(r.budget.AllocEach(count, bytes))
	r.Scan(max(count, 0) * bytes)
}

// AllocItems charges for the items of a list or dictionary.
func (r *Runtime) AllocItems(count int) { r.AllocEach(count, budget.ItemSize) }

// Fit checks the size of a value that is still growing.
func (r *Runtime) Fit(bytes int) { Check(r.budget.Fit(bytes)) }

// Nest charges a step for visiting a value at this depth, and checks the depth.
func (r *Runtime) Nest(depth int) {
	if depth > budget.MaxNesting {
		Check(budget.Nest(depth))
	}
	r.Step(1)
}

// Enter counts one more level of calls, until [Runtime.Leave] or a failure.
func (r *Runtime) Enter() {
	Check(r.budget.ChargeEnter())
	r.calls++
}

// Leave ends the level that [Runtime.Enter] began.
func (r *Runtime) Leave() {
	r.calls--
	r.budget.Leave()
}

// Fail unwinds with an error that Python would raise too.
func Fail(format string, args ...any) {
	Check(render.Errorf(render.Range{}, render.CodeEvaluation, format, args...))
}

// Check unwinds with the error, if there is one.
func Check(err error) {
	if err != nil {
		raise(err)
	}
}

func raise(err error) {
	var diagnostic *render.Diagnostic
	if !errors.As(err, &diagnostic) {
		diagnostic = render.Errorf(render.Range{}, render.CodeEvaluation, "%v", err)
	}
	panic(&Marker{Kind: Failed, Err: diagnostic})
}

// Try runs the operation and returns the marker that stopped it, or nil. A limit is not caught.
func (r *Runtime) Try(operation func()) *Marker {
	stopped := r.TryAll(operation)
	if stopped != nil && stopped.IsLimit() {
		stopped.Trip()
	}
	return stopped
}

// TryAll is [Runtime.Try] for entry points: it also catches a limit.
func (r *Runtime) TryAll(operation func()) (stopped *Marker) {
	calls, finished := r.calls, false
	defer func() {
		if finished {
			return
		}
		cause := recover()
		var ours bool
		if stopped, ours = cause.(*Marker); !ours {
			panic(cause)
		}
		for r.calls > calls {
			r.Leave()
		}
	}()
	operation()
	finished = true
	return nil
}
