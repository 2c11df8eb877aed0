package walk

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// entryPoints name the files of a role to use in place of main.
type entryPoints struct{ tasks, vars, defaults, handlers string }

// roleFiles is what a role's folder has for one choice of entry points.
type roleFiles struct {
	name, collection, path string
	entry                  entryPoints
	ownDefaults, ownVars   templar.Layers
	meta                   *playbook.Meta
	spec                   playbook.Spec
	tasks, handlers        []*playbook.Task
}

func (f *roleFiles) fullName() string { return strings.TrimPrefix(f.collection+"."+f.name, ".") }

// role is one use of a role.
type role struct {
	*roleFiles
	use *playbook.RoleUse
	// frame is that of its tasks.
	frame        *frame
	dependencies []*role
	// family has the files of all that it depends on, and its own last.
	family []*roleFiles
	// defaults, vars and params are what its tasks see, with those of the roles around it.
	defaults, vars, params templar.Layers
	runs                   *roleRuns
	roleOptions
}

// roleOptions are those of include_role and import_role.
type roleOptions struct {
	included, repeats, unchecked bool
}

type roleRuns struct{ started, ended map[*host]bool }

// loadRole returns a use of a role inside a frame, or nil if it is not known which role that is.
func (w *walk) loadRole(use *playbook.RoleUse, outer *frame, entry entryPoints, options roleOptions) *role {
	name, known := w.staticText(w.staticTemplar(outer, use.At), use.Name, outer, use.At)
	if !known {
		return nil
	}
	w.Enter()
	defer w.Leave()
	files := w.findRole(name, outer, use.At)
	if files == nil {
		return nil
	}
	files.entry = entry
	r := &role{roleFiles: w.readRole(*files), use: use, roleOptions: options}
	if !options.included {
		r.repeats, _ = templar.Boolean(r.meta.AllowDuplicates)
		w.refuseCycle(r, outer)
	}
	keywords := use.Keywords
	keywords.Vars, keywords.Collections = nil, append([]string{r.collection}, r.meta.Collections...)
	r.frame = outer.with(keywords).through("in the role "+r.name+", used here", use.At, "")
	r.frame.roles = lists.Extend(outer.roles, r)
	for _, dependency := range r.meta.Dependencies {
		if loaded := w.loadRole(dependency, r.frame, entryPoints{}, roleOptions{}); loaded != nil {
			r.dependencies, r.family = append(r.dependencies, loaded), append(r.family, loaded.family...)
		}
	}
	r.family = lists.Distinct(append(r.family, r.roleFiles))
	w.layerRole(r)
	r.runs = w.runsOf(r)
	return r
}

func (w *walk) refuseCycle(r *role, outer *frame) {
	chain := []string{r.name}
	for _, other := range slices.Backward(outer.roles) {
		if chain = append(chain, other.name); other.path == r.path {
			slices.Reverse(chain)
			cycle := render.Errorf(r.use.At, render.CodeEvaluation, "the role %s depends on itself: %s", r.name, strings.Join(chain, " -> "))
			w.abortOn(cycle.WithHint("take one of these dependencies out"), outer, r.use.At)
		} else if other.included {
			return
		}
	}
}

// layerRole works out the variables of a role's tasks.
func (w *walk) layerRole(r *role) {
	dependencies, chain := r.family[:len(r.family)-1], r.frame.roles
	for _, files := range dependencies {
		r.defaults = append(r.defaults, files.ownDefaults...)
	}
	for _, outer := range chain {
		r.defaults, r.params = append(r.defaults, outer.ownDefaults...), withVars(r.params, outer.use.Params)
		if outer != r {
			r.vars = append(withVars(r.vars, outer.use.Vars), outer.ownVars...)
		}
	}
	for _, files := range r.family {
		r.vars = append(r.vars, files.ownVars...)
	}
	r.vars = withVars(r.vars, r.use.Vars)
	w.AllocItems(4*stepCost + 2*len(r.defaults) + 2*len(r.vars) + len(r.family)*len(r.dependencies))
	w.Step(8*stepCost + 8*len(r.family) + 8*len(chain))
}

