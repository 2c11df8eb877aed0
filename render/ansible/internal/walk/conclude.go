package walk

import (
	"cmp"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/modules"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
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
	if len(e.task.ChangedWhen)+len(e.task.FailedWhen)+len(keywords.Notify)+len(e.task.Until) > 0 {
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
	if result.MayFail || result.NotRun && isKnown {
		e.judgeUnrun(fields)
	}
	if result.Failure != nil {
		py.Check(result.Failure)
	}
	if e.task.Retried && len(e.task.Until) > 0 && !result.NotRun {
		e.judgeUntil(fields)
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
		result.Failure = e.failedWhenHolds()
	}
	fields.Set("failed", result.Failure != nil)
	fields.Set("failed_when_result", result.Failure != nil)
}

func (e *execution) failedWhenHolds() *render.Diagnostic {
	const message = "%s fails, because its failed_when holds"
	return render.Errorf(e.task.FailedWhen[0].At, render.CodeTaskFailed, message, e.task.Title())
}

// quietVerdict returns whether all the conditions hold, as a boolean or a marker, and needs no values.
func (e *execution) quietVerdict(conditions []playbook.Condition) py.Value {
	var verdict py.Value = true
	e.walk.quietly(func() {
		defer e.walk.session.ForgetPrograms()()
		for _, condition := range conditions {
			if v := e.run.Templar.Condition(condition.Raw, condition.At); v == false || verdict == true {
				verdict = v
			}
		}
	})
	return verdict
}

// judgeUntil makes a result unknown that does not meet the task's until, since no real run goes on with it.
// Unless it surely meets it, the task may run out of attempts and fail.
func (e *execution) judgeUntil(fields *py.Dict) {
	verdict := e.quietVerdict(e.task.Until)
	if verdict == true {
		return
	}
	if marker, ok := verdict.(*py.Marker); ok && marker.Kind == py.Unknown {
		e.leaveFailureOpen(fields)
		return
	}
	result := e.run.Result
	unknown := modules.Awaited(e.run)
	if result.Variables != nil {
		for _, name := range result.Variables.Keys() {
			result.Variables.Set(name, task.Derived(unknown))
		}
		result.HasUnknowns = true
	}
	unknown.Fields = py.DictOf("failed", false, "skipped", false, "changed", result.Changed)
	e.leaveFailureOpen(unknown.Fields)
	result.Value = unknown
}
