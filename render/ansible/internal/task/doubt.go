package task

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Derived returns the unknown value of something that depends on a marker, which may be nil.
func Derived(from *py.Marker) *py.Marker {
	if from == nil {
		return &py.Marker{Kind: py.Unknown, Derived: true}
	}
	return &py.Marker{Kind: py.Unknown, Uses: from.Uses, Derived: true}
}

// Unknown returns the marker for a value that only a real run has.
func Unknown(use render.Unknown) *py.Marker {
	return &py.Marker{Kind: py.Unknown, Uses: []render.Unknown{use}}
}

// MayFailReason is that of the unknown value which says whether a task has failed.
const MayFailReason = "only a real run knows whether the task fails, and the play goes on if it does"

// FollowsFailure reports whether it depends on another task's failure that the task runs.
func (r *Run) FollowsFailure() bool {
	isFailure := func(use render.Unknown) bool { return use.Reason == MayFailReason }
	return r.InUnsureRescue || r.Doubt != nil && slices.ContainsFunc(r.Doubt.Uses, isFailure)
}

// The reasons of unknown values that tell how earlier steps have turned out end in one of these.
const (
	FilledInReason = "the cluster fills it in"
	CausedReason   = ", which earlier steps may have caused"
	AwaitedReason  = " waits for something that only a real run has"
)

// ChecksHealth reports whether all that is unsure about the task is how earlier steps have turned out.
func (r *Run) ChecksHealth() bool {
	isOther := func(use render.Unknown) bool {
		return use.Reason != FilledInReason &&
			!strings.HasSuffix(use.Reason, CausedReason) &&
			!strings.HasSuffix(use.Reason, AwaitedReason)
	}
	return r.Doubt != nil && len(r.Doubt.Uses) > 0 && !slices.ContainsFunc(r.Doubt.Uses, isOther)
}

// Guess notes that placeholders stand for the values behind a marker.
func (r *Run) Guess(marker *py.Marker) { r.GuessPrinted(deciding(marker)) }

// deciding returns the marker with uses that do more than put placeholders into objects.
func deciding(marker *py.Marker) *py.Marker {
	uses := slices.Clone(marker.Advised())
	for i := range uses {
		uses[i].Printed = false
	}
	return &py.Marker{Kind: marker.Kind, Uses: uses, Derived: true}
}

// GuessPrinted is [Run.Guess] for placeholders that only go into objects.
func (r *Run) GuessPrinted(marker *py.Marker) {
	r.Guessed = r.Guessed.Join(&py.Marker{Kind: py.Unknown, Uses: marker.Advised(), Derived: true})
}

// Matters reports what is unsure about the task, because the output depends on it. Outcome says what is assumed.
func (r *Run) Matters(outcome string) {
	if r.Guessed != nil {
		r.Log.missing(r.Guessed, r.Context.Trail, r.Task.At, r.Note())
	}
	if r.Doubt == nil {
		return
	}
	note := render.Note{Message: "it decides on " + r.Task.Title(), Range: r.Task.At}
	r.Log.Missing(r.Doubt, r.Context.Trail, r.Task.At, note)
	r.Undecided("cannot decide whether "+r.Task.Title()+" runs, and "+outcome, r.Doubt)
}

// Undecided is [Log.Undecided] at the task.
func (r *Run) Undecided(outcome string, marker *py.Marker) {
	r.Log.Undecided(r.Context.Trail, r.Task.At, outcome, marker)
}

// Require deals with a marker, which may be nil, in something that a real run would have had to evaluate. That run
// would fail at an undefined value even if no object needs it.
func (r *Run) Require(marker *py.Marker) {
	placeholders := r.Templar.Placeholders
	if marker != nil && marker.Kind == py.Unknown {
		marker = r.Templar.Unmet(marker)
	}
	switch {
	case marker == nil:
		return
	case marker.Kind == py.Failed:
		marker.Trip()
	case r.Doubt != nil || r.Guessed != nil && placeholders:
		return
	}
	uses := slices.DeleteFunc(slices.Clone(marker.Advised()), func(use render.Unknown) bool { return use.Reason != "" })
	if len(uses) == 0 {
		return
	}
	undefined := &py.Marker{Uses: uses}
	first := uses[0]
	caught := r.Holds(r.Context.Keywords.IgnoreErrors) || r.Context.Rescued
	switch {
	case caught && (first.Key == "" || !placeholders):
		if first.Key != "" {
			message := r.Task.Title() + " fails because " + Needs(undefined) + " is not set, and the play goes on"
			r.Warn(templar.CodePassedOver, message, SupplyHint)
		}
		py.Check(render.Errorf(first.Range, render.CodeEvaluation, "%s is undefined", py.Quote(first.Name)))
	case !placeholders && !r.LeftOut:
		r.Log.missing(undefined, r.Context.Trail, r.Task.At, r.Note())
	}
}

// Markers is [py.Runtime.Markers], but a failure anywhere comes first, and then what is undefined.
func (r *Run) Markers(v py.Value) *py.Marker {
	if marker, ok := v.(*py.Marker); ok || r.Templar.Markers(v) == nil {
		return marker
	}
	var byKind [py.Failed + 1]*py.Marker
	r.Templar.Transform(v, func(v py.Value) (py.Value, bool) {
		if marker, ok := v.(*py.Marker); ok {
			byKind[marker.Kind] = byKind[marker.Kind].Join(marker)
		}
		return v, true
	})
	return byKind[py.Failed].Join(byKind[py.Undefined]).Join(byKind[py.Unknown])
}

// Storable returns a value to keep in a variable: what was undefined in it is unknown from now on.
func (r *Run) Storable(v py.Value) py.Value {
	if r.Templar.Markers(v) == nil {
		return v
	}
	return r.Templar.Transform(v, func(v py.Value) (py.Value, bool) {
		marker, ok := v.(*py.Marker)
		if !ok || marker.Kind != py.Undefined {
			return v, true
		}
		return &py.Marker{
			Kind:    py.Unknown,
			Uses:    marker.Advised(),
			Derived: marker.Derived,
			StandIn: marker.StandIn,
		}, true
	})
}

// FirstFalse returns the condition that keeps the task from running, or nil. One that cannot be decided puts the
// task in doubt.
func (r *Run) FirstFalse(conditions []playbook.Condition) *playbook.Condition {
	for i, condition := range conditions {
		v, guard := r.Templar.TracedCondition(condition.Raw, condition.At)
		r.Guards = r.Guards.With(guard)
		if v == false {
			return &conditions[i]
		}
		if marker, ok := v.(*py.Marker); ok && (marker.Kind != py.Failed || r.Doubt == nil) {
			r.Require(marker)
			r.Doubt = r.Doubt.Join(Derived(marker))
		}
	}
	return nil
}

// Verdict returns whether all the conditions hold, as a boolean or an unknown value.
func (r *Run) Verdict(conditions []playbook.Condition) py.Value {
	var unsure *py.Marker
	for _, condition := range conditions {
		v := r.Templar.Condition(condition.Raw, condition.At)
		if v == false {
			return false
		}
		if marker, ok := v.(*py.Marker); ok {
			if r.Result == nil || !r.Result.NotRun {
				r.Require(marker)
			}
			unsure = unsure.Join(Derived(marker))
		}
	}
	if unsure != nil {
		return unsure
	}
	return true
}
