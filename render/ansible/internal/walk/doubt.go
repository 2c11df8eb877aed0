package walk

import (
	"slices"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// derived returns the unknown value of something that depends on a marker, which may be nil.
func derived(from *py.Marker) *py.Marker {
	if from == nil {
		return &py.Marker{Kind: py.Unknown, Derived: true}
	}
	return &py.Marker{Kind: py.Unknown, Uses: from.Uses, Derived: true}
}

// matters reports what is unsure about the task, because the result depends on it.
func (r *run) matters(outcome string) {
	if r.guessed != nil {
		r.report(r.guessed, r.frame, r.task.At, r.note())
	}
	if r.doubt != nil {
		r.report(r.doubt, r.frame, r.task.At, render.Note{Message: "it decides on " + r.task.Title(), Range: r.task.At})
		r.undecided(r.frame, r.task.At, "cannot decide whether "+r.task.Title()+" runs, and "+outcome, r.doubt)
	}
}

// giveUp passes over a task that has failed while something about it was unsure.
func (r *run) giveUp(cause *py.Marker) {
	switch {
	case r.guessed != nil:
		r.undecided(r.frame, r.task.At, r.task.Title()+" is passed over", r.guessed)
	case cause.Err.Code == render.CodeMissing:
		r.undecided(r.frame, r.task.At, r.task.Title()+" is passed over: "+cause.Err.Message, derived(nil))
	case cause.Err.Code != render.CodeTaskFailed:
		r.undecided(r.frame, r.task.At, r.task.Title()+" would fail ("+cause.Err.Message+"), and is taken not to run", r.doubt)
	}
	r.matters("it is taken not to fail")
}

// excuses reports whether placeholders let the walk go on past a failure that may come only from being offline: a
// check of values or of the cluster, a file that is not here, and whatever follows from going on.
func (r *run) excuses(failure *render.Diagnostic, caught bool) bool {
	offline := failure.Code == render.CodeTaskFailed || r.host.excused || r.ranModules && failure.Code == templar.CodeNotFound
	return r.Placeholders && (failure.Code == render.CodeFile || offline && !caught)
}

// required deals with a marker, which may be nil, in something that a real run would have had to evaluate. That run
// would fail at an undefined value even if no object needs it.
func (r *run) required(marker *py.Marker) {
	if marker != nil && marker.Kind == py.Unknown {
		marker = r.Unmet(marker)
	}
	switch {
	case marker == nil:
		return
	case marker.Kind == py.Failed:
		marker.Trip()
	case r.doubt != nil || r.guessed != nil && r.Placeholders:
		return
	}
	undefined := &py.Marker{Uses: slices.DeleteFunc(slices.Clone(marker.Advised()), func(use render.Unknown) bool {
		return use.Reason != "" || r.isFact(use.Key)
	})}
	if len(undefined.Uses) == 0 {
		return
	}
	ignored, _ := templar.Boolean(r.t.Value(r.frame.IgnoreErrors))
	first := undefined.Uses[0]
	switch {
	case (ignored || r.frame.rescued) && (first.Key == "" || !r.Placeholders):
		if first.Key != "" {
			r.warn(r.frame, r.task.At, codePassedOver, r.task.Title()+" fails for want of "+needs(undefined)+", and the play goes on", supplyHint)
		}
		py.Check(render.Errorf(first.Range, render.CodeEvaluation, "%s is undefined", py.Quote(first.Name)))
	case !r.Placeholders:
		r.report(undefined, r.frame, r.task.At, r.note())
	}
}

// settled returns a value to keep in a variable: what was missing in it is unknown from now on.
func (r *run) settled(v py.Value) py.Value {
	if r.Markers(v) == nil {
		return v
	}
	return r.Transform(v, func(v py.Value) (py.Value, bool) {
		if marker, ok := v.(*py.Marker); ok && marker.Kind == py.Undefined {
			return &py.Marker{Kind: py.Unknown, Uses: marker.Advised(), Derived: marker.Derived, StandIn: marker.StandIn}, true
		}
		return v, true
	})
}

// inDoubt returns what a variable holds after a task that may not have run has set it. With placeholders, a variable
// that had no value, or that was set under the same doubt, is taken to be set.
func (r *run) inDoubt(name string, v py.Value) py.Value {
	if r.doubt == nil {
		delete(r.host.assumed, name)
		return v
	}
	before, defined := r.t.Scope().Lookup(name)
	same := false
	if defined {
		r.Try(func() { same = r.Equal(r.t.Value(before), r.t.Value(v)) })
	}
	cause := needs(r.doubt)
	switch {
	case same:
		return v
	case !r.Placeholders || defined && r.host.assumed[name] != cause:
		delete(r.host.assumed, name)
		return derived(r.doubt)
	case r.host.assumed == nil:
		r.host.assumed = map[string]string{}
	}
	r.host.assumed[name] = cause
	r.matters("its variables are taken to be set")
	return v
}
