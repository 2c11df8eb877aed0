package walk

import (
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// stepCost is what the bookkeeping for one task, or for one item of its loop, counts in steps of the budget.
const stepCost = 100

// checkArguments is the action of the task that a role's argument_specs put before its own.
const checkArguments = "validate_argument_spec"

// step is a task inside a frame, a block, or the tasks of a role.
type step struct {
	task                  *playbook.Task
	frame                 *frame
	role                  *role
	block, rescue, always []step
}

// compilePlay returns the steps of each part of a play after which handlers run.
func (w *walk) compilePlay(p *play) [3][]step {
	var roles []*role
	for _, use := range p.source.Roles {
		if r := w.loadRole(use, p.frame, entryPoints{}, roleOptions{}); r != nil {
			roles = append(roles, r)
		}
	}
	for _, r := range roles {
		w.addRole(r, !w.config.Settings.PrivateRoleVars)
		w.addRoleHandlers(r)
	}
	w.addHandlers(p.source.Handlers, p.frame)
	var sections [3][]step
	sections[0] = w.compile(p.source.PreTasks, p.frame)
	for _, r := range roles {
		sections[1] = append(sections[1], w.compileRole(r)...)
	}
	sections[1] = append(sections[1], w.compile(p.source.Tasks, p.frame)...)
	sections[2] = w.compile(p.source.PostTasks, p.frame)
	return sections
}

// compile puts the imports in place and leaves out the tasks that tags do not choose.
func (w *walk) compile(tasks []*playbook.Task, f *frame) []step {
	w.Enter()
	w.Step(stepCost + len(f.When) + len(f.Tags))
	w.AllocItems(stepCost + 8*len(tasks))
	steps := make([]step, 0, len(tasks))
	for _, task := range tasks {
		w.Step(stepCost / 5)
		switch w.current = task.At; task.Action {
		case playbook.Block:
			inner := f.with(task.Keywords)
			guarded := *inner
			guarded.rescued = f.rescued || len(task.Rescue) > 0
			steps = append(steps, step{block: w.compile(task.Block, &guarded), rescue: w.compile(task.Rescue, inner), always: w.compile(task.Always, inner)})
		case playbook.ImportTasks:
			steps = append(steps, w.importTasks(task, f.with(task.Keywords))...)
		case playbook.ImportRole:
			steps = append(steps, w.importRole(task, f.with(task.Keywords))...)
		default:
			if f.handler || w.isChosen(task, f) {
				steps = append(steps, step{task: task, frame: f})
			}
		}
	}
	w.Leave()
	return steps
}

func (w *walk) compileRole(r *role) (steps []step) {
	for _, dependency := range r.dependencies {
		steps = append(steps, w.compileRole(dependency)...)
	}
	tasks := r.tasks
	if r.spec.Options != nil && !r.unchecked {
		check := &playbook.Task{At: r.spec.At, Name: "Validating arguments of " + r.name, Action: checkArguments, Args: py.DictOf("argument_spec", r.spec.Options)}
		check.Tags = []py.Value{"always"}
		if r.use.Params != nil {
			check.Args.Set("provided_arguments", r.use.Params)
		}
		tasks = append([]*playbook.Task{check}, tasks...)
	}
	return append(steps, step{role: r, block: w.compile(tasks, r.frame)})
}

func (w *walk) importTasks(task *playbook.Task, f *frame) []step {
	name, known := w.staticText(w.staticTemplar(f, task.At), rawArgument(task.Args, playbook.FreeForm, "file"), f, task.At)
	if !known {
		return nil
	}
	path, err := w.findTasks(name, f, true)
	w.abortOn(err, f, task.At)
	return w.compile(load(w, &w.tasks, path, playbook.Tasks), f.through("imported from here", task.At, path))
}

func (w *walk) importRole(task *playbook.Task, f *frame) []step {
	args, known := w.static(w.staticTemplar(f, task.At), task.Args, f, task.At)
	if !known {
		return nil
	}
	return w.bringRole(task, py.AsDict(args), task.Vars, f)
}

// bringRole returns the steps of include_role or import_role, whose arguments are known.
func (w *walk) bringRole(task *playbook.Task, args, vars *py.Dict, f *frame) []step {
	text := func(names ...string) string { return w.spell(rawArgument(args, names...)) }
	flag := func(name string, otherwise bool) bool {
		if truth, valid := templar.Boolean(rawArgument(args, name)); valid {
			return truth
		}
		return otherwise
	}
	use := &playbook.RoleUse{At: task.At, Name: text("name", "role"), Keywords: playbook.Keywords{Vars: vars}}
	entry := entryPoints{text("tasks_from"), text("vars_from"), text("defaults_from"), text("handlers_from")}
	r := w.loadRole(use, f, entry, roleOptions{included: true, repeats: flag("allow_duplicates", true), unchecked: !flag("rolespec_validate", true)})
	if r == nil {
		return nil
	}
	w.addRole(r, flag("public", task.Action == playbook.ImportRole && !w.config.Settings.PrivateRoleVars))
	w.addRoleHandlers(r)
	return w.compileRole(r)
}
