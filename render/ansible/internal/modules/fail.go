package modules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func fail(run *task.Run, _ *World) {
	run.Bind("msg")
	failWith(run, cmp.Or[py.Value](run.MarkedArgument("msg"), "Failed as requested from task"))
}

// failWith fails the task with its own message.
func failWith(run *task.Run, message py.Value) {
	t := run.Templar
	value := cmp.Or[py.Value](run.Result.Value, &py.Dict{})
	run.Result.Value = task.WithEntries(value, py.DictOf("msg", run.Storable(message)))
	lines := lists.Map(task.Listed(t.FillPlaceholders(message)), func(line py.Value) string { return masked(t, line) })
	text := strings.ReplaceAll(strings.TrimSpace(strings.Join(lines, " ")), "\n", " ")
	var notes []render.Note
	if run.Holds(run.Context.Keywords.NoLog) {
		text = "no_log hides its message"
	} else if unknown := t.Markers(message); unknown != nil && len(unknown.Uses) > 0 {
		notes = unknown.Uses[0].Notes // the message of a rescue often passes on the cause
	}
	const format = "the task %s fails on %s: %s"
	failure := render.Errorf(run.Task.At, render.CodeTaskFailed, format, py.Quote(run.PrintedName()), run.Host, text)
	failure.Notes = notes
	py.Check(failure)
}

// masked returns a value as text, without its protected parts.
func masked(t *templar.Templar, v py.Value) string {
	marked := t.MarkedText(v)
	text := py.AsText(py.Plain(marked))
	spans := slices.SortedFunc(slices.Values(py.SpansOf(marked, len(text))), func(a, b rendered.Span) int {
		return a.Start - b.Start
	})
	var shown strings.Builder
	done := 0
	for _, span := range spans {
		if !span.Marks.Has(rendered.Protected) {
			continue
		}
		if span.Start >= done {
			shown.WriteString(text[done:span.Start] + secret.Masked)
		}
		done = max(done, span.End)
	}
	return shown.String() + text[done:]
}
