package walk

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

const supplyHint = "supply what it needs with -e or --var-file; `kubeplain vars` writes a file to fill in"

// reports keeps a walk from saying anything twice.
type reports struct {
	told map[told]bool
	// gathers says that a real run would have facts by now.
	gathers bool
	// missedFacts has where each fact was first looked for, and factsUsed those that were reported as unknown.
	missedFacts map[string]render.Range
	factsUsed   map[string]bool
}

type told struct {
	what string
	at   render.Range
}

func (w *walk) isNews(what string, at render.Range) bool {
	key := told{what, at}
	if w.told[key] {
		return false
	}
	w.AllocItems(32)
	w.told[key] = true
	return true
}

// isFact reports whether a variable is one that a real run would have gathered.
func (w *walk) isFact(name string) bool {
	rest, ok := strings.CutPrefix(name, "ansible_")
	word, _, _ := strings.Cut(rest, "_")
	const others = " ssh become operator parent loop index failed managed limit config collection role play connection port password host verbosity search "
	return ok && w.gathers && py.IsIdentifier(name) && rest != "user" && rest != "python_interpreter" && !strings.Contains(others, " "+word+" ")
}

// derived returns the unknown value of something that depends on a marker, which may be nil.
func derived(from *py.Marker) *py.Marker {
	if from == nil {
		return &py.Marker{Kind: py.Unknown, Derived: true}
	}
	return &py.Marker{Kind: py.Unknown, Uses: from.Uses, Derived: true}
}

// needs names the values behind a marker.
func needs(marker *py.Marker) string {
	list := distinct(lists.Map(marker.Uses, func(use render.Unknown) string { return use.Name }))
	if len(list) > 3 {
		list = append(list[:3], "more")
	}
	return strings.Join(list, ", ")
}

// report lists the values behind a marker, which may be nil, as missing.
func (w *walk) report(marker *py.Marker, f *frame, at render.Range, notes ...render.Note) {
	if marker == nil || marker.Kind == py.Failed {
		return
	}
	w.Step(4 * len(marker.Uses))
	for _, use := range marker.Advised() {
		if use.Range.File == "" {
			use.Range = at
		}
		if !w.isNews(use.Name+"\x00"+strings.Join(use.Path, ".")+string(use.Shape), use.Range) {
			continue
		}
		if use.Range.File != at.File {
			use.Notes = extend(use.Notes, notes...)
		}
		use.Notes = f.notes(use.Notes)
		switch {
		case use.Reason == "" && w.isFact(use.Key):
			use.Reason, w.factsUsed[use.Key] = "it is a fact, and none are gathered", true
		case use.Key != "":
		case strings.HasPrefix(use.Name, "groups") || strings.HasPrefix(use.Name, "hostvars"):
			use.Hint += "; give an inventory that has it with -i"
		case w.cluster == nil && strings.Contains(use.Name, "resources"):
			use.Hint += "; the cluster is empty, and does not keep what is sent to it unless you give --cluster"
		}
		w.Unknowns = append(w.Unknowns, use)
	}
}

func (w *walk) warn(f *frame, at render.Range, code, message, hint string) {
	if w.isNews(code, at) {
		w.Diagnostics = append(w.Diagnostics, render.Diagnostic{Severity: render.Warning, Code: code, Message: message, Hint: hint, Range: at, Notes: f.notes(nil)})
	}
}

// undecided says what has become of something that needs missing values. Without placeholders, those are an error.
func (w *walk) undecided(f *frame, at render.Range, outcome string, marker *py.Marker) {
	if cause := needs(marker); w.Placeholders && cause != "" {
		w.warn(f, at, codeUndecided, outcome+": it needs "+cause, supplyHint)
	} else if w.Placeholders {
		w.warn(f, at, codeUndecided, outcome, supplyHint)
	}
}

// warnOfFacts names the facts that `default` or `is defined` has taken for undefined.
func (w *walk) warnOfFacts() {
	hidden := slices.DeleteFunc(slices.Sorted(maps.Keys(w.missedFacts)), func(name string) bool { return w.factsUsed[name] })
	if len(hidden) > 0 && len(w.outputs) > 0 {
		w.Diagnostics = append(w.Diagnostics, render.Diagnostic{
			Severity: render.Warning, Code: codePassedOver, Range: w.missedFacts[hidden[0]],
			Message: "facts are not gathered, so some were taken for undefined, such as " + strings.Join(hidden[:min(len(hidden), maxNotes)], ", "),
			Hint:    "if an object depends on one, supply it with -e",
		})
	}
}

// title returns what messages call the task.
func (r *run) title() string {
	if name, ok := r.t.Value(r.task.RawName).(string); ok && name != "" {
		return "the task " + py.Quote(name)
	}
	return r.task.Title()
}

func (r *run) note() render.Note {
	return render.Note{Message: "in " + r.task.Title(), Range: r.task.At}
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
	switch {
	case marker == nil || marker.Kind == py.Unknown:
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

// holds reports whether the task may run under the conditions. Those that cannot be decided put it in doubt.
func (r *run) holds(conditions []playbook.Condition) bool {
	for _, condition := range conditions {
		r.Step(4)
		v := r.t.Condition(condition.Raw, condition.At)
		if marker, ok := v.(*py.Marker); ok && (marker.Kind != py.Failed || r.doubt == nil || marker.IsLimit()) {
			r.required(marker)
			r.doubt = r.doubt.Join(derived(marker))
		} else if v == false {
			return false
		}
	}
	return true
}

// verdict returns whether all the conditions hold, as a boolean or an unknown value.
func (r *run) verdict(conditions []playbook.Condition) py.Value {
	var unsure *py.Marker
	for _, condition := range conditions {
		v := r.t.Condition(condition.Raw, condition.At)
		if marker, ok := v.(*py.Marker); ok {
			if marker.IsLimit() || !r.isOpaque() {
				r.required(marker)
			}
			unsure = unsure.Join(derived(marker))
		} else if v == false {
			return false
		}
	}
	if unsure != nil {
		return unsure
	}
	return true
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
