package walk

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render/ansible/internal/modules"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// This file looks at the tasks that a run does not reach, since a written manifest does not count if the task that
// applies it is one of them.

// passOver looks at a task that tags or a skipped include leave out. Seen has the files that were looked into.
func (w *walk) passOver(t *playbook.Task, outer *frame, h *host, seen map[string]bool) {
	if !w.world.Steps.HasUnapplied() {
		return
	}
	w.budget.Step()
	f := outer.with(t.Keywords)
	for _, inner := range slices.Concat(t.Block, t.Rescue, t.Always) {
		w.passOver(inner, f, h, seen)
	}
	e := &execution{walk: w, task: t, frame: f, host: h, paths: w.paths(outer, t.At)}
	e.scope = w.scope(w.play, f, h)
	e.run = &task.Run{Task: t, Context: &f.context, Host: h.entry.Name, Log: w.log, Action: t.Action}
	e.refresh()
	w.quietly(func() {
		if t.Loop == nil {
			e.noteSkipped(seen)
			return
		}
		name := cmp.Or(e.run.Spell(e.run.Value(t.Loop.Variable)), "item")
		for _, item := range e.unreachedItems() {
			e.local.Set(name, item)
			e.refresh()
			e.noteSkipped(seen)
		}
	})
}

// unreachedItems returns the items of a loop as far as they are known.
func (e *execution) unreachedItems() []py.Value {
	loop := e.task.Loop
	items := e.run.Templar.MarkedValue(loop.Items)
	if loop.Lookup != "" && items != nil && !py.Is[*py.Marker](items) {
		items = e.run.Templar.MarkedValue(e.lookUp(loop.Lookup, task.Listed(items)))
	}
	return task.Listed(e.run.Storable(items))
}

// noteSkipped takes back the manifests that the task, or those that it brings in, would have applied.
func (e *execution) noteSkipped(seen map[string]bool) {
	w := e.walk
	if !w.world.Steps.HasUnapplied() {
		return
	}
	defer w.session.ForgetPrograms()()
	switch e.task.Action {
	case playbook.IncludeTasks, playbook.ImportTasks:
		w.quietly(func() {
			name := e.run.Spell(e.run.Templar.Value(task.Raw(e.task.Args, playbook.FreeForm, "file")))
			path, err := w.findTasks(strings.TrimSpace(name), e.frame, false)
			py.Check(err)
			e.passOverFile(path, e.frame, seen)
		})
	case playbook.IncludeRole, playbook.ImportRole:
		w.quietly(func() { e.passOverRole(seen) })
	default:
		modules.Skipped(e.run, w.world)
	}
}

func (e *execution) passOverRole(seen map[string]bool) {
	w := e.walk
	text := func(names ...string) string { return e.run.Spell(e.run.Templar.Value(task.Raw(e.task.Args, names...))) }
	found := w.findRole(text("name", "role"), e.frame)
	if found == nil {
		return
	}
	r := w.roleAlone(*found, e.frame, e.task.At)
	stem := filepath.Join(found.path, "tasks", cmp.Or(text("tasks_from"), "main"))
	for _, path := range []string{stem + ".yml", stem + ".yaml", stem} {
		if w.exists(path) {
			e.passOverFile(path, r.frame, seen)
			return
		}
	}
}

func (e *execution) passOverFile(path string, outer *frame, seen map[string]bool) {
	if seen[path] {
		return
	}
	seen[path] = true
	w := e.walk
	f := outer.through("included from here", e.task.At, path)
	f.params = withVars(f.params, e.local.Clone())
	for _, t := range load(w, &w.config.Parsed.tasks, path, playbook.Tasks) {
		w.passOver(t, f, e.host, seen)
	}
}

// quietly does work that a real run does not do, so that neither its failure nor what it lacks counts.
func (w *walk) quietly(work func()) {
	start := w.log.Position()
	wasAborted := w.aborted
	unset := len(w.session.UnsetEnv)
	w.session.Try(work)
	w.log.Rewind(start)
	w.aborted = wasAborted
	w.session.UnsetEnv = w.session.UnsetEnv[:unset]
}
