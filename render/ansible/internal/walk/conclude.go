package walk

import (
	"cmp"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// conclude applies the keywords that judge what the module has done.
func (e *execution) conclude() {
	result := e.run.Result
	keywords := &e.frame.context.Keywords
	fields := e.resultFields()
	done := effect{result: result}
	if result.Variables != nil {
		done.delegate = e.setVariables()
	}
	if e.task.Register != "" {
		e.local.Set(e.task.Register, result.Value)
		e.expose(result.Value, nil)
	}
	if len(e.task.ChangedWhen)+len(e.task.FailedWhen)+len(keywords.Notify) > 0 {
		e.refresh()
	}
	isKnown := py.Is[*py.Dict](result.Value)
	if len(e.task.ChangedWhen) > 0 && (isKnown || e.task.Register != "" || keywords.Notify != nil) {
		result.Changed = e.run.Verdict(e.task.ChangedWhen)
		if isKnown || !py.Is[*py.Marker](result.Changed) {
			fields.Set("changed", result.Changed)
		}
		if e.walk.hasTaskObject() {
			fields.Set("changed_when_result", result.Changed)
		}
	}
	if len(e.task.FailedWhen) > 0 && !result.NotRun {
		e.judgeFailure(fields)
	}
	if result.Failure != nil {
		py.Check(result.Failure)
	}
	t := e.run.Templar
	for _, raw := range keywords.Notify {
		done.topics = append(done.topics, lists.Map(task.Listed(t.WithPlaceholders(t.Value(raw))), t.Str)...)
	}
	if result.Variables != nil || done.topics != nil {
		e.keepLater(done)
	}
}

// keepLater adds an effect. Of a loop that sets the same variables again and again, only the last values are kept.
func (e *execution) keepLater(done effect) {
	if last := len(e.effects) - 1; last >= 0 && done.topics == nil && e.effects[last].topics == nil {
		earlier := e.effects[last]
		if earlier.delegate == done.delegate && earlier.result.Store == done.result.Store {
			variables := earlier.result.Variables
			variables.Update(done.result.Variables)
			return
		}
	}
	kept := *done.result
	kept.Doubt = e.run.Doubt
	kept.Value = nil
	if kept.Variables != nil {
		kept.Variables = kept.Variables.Clone()
	}
	done.result = &kept
	e.effects = append(e.effects, done)
}

// resultFields adds to the result what Ansible adds to that of every module, and returns its known entries.
func (e *execution) resultFields() *py.Dict {
	result := e.run.Result
	if result.Value == nil {
		result.Value = &py.Dict{}
	}
	if unknown, ok := result.Value.(*py.Marker); ok {
		return cmp.Or(unknown.Fields, &py.Dict{})
	}
	fields := py.AsDict(result.Value)
	fields.Set("changed", result.Changed)
	fields.Set("failed", result.Failure != nil)
	if e.task.Retried && !result.NotRun {
		fields.Set("attempts", 1)
	}
	return fields
}

func (e *execution) judgeFailure(fields *py.Dict) {
	result := e.run.Result
	result.Failure = nil
	if e.run.FirstFalse(e.task.FailedWhen) == nil {
		const message = "%s fails, because its failed_when holds"
		result.Failure = render.Errorf(e.task.FailedWhen[0].At, render.CodeTaskFailed, message, e.task.Title())
	}
	fields.Set("failed", result.Failure != nil)
	fields.Set("failed_when_result", result.Failure != nil)
}