// runsOf returns the record that a role shares with its uses that are written the same.
func (w *walk) runsOf(r *role) *roleRuns {
	if r.repeats && r.use.Vars != nil && r.use.Vars.Has("ansible_loop_var") { // spelling out each item would be dear
		return &roleRuns{map[*host]bool{}, map[*host]bool{}}
	}
	spell := func(dict *py.Dict) string {
		if dict == nil || dict.Len() == 0 {
			return ""
		}
		entries := lists.Map(w.Pairs(py.AsDict(w.WithPlaceholders(dict))), w.Repr)
		slices.Sort(entries)
		return strings.Join(entries, "")
	}
	conditions := lists.Map(r.use.When, func(c playbook.Condition) string { return w.Repr(c.Raw) })
	key := fmt.Sprint(r.name, "\x00", r.path, r.entry, r.included, conditions, lists.Map(r.use.Tags, w.Repr), spell(r.use.Params), "\x00", spell(r.use.Vars))
	if w.play.runs[key] == nil {
		w.Alloc(len(key))
		w.play.runs[key] = &roleRuns{map[*host]bool{}, map[*host]bool{}}
	}
	return w.play.runs[key]
}

// readRole reads the files of a role that has been found.
func (w *walk) readRole(files roleFiles) *roleFiles {
	key := roleKey{files.name, files.path, files.entry}
	if known := w.roles[key]; known != nil {
		return known
	}
	files.ownDefaults, files.ownVars = w.roleVars(&files, "defaults", files.entry.defaults), w.roleVars(&files, "vars", files.entry.vars)
	files.meta = &playbook.Meta{}
	if path := w.roleFile(&files, "meta", ""); path != "" {
		files.meta = load(w, &w.metas, path, playbook.Metadata)
	}
	specs := files.meta
	if path := w.firstWithExtension(filepath.Join(files.path, "meta", "argument_specs"), false); path != "" {
		specs = load(w, &w.metas, path, playbook.Metadata)
	}
	files.spec = specs.Specs[cmp.Or(files.entry.tasks, "main")]
	if path := w.roleFile(&files, "tasks", files.entry.tasks); path != "" {
		files.tasks = load(w, &w.tasks, path, playbook.Tasks)
	}
	if path := w.roleFile(&files, "handlers", files.entry.handlers); path != "" {
		files.handlers = load(w, &w.tasks, path, playbook.Tasks)
	}
	w.roles[key] = &files
	return &files
}

type roleKey struct {
	name, path string
	entry      entryPoints
}

func (w *walk) firstWithExtension(path string, bareFirst bool) string {
	for _, extension := range templar.Extensions(bareFirst) {
		if w.exists(path+extension) && !w.isDir(path+extension) {
			return path + extension
		}
	}
	return ""
}

// roleFile returns the path of a role's main file in a folder, if it has one, or of a file that it must have.
func (w *walk) roleFile(files *roleFiles, folder, entry string) string {
	if folder = filepath.Join(files.path, folder); !w.isDir(folder) {
		return ""
	}
	path := w.firstWithExtension(filepath.Join(folder, cmp.Or(entry, "main")), entry != "")
	if path == "" && entry != "" && !w.isDir(filepath.Join(folder, entry)) {
		w.abort(render.Errorf(render.Range{}, render.CodeEvaluation, "the role %s has no file %s/%s", files.name, filepath.Base(folder), entry))
	}
	return path
}

func (w *walk) roleVars(files *roleFiles, folder, entry string) templar.Layers {
	if entry != "" {
		w.roleFile(files, folder, entry)
	}
	if folder = filepath.Join(files.path, folder); !w.isDir(folder) {
		return nil
	}
	layers, err := w.LoadNamedVars(filepath.Join(folder, cmp.Or(entry, "main")), entry != "")
	if err != nil {
		w.abort(err)
	}
	return layers
}

// addRole makes a role known to the play. All tasks of the play see the variables of a public one.
func (w *walk) addRole(r *role, public bool) {
	p := w.play
	p.roleNames = append(p.roleNames, r.fullName())
	for _, files := range r.family[:len(r.family)-1] {
		p.dependencyNames = append(p.dependencyNames, files.fullName())
	}
	if !public {
		return
	}
	p.public, p.defaults, p.exported = lists.Distinct(lists.Extend(p.public, r.family...)), nil, nil
	w.Step(8 * len(p.public))
	for _, files := range p.public {
		p.defaults, p.exported = append(p.defaults, files.ownDefaults...), append(p.exported, files.ownVars...)
	}
}
