package walk

import (
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// firstFalse returns the condition that keeps the task from running, or nil. Those that cannot be decided put it in doubt.
func (r *run) firstFalse(conditions []playbook.Condition) *playbook.Condition {
	for i, condition := range conditions {
		r.Step(4)
		v := r.t.Condition(condition.Raw, condition.At)
		if marker, ok := v.(*py.Marker); ok && (marker.Kind != py.Failed || r.doubt == nil || marker.IsLimit()) {
			r.required(marker)
			r.doubt = r.doubt.Join(derived(marker))
		} else if v == false {
			return &conditions[i]
		}
	}
	return nil
}

// written returns a condition as a task's result quotes it.
func written(condition playbook.Condition) py.Value {
	if source, ok := condition.Raw.(*templar.Source); ok {
		return source.Text
	}
	return condition.Raw
}

// skipped returns the result of a task whose condition is false.
func skipped(condition playbook.Condition) *result {
	value := py.DictOf("changed", false, "skipped", true, "skip_reason", "Conditional result was False", "false_condition", written(condition))
	return &result{value: value, skipped: true, changed: false}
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
