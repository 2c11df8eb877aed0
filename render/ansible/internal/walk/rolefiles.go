package walk

import (
	"cmp"
	"path/filepath"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
)

// entryPoints name the files of a role to use in place of main.
type entryPoints struct {
	tasks    string
	vars     string
	defaults string
	handlers string
}

// roleFiles is what a role's folder has for one choice of entry points.
type roleFiles struct {
	name       string
	collection string
	path       string
	entry      entryPoints

	defaults templar.Layers
	vars     templar.Layers
	meta     *playbook.Meta
	spec     playbook.Spec
	tasks    []*playbook.Task
	handlers []*playbook.Task
}

func (f *roleFiles) fullName() string {
	if f.collection == "" {
		return f.name
	}
	return f.collection + "." + f.name
}

type roleKey struct {
	name  string
	path  string
	entry entryPoints
}

// readRole reads the files of a role that has been found.
func (w *walk) readRole(files roleFiles) *roleFiles {
	key := roleKey{name: files.name, path: files.path, entry: files.entry}
	if known := w.roles[key]; known != nil {
		return known
	}
	files.defaults = w.roleVars(&files, "defaults", files.entry.defaults)
	files.vars = w.roleVars(&files, "vars", files.entry.vars)
	files.meta = &playbook.Meta{}
	if path := w.roleFile(&files, "meta", ""); path != "" {
		files.meta = load(w, &w.config.Parsed.metas, path, playbook.Metadata)
	}
	specs := files.meta
	if path := w.firstWithExtension(filepath.Join(files.path, "meta", "argument_specs"), false); path != "" {
		specs = load(w, &w.config.Parsed.metas, path, playbook.Metadata)
	}
	files.spec = specs.Specs[cmp.Or(files.entry.tasks, "main")]
	if path := w.roleFile(&files, "tasks", files.entry.tasks); path != "" {
		files.tasks = load(w, &w.config.Parsed.tasks, path, playbook.Tasks)
	}
	if path := w.roleFile(&files, "handlers", files.entry.handlers); path != "" {
		files.handlers = load(w, &w.config.Parsed.tasks, path, playbook.Tasks)
	}
	w.roles[key] = &files
	return &files
}

func (w *walk) firstWithExtension(path string, bareFirst bool) string {
	for _, extension := range templar.Extensions(bareFirst) {
		if w.isFile(path + extension) {
			return path + extension
		}
	}
	return ""
}

// roleFile returns the path of a role's main file in a part, if it has one, or of an entry that it must have.
func (w *walk) roleFile(files *roleFiles, part, entry string) string {
	folder := filepath.Join(files.path, part)
	if !w.isDir(folder) {
		return ""
	}
	path := w.firstWithExtension(filepath.Join(folder, cmp.Or(entry, "main")), entry != "")
	if path == "" && entry != "" && !w.isDir(filepath.Join(folder, entry)) {
		const message = "the role %s has no file %s/%s"
		w.abort(render.Errorf(render.Range{}, render.CodeEvaluation, message, files.name, part, entry))
	}
	return path
}

func (w *walk) roleVars(files *roleFiles, part, entry string) templar.Layers {
	if entry != "" {
		w.roleFile(files, part, entry)
	}
	folder := filepath.Join(files.path, part)
	if !w.isDir(folder) {
		return nil
	}
	layers, err := w.session.LoadNamedVars(filepath.Join(folder, cmp.Or(entry, "main")), entry != "")
	if err != nil {
		w.abort(err)
	}
	return layers
}
