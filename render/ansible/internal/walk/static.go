package walk

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/describe"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// staticTemplar evaluates what Ansible works out before a play has hosts.
func (w *walk) staticTemplar(f *frame, at render.Range) *templar.Templar {
	return w.session.Templar(w.scope(w.play, f, nil), w.paths(f, at))
}

// static returns the value of a keyword that the walk cannot go on without. If it is not known, that has been
// reported, and what the keyword names is a step that is not rendered.
func (w *walk) static(t *templar.Templar, raw py.Value, f *frame, at render.Range, keyword string) (py.Value, bool) {
	v := t.Value(raw)
	marker := t.Markers(v)
	if marker == nil {
		return v, true
	}
	if marker.Kind == py.Failed && marker.Err.Code != render.CodeMissing {
		w.abortOn(marker.Err, f, at)
	}
	w.log.Missing(marker, f.context.Trail, at)
	w.log.Undecided(f.context.Trail, at, "what this names is not walked", marker)
	description := w.describer(t, f)
	if description != nil {
		description.Set(keyword, raw)
	}
	step := cluster.Step{Name: f.context.StepName(keyword), Type: keyword, At: at}
	w.notWalked(step, "it needs "+task.Needs(marker), task.SupplyHint, description)
	return v, false
}

func (w *walk) staticText(t *templar.Templar, raw py.Value, f *frame, at render.Range, keyword string) (string, bool) {
	if text, ok := raw.(string); ok {
		return text, true
	}
	v, known := w.static(t, raw, f, at, keyword)
	if !known {
		return "", false
	}
	return strings.TrimSpace(w.spell(v)), true
}

// spell returns a value as text, and a null as nothing.
func (w *walk) spell(v py.Value) string {
	if v == nil {
		return ""
	}
	return w.session.Text(v)
}

// describer returns an empty description, or nil in a walk that does not describe.
func (w *walk) describer(t *templar.Templar, f *frame) *describe.Description {
	if !w.world.Describes() {
		return nil
	}
	return describe.New(t, &f.context, w.world.Origins, "")
}

// notWalked yields the step for tasks that cannot be reached, any of which may change a cluster.
func (w *walk) notWalked(step cluster.Step, reason, hint string, description *describe.Description) {
	action := cluster.NotRendered{Reason: reason, Hint: hint}
	if description != nil {
		action.Arguments = description.Finish()
	}
	step.Action = action
	if w.config.Engine.Steps.Skips(step.Name) {
		step.Action = cluster.LeftOut{}
	}
	w.world.Steps.AddOnce(step, "")
}
