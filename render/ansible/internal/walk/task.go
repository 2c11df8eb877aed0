package walk

import (
	"cmp"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// run is one task on one host.
type run struct {
	*walk
	task  *playbook.Task
	frame *frame
	host  *host
	paths templar.Paths
	later *afterwards
	// once says that the task does not run for the other hosts. Sharing are the hosts that get what it sets.
	once    bool
	sharing []*host

	// local has the loop's variables and what earlier items have set. They win over all others.
	local   py.Dict
	outer   templar.Scope
	t       *templar.Templar
	looping []string
	attempt
}

// attempt is the state of a task for one item of its loop.
type attempt struct {
	action string
	args   []*py.Dict
	// doubt is whether the task runs at all, and guessed has the values that placeholders stand for.
	doubt, guessed *py.Marker
	// harmless says that a failure in doubt could take no object away.
	harmless bool
	result   *result
}

// result is what a task has done for one item.
type result struct {
	// value is what the task registers: a dictionary or a marker.
	value   py.Value
	skipped bool
	// changed is a boolean or a marker.
	changed py.Value
	doubt   *py.Marker
	failure *render.Diagnostic
	ignored bool
	// facts are the variables to set, and into chooses where a host keeps them.
	facts *py.Dict
	into  []func(*host) *py.Dict
	// delegate, unless nil, gets the facts in place of the task's host.
	delegate *host
	topics   []string
}

// refresh makes the templar see what has changed in local.
func (r *run) refresh() {
	r.ForgetWords()
	r.t = r.Templar(templar.Layers{r.outer, templar.Vars{Dict: &r.local}}, r.paths)
}

func (r *run) execute() {
	r.outer, r.doubt = r.scope(r.play, r.frame, r.host), r.frame.doubt.Join(r.host.doubt)
	r.refresh()
	var results []*result
	whole := r.guarded(func() {
		if r.task.Action == "meta" {
			r.once = !lists.HasWord(metaForEachHost, strings.TrimSpace(r.spell(r.WithPlaceholders(r.t.Value(rawArgument(r.task.Args, playbook.FreeForm))))))
		} else if r.once = r.task.Action == "add_host"; !r.once && r.flag(r.frame.RunOnce, false) {
			r.once, r.sharing = true, r.play.batch
		}
		if r.task.Loop != nil {
			results = r.loop()
		} else {
			results = []*result{r.item()}
			r.result = results[0]
		}
	})
	if whole.failure != nil && !whole.ignored {
		r.stop(whole)
	} else if whole.failure == nil {
		for _, one := range results {
			r.keep(one, whole.changed)
		}
	}
	if role := r.frame.role(); role != nil && !whole.skipped && whole.doubt == nil && r.task.Action != "meta" {
		role.runs.started[r.host] = true
	}
	if r.task.Register != "" {
		for _, h := range r.sharing {
			h.facts.Set(r.task.Register, r.registered(whole))
		}
	}
}

func (r *run) stop(whole *result) {
	stopped := r.sharing
	if r.once {
		stopped = filter(r.play.batch, (*host).isActive)
	}
	for _, h := range stopped {
		task := py.DictOf("name", r.task.Name, "action", r.task.Action)
		h.failure = &failure{diagnostic: *whole.failure, task: task, result: whole.value, rescued: r.frame.rescued}
	}
}

// registered returns the value for register. In doubt, the task may as well have been skipped.
func (r *run) registered(of *result) py.Value {
	if of.doubt == nil || r.Placeholders {
		return of.value
	} else if unknown, ok := of.value.(*py.Marker); ok && unknown.Fields != nil {
		return &py.Marker{Kind: py.Unknown, Uses: unknown.Uses, Fields: py.DictOf("failed", false)}
	}
	return derived(of.doubt)
}

// keep makes lasting what an item of a task that has not failed has done.
func (r *run) keep(one *result, changed py.Value) {
	if one.facts != nil {
		targets := r.sharing
		if one.delegate != nil {
			targets = []*host{one.delegate}
		}
		for _, h := range targets {
			r.AllocItems(one.facts.Len())
			for _, into := range one.into {
				into(h).Update(one.facts)
			}
		}
	}
	if unsure, _ := changed.(*py.Marker); changed != false {
		for _, topic := range one.topics {
			r.notify(notification{topic, one.doubt.Join(unsure)})
		}
	}
}

// item runs the task once, if its conditions hold.
func (r *run) item() *result {
	r.Step(stepCost + len(r.frame.vars))
	outer := r.attempt
	r.attempt = attempt{doubt: outer.doubt, guessed: outer.guessed, action: r.task.Action}
	done := r.guarded(func() {
		if condition := r.firstFalse(r.frame.When); condition != nil {
			r.result = skipped(*condition)
			return
		}
		r.result = &result{changed: false}
		r.act()
		r.conclude()
	})
	r.attempt = outer
	return done
}

// guarded runs a part of the task that sets its result, and makes a result of its failure.
func (r *run) guarded(part func()) *result {
	if stopped := r.Try(part); stopped != nil {
		if r.aborted {
			stopped.Trip()
		}
		r.result = r.stopped(stopped)
	}
	if !r.result.skipped {
		r.result.doubt = r.result.doubt.Join(r.doubt)
	}
	return r.result
}

// stopped returns the result of a task that has failed, or that has needed a value that is missing.
func (r *run) stopped(cause *py.Marker) *result {
	if cause.Kind != py.Failed {
		r.guessed = r.guessed.Join(cause)
	}
	ignored, _ := templar.Boolean(r.t.Value(r.frame.IgnoreErrors))
	if unsure := r.guessed.Join(r.doubt); unsure != nil || cause.Err.Code == render.CodeMissing {
		if !r.harmless && (!ignored || r.guessed != nil) {
			r.giveUp(cause)
		}
		return &result{value: derived(unsure), changed: derived(unsure)}
	}
	d := r.frame.locate(cause.Err, r.task.At)
	if d.Range.File != r.task.At.File {
		d.Notes = r.frame.notes(lists.Extend(cause.Err.Notes, r.note()))
	}
	if caught := ignored || r.frame.rescued; r.excuses(cause.Err, caught) {
		d.Severity, r.host.excused = render.Warning, true
		d.Hint = "a real run would stop here; the walk goes on because placeholders are allowed"
		if r.isNews(d.Code, d.Range) {
			r.Diagnostics = append(r.Diagnostics, d)
		}
		return &result{value: derived(nil), changed: false}
	} else if d.Code == templar.CodeVault || d.Code == render.CodeFile {
		r.abort(&d) // a real run might not have failed here, so a rescue would be no part of it
	}
	value := py.DictOf("changed", false, "failed", true, "msg", r.wording(&d))
	if r.result != nil && py.Is[*py.Dict](r.result.value) {
		value.Update(py.AsDict(r.result.value))
		value.Set("failed", true)
	}
	return &result{value: value, changed: false, failure: &d, ignored: ignored}
}

// wording returns the msg of a failure, which Ansible would put in other words.
func (r *run) wording(failure *render.Diagnostic) *py.Marker {
	use := render.Unknown{Name: "the message of " + r.task.Title(), Reason: "only Ansible has its wording", Range: r.task.At}
	use.Hint = "supply the variable that holds the task's result with -e"
	use.Notes = []render.Note{{Message: "after this failure: " + failure.Message, Range: r.task.At}}
	return &py.Marker{Kind: py.Unknown, Uses: []render.Unknown{use}, Derived: true, StandIn: failure.Message}
}

// conclude applies the keywords that judge what the module has done.
func (r *run) conclude() {
	done := r.result
	if done.value == nil {
		done.value = &py.Dict{}
	}
	fields, wasRun := done.value.(*py.Dict)
	if wasRun {
		fields.Update(py.DictOf("changed", done.changed, "failed", done.failure != nil))
	} else {
		fields = cmp.Or(done.value.(*py.Marker).Fields, &py.Dict{})
	}
	if wasRun && r.task.Retried && !r.isOpaque() {
		fields.Set("attempts", 1)
	}
	if done.facts != nil {
		r.local.Update(done.facts)
	}
	if r.task.Register != "" {
		r.local.Set(r.task.Register, done.value)
	}
	if len(r.task.ChangedWhen)+len(r.task.FailedWhen)+len(r.frame.Notify) > 0 {
		r.refresh()
	}
	if len(r.task.ChangedWhen) > 0 && (wasRun || r.task.Register != "" || r.frame.Notify != nil) {
		if done.changed = r.verdict(r.task.ChangedWhen); !py.Is[*py.Marker](done.changed) || wasRun {
			fields.Set("changed", done.changed)
		}
	}
	if len(r.task.FailedWhen) > 0 && !r.isOpaque() {
		r.judgeFailure(fields)
	}
	if done.failure != nil {
		py.Check(done.failure)
	}
	for _, raw := range r.frame.Notify {
		done.topics = append(done.topics, lists.Map(listed(r.WithPlaceholders(r.t.Value(raw))), r.Str)...)
	}
}

func (r *run) judgeFailure(fields *py.Dict) {
	if r.result.failure = nil; r.firstFalse(r.task.FailedWhen) == nil {
		r.result.failure = render.Errorf(r.task.FailedWhen[0].At, render.CodeTaskFailed, "%s fails, because its failed_when holds", r.task.Title())
	}
	fields.Update(py.DictOf("failed", r.result.failure != nil, "failed_when_result", r.result.failure != nil))
}

// flag returns the value of a keyword or argument that is a boolean.
func (r *run) flag(raw py.Value, otherwise bool) bool {
	if raw == nil {
		return otherwise
	}
	v := r.shaped(r.value(raw), render.ShapeBool)
	if truth, valid := templar.Boolean(v); valid {
		return truth
	} else if v != nil && r.guessed == nil {
		py.Expected("a boolean", v)
	}
	return otherwise
}
