package walk

import (
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/modules"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// inclusion is a file or role to bring in for some hosts.
type inclusion struct {
	arguments *py.Dict
	// vars are those of the loop.
	vars  *py.Dict
	doubt *py.Marker
	hosts []*host
	// run is that of the first host.
	run *task.Run
}

// askToInclude notes what the task brings in. Hosts that ask for the same take its tasks together.
func (e *execution) askToInclude() {
	run := e.run
	included := &inclusion{arguments: &py.Dict{}, vars: &py.Dict{}, doubt: run.Doubt, hosts: []*host{e.host}, run: run}
	for name, raw := range e.task.Args.All() {
		if name == "apply" {
			continue
		}
		if v := run.Shaped(run.Value(raw), render.ShapeText); v != nil {
			included.arguments.Set(name, v)
		}
	}
	if run.Guessed != nil {
		run.Guessed.Trip()
	}
	if run.Doubt != nil && run.Context.Trail.Visits(e.task.At) > 1 {
		run.Matters("it is not followed back into itself again")
		return
	}
	for _, name := range e.loopVariables {
		included.vars.Set(name, task.Raw(&e.local, name))
		included.vars.Define(name, e.local.Definition(name))
	}
	if !e.joinsOthers(included) {
		e.later.inclusions = append(e.later.inclusions, included)
	}
}

// joinsOthers adds the host to an inclusion of the same that other hosts have asked for, if there is one.
func (e *execution) joinsOthers(included *inclusion) bool {
	t := e.run.Templar
	if len(e.walk.play.batch) == 1 || included.doubt != nil || t.Markers(included.vars) != nil {
		return false
	}
	key := t.Repr(included.arguments) + t.Repr(included.vars)
	if same := e.later.alike[key]; same != nil && same.hosts[len(same.hosts)-1] != e.host {
		same.hosts = append(same.hosts, e.host)
		return true
	}
	if e.later.alike == nil {
		e.later.alike = map[string]*inclusion{}
	}
	e.later.alike[key] = included
	return false
}

// include takes the tasks that a task has brought in. Of its keywords they inherit only its variables.
func (w *walk) include(t *playbook.Task, outer *frame, included *inclusion) {
	hosts := filter(included.hosts, (*host).isActive)
	if len(hosts) == 0 {
		return
	}
	vars := included.vars
	if t.Vars != nil {
		vars = t.Vars.Clone()
		vars.Update(included.vars)
	}
	f := outer.with(playbook.Keywords{Vars: vars, Collections: t.Collections}).with(t.Apply)
	f.params = withVars(f.params, vars)
	f.doubt = included.doubt
	f.guards = included.run.Guards
	if included.doubt != nil || t.Loop != nil && w.session.Markers(included.vars) != nil {
		f.context.Undecided = lists.Extend(f.context.Undecided, t)
	}
	w.current = t.At
	w.session.Enter()
	var units []unit
	stopped := w.session.Try(func() { units = w.compileIncluded(t, included.arguments, vars, f) })
	switch {
	case stopped == nil:
		w.runUnits(units, hosts)
	case stopped.Kind == py.Failed:
		w.failToInclude(included.run, f, hosts, f.context.Trail.Locate(stopped.Err, t.At))
	default:
		w.log.Missing(stopped, f.context.Trail, t.At)
		included.run.Undecided(t.Title()+" is passed over", stopped)
		modules.PassedOver(included.run, w.world, "it needs "+task.Needs(stopped))
	}
	w.session.Leave()
}

func (w *walk) compileIncluded(t *playbook.Task, arguments, vars *py.Dict, f *frame) []unit {
	if t.Action == playbook.IncludeRole {
		return w.bringRole(t, arguments, vars, f)
	}
	path, err := w.findTasks(strings.TrimSpace(w.spell(task.Raw(arguments, playbook.FreeForm, "file"))), f, false)
	py.Check(err)
	return w.compile(load(w, &w.config.Parsed.tasks, path, playbook.Tasks), f.through("included from here", t.At, path))
}

func (w *walk) failToInclude(run *task.Run, f *frame, hosts []*host, cause *render.Diagnostic) {
	t := run.Task
	isAbsent := cause.Code == render.CodeFile || cause.Code == templar.CodeNotFound
	switch {
	case f.doubt != nil:
		w.aborted = false
		w.log.Missing(f.doubt, f.context.Trail, t.At)
		run.Undecided(t.Title()+" would fail ("+cause.Message+"), and is taken not to run", f.doubt)
		modules.PassedOver(run, w.world, cause.Message)
	case w.session.Placeholders && !w.aborted && !f.context.Rescued && isAbsent:
		run.Warn(task.CodeUndecided, t.Title()+" is passed over: "+cause.Message, cause.Hint)
		modules.PassedOver(run, w.world, cause.Message)
	case w.aborted || !run.Flag(task.Raw(t.Args, "rescuable"), true) ||
		cause.Code == render.CodeFile || cause.Code == templar.CodeVault:
		w.abort(cause)
	default:
		for _, h := range hosts {
			h.fail(t, f, cause, py.DictOf("failed", true, "reason", cause.Message))
		}
	}
}
