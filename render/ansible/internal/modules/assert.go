package modules

import (
	"cmp"
	"strings"

	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func assert(run *task.Run, _ *World) {
	run.Bind("that msg fail_msg success_msg quiet")
	isUnsure := false
	for _, condition := range assertions(run) {
		verdict := run.Verdict([]playbook.Condition{condition})
		if verdict == false {
			run.Result.Value = py.DictOf("assertion", condition.Written(), "evaluated_to", false)
			failWith(run, cmp.Or[py.Value](run.MarkedArgument("fail_msg", "msg"), "Assertion failed"))
		}
		if marker, ok := verdict.(*py.Marker); ok {
			isUnsure = true
			run.Doubt = run.Doubt.Join(marker)
		}
	}
	if isUnsure {
		run.Undecided("cannot decide whether "+run.Task.Title()+" holds, and it is taken to", run.Doubt)
		failWith(run, "")
	}
	message := cmp.Or[py.Value](run.Storable(run.MarkedArgument("success_msg")), "All assertions passed")
	run.Result.Value = py.DictOf("msg", message)
}

// assertions returns the option that. Conditions that are written in the task keep their own lines.
func assertions(run *task.Run) []playbook.Condition {
	that := run.RawArgument("that")
	if that == nil {
		py.Fail("assert needs the option that")
	}
	isOwn := run.Task.Args.Has("that")
	if source, ok := that.(*templar.Source); ok && strings.HasPrefix(source.Text, "{{") {
		if v := run.Templar.Value(source); py.Is[*py.List](v) {
			that = v
			isOwn = false
		}
	}
	if isOwn && len(run.Task.That) == len(task.Listed(that)) {
		return run.Task.That
	}
	return lists.Map(task.Listed(that), func(raw py.Value) playbook.Condition {
		return playbook.Condition{Raw: raw, At: run.Task.At}
	})
}
