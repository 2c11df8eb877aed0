package modules

import (
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func debug(run *task.Run, _ *World) {
	t := run.Templar
	run.Harmless = true
	run.Bind("msg var verbosity")
	if level, _ := py.ToFloat(t.WithPlaceholders(run.Argument("verbosity"))); level > 0 {
		run.Result.Value = py.DictOf("skipped", true)
		return
	}
	name := run.Spell(t.WithPlaceholders(run.Argument("var")))
	switch {
	case name != "" && run.Task.Register != "":
		v := t.MarkedValue(t.Expression(templar.NewSource(name, run.Task.At)))
		run.Result.Value = py.DictOf(name, run.Storable(v))
	case run.Doubt == nil || run.Task.Register != "":
		run.Result.Value = py.DictOf("msg", run.Storable(run.MarkedArgument("msg")))
	}
}
