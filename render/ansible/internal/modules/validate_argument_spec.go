package modules

import (
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/argspec"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func validateArguments(run *task.Run, _ *World) {
	t := run.Templar
	run.Bind("argument_spec provided_arguments validate_args_context")
	// Markers in the options do no harm: they are in descriptions that show markup, or in defaults.
	options := py.AsDict(t.Value(task.Raw(run.Task.Args, "argument_spec")))
	values := &py.Dict{}
	for _, name := range options.Keys() {
		if raw, ok := t.Scope().Lookup(t.Str(name)); ok {
			values.Set(name, run.MarkedValue(raw))
		}
	}
	if provided := run.MarkedArgument("provided_arguments"); provided != nil {
		values.Update(py.AsDict(provided))
	}
	report := argspec.Check(t.Runtime, options, py.AsDict(t.Unmarked(values)))
	for _, name := range report.Missing {
		lines := task.Listed(t.WithPlaceholders(py.Field(options, name, "description")))
		description := strings.Join(lists.Map(lines, t.Str), " ")
		use := render.Unknown{Name: name, Key: name, Description: description, Range: run.Task.At}
		run.Require(&py.Marker{Uses: []render.Unknown{use}})
	}
	if len(report.Problems) == 0 {
		return
	}
	// The problems may quote values.
	failWith(run, t.Derive([]py.Value{values}, func(plain []py.Value) py.Value {
		return strings.Join(argspec.Check(t.Runtime, options, py.AsDict(plain[0])).Problems, "; ")
	}))
}
