package walk

import (
	"cmp"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/argspec"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// failWith fails the task with its own message.
func (r *run) failWith(message py.Value, otherwise string) {
	if message == nil {
		message = otherwise
	}
	r.result.value = withEntries(cmp.Or[py.Value](r.result.value, &py.Dict{}), py.DictOf("msg", r.settled(message)))
	text := strings.Join(lists.Map(listed(r.WithPlaceholders(message)), r.Str), " ")
	var notes []render.Note
	if hidden, _ := templar.Boolean(r.t.Value(r.frame.NoLog)); hidden {
		text = "no_log hides its message"
	} else if unknown := r.Markers(message); unknown != nil && len(unknown.Uses) > 0 {
		notes = unknown.Uses[0].Notes // the message of a rescue often passes on the cause
	}
	failure := render.Errorf(r.task.At, render.CodeTaskFailed, "%s fails on %s: %s", r.title(), r.host.Name, strings.ReplaceAll(strings.TrimSpace(text), "\n", " "))
	failure.Notes = notes
	py.Check(failure)
}

func (r *run) fail() {
	r.bind("msg")
	r.failWith(r.argument("msg"), "Failed as requested from task")
}

func (r *run) assert() {
	r.bind("that msg fail_msg success_msg quiet")
	var conditions []playbook.Condition
	var that py.Value
	own := false
	for _, args := range r.args {
		if args.Has("that") {
			that, own = rawArgument(args, "that"), args == r.task.Args
		}
	}
	if source, ok := that.(*templar.Source); ok && strings.HasPrefix(source.Text, "{{") {
		if v := r.t.Value(source); py.Is[*py.List](v) {
			that, own = v, false
		}
	} else if that == nil {
		py.Fail("assert needs the option that")
	}
	for _, raw := range listed(that) {
		conditions = append(conditions, playbook.Condition{Raw: raw, At: r.task.At})
	}
	if own && len(r.task.That) == len(conditions) {
		conditions = r.task.That
	}
	r.judge(conditions)
}

func (r *run) judge(conditions []playbook.Condition) {
	var unsure *py.Marker
	for i, condition := range conditions {
		verdict := r.verdict(conditions[i : i+1])
		if marker, ok := verdict.(*py.Marker); ok {
			unsure, r.doubt = marker, r.doubt.Join(marker)
		} else if verdict == false {
			r.result.value = py.DictOf("assertion", written(condition), "evaluated_to", false)
			r.failWith(r.argument("fail_msg", "msg"), "Assertion failed")
		}
	}
	if unsure != nil {
		r.undecided(r.frame, r.task.At, "cannot decide whether "+r.task.Title()+" holds, and it is taken to", r.doubt)
		r.failWith(nil, "")
	}
	r.result.value = py.DictOf("msg", cmp.Or[py.Value](r.settled(r.argument("success_msg")), "All assertions passed"))
}

func (r *run) debug() {
	r.harmless = true
	r.bind("msg var verbosity")
	if level, _ := py.ToFloat(r.WithPlaceholders(r.argument("verbosity"))); level > 0 {
		r.result.value = py.DictOf("skipped", true)
	} else if name := r.spell(r.WithPlaceholders(r.argument("var"))); name != "" && r.task.Register != "" {
		r.result.value = py.DictOf(name, r.settled(r.t.Value(r.t.Expression(templar.NewSource(name, r.task.At)))))
	} else if r.doubt == nil || r.task.Register != "" {
		r.result.value = py.DictOf("msg", r.settled(r.argument("msg")))
	}
}

func (r *run) checkArguments() {
	r.bind("argument_spec provided_arguments validate_args_context")
	// Markers in the options do no harm: they are in descriptions that show markup, or in defaults.
	options, values := py.AsDict(r.t.Value(rawArgument(r.task.Args, "argument_spec"))), &py.Dict{}
	for _, name := range options.Keys() {
		if raw, ok := r.t.Scope().Lookup(r.Str(name)); ok {
			values.Set(name, r.value(raw))
		}
	}
	if provided := r.argument("provided_arguments"); provided != nil {
		values.Update(py.AsDict(provided))
	}
	report := argspec.Check(r.Runtime, options, values)
	for _, name := range report.Missing {
		description := strings.Join(lists.Map(listed(r.WithPlaceholders(rawArgument(py.AsDict(rawArgument(options, name)), "description"))), r.Str), " ")
		r.required(&py.Marker{Uses: []render.Unknown{{Name: name, Key: name, Description: description, Range: r.task.At}}})
	}
	if len(report.Problems) > 0 {
		r.failWith(strings.Join(report.Problems, "; "), "")
	}
}
