package walk

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/describe"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// role is one use of a role.
type role struct {
	files   *roleFiles
	use     *playbook.RoleUse
	options roleOptions
	// frame is that of its tasks.
	frame        *frame
	dependencies []*role
	// family has the files of all that it depends on, and its own last.
	family []*roleFiles
	// defaults, vars and params are what its tasks see, with those of the roles around it.
	defaults templar.Layers
	vars     templar.Layers
	params   templar.Layers
	runs     *roleRuns
}

// roleOptions are those of include_role and import_role.
type roleOptions struct {
	included  bool
	repeats   bool
	unchecked bool
}

// roleRuns has the hosts for which a role has run a task, and those for which it has ended.
type roleRuns struct {
	started map[*host]bool
	ended   map[*host]bool
}

func newRoleRuns() *roleRuns { return &roleRuns{started: map[*host]bool{}, ended: map[*host]bool{}} }

// loadRole returns a use of a role inside a frame, or nil if the role is not known or not here.
func (w *walk) loadRole(use *playbook.RoleUse, outer *frame, entry entryPoints, options roleOptions) *role {
	name, known := w.staticText(w.staticTemplar(outer, use.At), use.Name, outer, use.At, "role")
	if !known {
		return nil
	}
	files := w.findRole(name, outer)
	if files == nil {
		w.missRole(name, use, entry, outer)
		return nil
	}
	w.session.Enter()
	files.entry = entry
	r := &role{files: w.readRole(*files), use: use, options: options}
	if !options.included {
		r.options.repeats, _ = templar.Boolean(r.files.meta.AllowDuplicates)
		w.refuseCycle(r, outer)
	}
	r.enter(outer)
	for _, dependency := range r.files.meta.Dependencies {
		if loaded := w.loadRole(dependency, r.frame, entryPoints{}, roleOptions{}); loaded != nil {
			r.dependencies = append(r.dependencies, loaded)
			r.family = append(r.family, loaded.family...)
		}
	}
	r.family = lists.Distinct(append(r.family, r.files))
	r.layerVariables()
	r.runs = w.runsOf(r)
	w.session.Leave()
	return r
}

// enter makes the frame of the role's tasks.
func (r *role) enter(outer *frame) {
	keywords := r.use.Keywords
	keywords.Vars = nil
	keywords.Collections = append([]string{r.files.collection}, r.files.meta.Collections...)
	r.frame = outer.with(keywords).through("in the role "+r.files.name+", used here", r.use.At, "")
	r.frame.roles = lists.Extend(outer.roles, r)
	r.frame.context.RoleName = r.files.fullName()
	r.frame.context.RolePath = r.files.path
}

// missRole yields the step for a role that is not here.
func (w *walk) missRole(name string, use *playbook.RoleUse, entry entryPoints, outer *frame) {
	const hint = "put it in a folder roles beside the playbook, or name its folder in ANSIBLE_ROLES_PATH; " +
		"it must lie under the root, which --root sets"
	step := cluster.Step{Name: name + " : *", Type: "role", At: use.At}
	w.notWalked(step, "cannot find the role "+name, hint, w.describeMissingRole(name, use, entry, outer))
}

// describeMissingRole takes all variables, since it is not known which the role reads.
func (w *walk) describeMissingRole(
	name string, use *playbook.RoleUse, entry entryPoints, outer *frame,
) *describe.Description {
	f := outer.with(use.Keywords)
	description := w.describer(w.staticTemplar(f, use.At), f)
	if description == nil {
		return nil
	}
	description.Set("role", name)
	description.Set("tasks_from", entry.tasks)
	if use.Params != nil {
		description.Set("parameters", use.Params)
	}
	description.Conditions(f.context.Keywords.When, true)
	description.Variables(templar.Layers{w.play.vars, w.varsFiles(w.play, nil), f.vars, w.config.Extra}.Names())
	for _, folder := range []string{"group_vars", "host_vars", "requirements.yml", "roles/requirements.yml"} {
		description.Source(filepath.Join(w.base, folder))
	}
	return description
}

func (w *walk) refuseCycle(r *role, outer *frame) {
	chain := []string{r.files.name}
	for _, other := range slices.Backward(outer.roles) {
		chain = append(chain, other.files.name)
		if other.files.path == r.files.path {
			slices.Reverse(chain)
			const message = "the role %s depends on itself: %s"
			cycle := render.Errorf(r.use.At, render.CodeEvaluation, message, r.files.name, strings.Join(chain, " -> "))
			w.abortOn(cycle.WithHint("take one of these dependencies out"), outer, r.use.At)
		}
		if other.options.included {
			return
		}
	}
}

// layerVariables works out the variables of a role's tasks.
func (r *role) layerVariables() {
	for _, dependency := range r.family[:len(r.family)-1] {
		r.defaults = append(r.defaults, dependency.defaults...)
	}
	for _, outer := range r.frame.roles {
		r.defaults = append(r.defaults, outer.files.defaults...)
		r.params = withVars(r.params, outer.use.Params)
		if outer != r {
			r.vars = append(withVars(r.vars, outer.use.Vars), outer.files.vars...)
		}
	}
	for _, files := range r.family {
		r.vars = append(r.vars, files.vars...)
	}
	r.vars = withVars(r.vars, r.use.Vars)
}

// runsOf returns the record that a role shares with its uses that are written the same.
func (w *walk) runsOf(r *role) *roleRuns {
	if r.options.repeats && r.use.Vars != nil && r.use.Vars.Has("ansible_loop_var") {
		return newRoleRuns() // printing each item would be expensive
	}
	s := w.session
	sorted := func(dict *py.Dict) []string {
		if dict == nil {
			return nil
		}
		return slices.Sorted(slices.Values(lists.Map(s.Pairs(py.AsDict(s.WithPlaceholders(dict))), s.Repr)))
	}
	conditions := lists.Map(r.use.When, func(c playbook.Condition) string { return s.Repr(c.Raw) })
	key := fmt.Sprintf("%q %q %q %t %q %q %q %q", r.files.name, r.files.path, r.files.entry, r.options.included,
		conditions, lists.Map(r.use.Tags, s.Repr), sorted(r.use.Params), sorted(r.use.Vars))
	if w.play.runs[key] == nil {
		w.play.runs[key] = newRoleRuns()
	}
	return w.play.runs[key]
}

// addRole makes a role known to the play. All tasks of the play see the variables of a public one.
func (w *walk) addRole(r *role, public bool) {
	p := w.play
	p.roleNames = append(p.roleNames, r.files.fullName())
	for _, dependency := range r.family[:len(r.family)-1] {
		p.dependencyNames = append(p.dependencyNames, dependency.fullName())
	}
	if !public {
		return
	}
	p.public = lists.Distinct(lists.Extend(p.public, r.family...))
	p.defaults = nil
	p.exported = nil
	for _, files := range p.public {
		p.defaults = append(p.defaults, files.defaults...)
		p.exported = append(p.exported, files.vars...)
	}
}
