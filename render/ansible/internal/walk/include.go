package walk

import (
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// inclusion is a file or role to bring in for some hosts.
type inclusion struct {
	// args are those of include_role, and file that of include_tasks.
	args *py.Dict
	file string
	// vars are those of the loop.
	vars  *py.Dict
	doubt *py.Marker
	hosts []*host
}

// askToInclude notes what the task brings in. Hosts that ask for the same take its steps together.
func (r *run) askToInclude() {
	r.args = []*py.Dict{r.task.Args}
	included := &inclusion{vars: &py.Dict{}, doubt: r.doubt, args: &py.Dict{}}
	for _, key := range r.task.Args.Keys() {
		if name := r.Str(key); name != "apply" {
			if v := r.shaped(r.argument(name), render.ShapeText); v != nil {
				included.args.Set(name, v)
			}
		}
	}
	if r.guessed != nil {
		r.guessed.Trip()
	} else if r.doubt != nil && r.frame.visits(r.task.At) > 1 {
		r.matters("it is not followed back into itself again")
		return
	}
	included.file = strings.TrimSpace(r.spell(rawArgument(included.args, playbook.FreeForm, "file")))
	for _, name := range r.looping {
		included.vars.Set(name, rawArgument(&r.local, name))
	}
	if len(r.play.batch) > 1 && r.doubt == nil && r.Markers(included.vars) == nil {
		key := r.Repr(included.args) + r.Repr(included.vars)
		if same := r.later.alike[key]; same != nil && same.hosts[len(same.hosts)-1] != r.host {
			same.hosts = append(same.hosts, r.host)
			return
		} else if r.later.alike == nil {
			r.later.alike = map[string]*inclusion{}
		}
		r.later.alike[key] = included
	}
	included.hosts, r.later.inclusions = []*host{r.host}, append(r.later.inclusions, included)
}

// include takes the steps that a task has brought in. Of its keywords they inherit only its variables.
func (w *walk) include(task *playbook.Task, outer *frame, included *inclusion) {
	hosts := filter(included.hosts, (*host).isActive)
	if len(hosts) == 0 {
		return
	}
	w.Step(2 * stepCost)
	vars := included.vars
	if task.Vars != nil {
		vars = task.Vars.Clone()
		w.AllocItems(3 * vars.Len())
		vars.Update(included.vars)
	}
	f := outer.with(playbook.Keywords{Vars: vars, Collections: task.Collections}).with(task.Apply)
	f.params, f.doubt = withVars(f.params, vars), included.doubt
	var steps []step
	w.Enter()
	stopped := w.Try(func() {
		if w.current = task.At; task.Action == playbook.IncludeRole {
			steps = w.bringRole(task, included.args, vars, f)
			return
		}
		path, err := w.findTasks(included.file, f, false)
		py.Check(err)
		steps = w.compile(load(w, &w.tasks, path, playbook.Tasks), f.through("included from here", task.At, path))
	})
	if stopped != nil && stopped.Kind != py.Failed {
		w.report(stopped, f, task.At)
		w.undecided(f, task.At, task.Title()+" is passed over", stopped)
	} else if stopped != nil {
		w.failToInclude(task, f, hosts, f.locate(stopped.Err, task.At))
	}
	w.runSteps(steps, hosts)
	w.Leave()
}

func (w *walk) failToInclude(task *playbook.Task, f *frame, hosts []*host, cause render.Diagnostic) {
	switch {
	case f.doubt != nil:
		w.aborted = false
		w.report(f.doubt, f, task.At)
		w.undecided(f, task.At, task.Title()+" would fail ("+cause.Message+"), and is taken not to run", f.doubt)
	case w.Placeholders && !w.aborted && !f.rescued && (cause.Code == render.CodeFile || cause.Code == templar.CodeNotFound):
		w.warn(f, task.At, codeUndecided, task.Title()+" is passed over: "+cause.Message, cause.Hint)
	case w.aborted || cause.Code == render.CodeFile || cause.Code == templar.CodeVault:
		w.abort(&cause)
	default:
		for _, h := range hosts {
			h.failure = &failure{cause, py.DictOf("name", task.Name, "action", task.Action), py.DictOf("failed", true, "reason", cause.Message), f.rescued}
		}
	}
}
