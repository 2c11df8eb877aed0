package playbook

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// TaskObject is the variable in which a task sees its own result, from ansible-core 2.21 on.
const TaskObject = "_task"

// ownResult is where a task that reads [TaskObject] registers its result, if it names no variable for it.
const ownResult = "_task_result"

// register reads the keyword of that name: a variable, or a mapping of variables to expressions.
func (r *reader) register(t *Task, task *pyyaml.Node) {
	node := task.Get("register")
	name := func(node *pyyaml.Node) string {
		text := r.text(node)
		if text != "" && !py.IsIdentifier(text) || text == TaskObject {
			py.Check(r.errorf(node, "register needs the name of a variable, and %s is none", text))
		}
		return text
	}
	if node == nil || node.Kind != pyyaml.Mapping {
		t.Register = name(node)
	} else {
		t.TooEarly = r.needs221(node, "a mapping under register")
		t.Projections = &py.Dict{}
		for i, key := range node.Keys {
			expression := node.Items[i]
			t.Projections.Set(name(key), templar.NewSource("{{ "+r.text(expression)+" }}", r.at(expression)))
		}
	}
	if t.Register == "" && (t.Projections != nil || readsTaskObject(task)) {
		t.Register = ownResult
	}
}

func readsTaskObject(task *pyyaml.Node) bool {
	conditions := slices.Concat(
		items(task.Get("when")),
		items(task.Get("changed_when")),
		items(task.Get("failed_when")),
	)
	if control := task.Get("loop_control"); control != nil {
		conditions = append(conditions, items(control.Get("break_when"))...)
	}
	return slices.ContainsFunc(conditions, func(condition *pyyaml.Node) bool {
		text, _ := condition.Value.(string)
		return strings.Contains(text, TaskObject+".") || strings.Contains(text, TaskObject+"[")
	})
}

func (r *reader) needs221(node *pyyaml.Node, what string) error {
	return r.errorf(node, "%s needs ansible-core 2.21", what).WithHint("pass --ansible-version 2.21")
}
