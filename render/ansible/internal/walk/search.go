package walk

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func (w *walk) exists(path string) bool {
	_, found := w.session.Optional(path)
	return found
}

func (w *walk) isDir(path string) bool { return w.world.Disk.IsDir(path) }

func (w *walk) isFile(path string) bool {
	mode, found := w.session.Optional(path)
	return found && !mode.IsDir()
}

func (w *walk) join(folder, path string) string {
	return w.config.Engine.Local(w.world.Disk.Join(folder, path))
}

// firstFile returns the first of the places for a named file at which there is one.
func (w *walk) firstFile(name string, paths []string) (string, error) {
	if i := slices.IndexFunc(paths, w.isFile); i >= 0 {
		return paths[i], nil
	}
	if _, err := w.config.Engine.Mode(paths[0]); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return "", render.Errorf(render.Range{}, templar.CodeNotFound, "cannot find the file %s", name).
		WithHint("it was looked for as %s", w.files.Name(paths[0]))
}

// qualified returns the full names that a name may stand for under the keyword collections, and the name itself.
func qualified(name string, collections []string) []string {
	return append(lists.Map(collections, func(collection string) string { return collection + "." + name }), name)
}

// findRole returns the name and place of a role, or nil.
func (w *walk) findRole(name string, f *frame) *roleFiles {
	if name == "" {
		return nil
	}
	for _, full := range qualified(name, f.context.Keywords.Collections) {
		folder, short := w.inCollection(full)
		if path := filepath.Join(folder, "roles", short); folder != "" && w.isDir(path) {
			start := len(full) - len(short)
			return &roleFiles{name: full[start:], collection: full[:start-1], path: path}
		}
	}
	folders := slices.Concat([]string{filepath.Join(w.base, "roles")}, w.config.Settings.RolesPath)
	if outer := f.role(); outer != nil {
		folders = append(folders, filepath.Dir(outer.files.path))
	}
	// The last places are not Ansible's. They stand in for a roles_path in a file that this run does not see.
	above := lists.Map(w.above(), func(folder string) string { return filepath.Join(folder, "roles") })
	for _, folder := range slices.Concat(folders, []string{w.base, w.files.Dir()}, above) {
		if path := w.join(folder, name); w.isDir(path) {
			if filepath.IsAbs(name) {
				name = filepath.Base(name)
			}
			return &roleFiles{name: name, path: path}
		}
	}
	return nil
}

// above returns the playbook's folder and those around it that can be read, innermost first.
func (w *walk) above() []string {
	var folders []string
	for folder := w.base; folder != filepath.Dir(folder) && w.isDir(folder); folder = filepath.Dir(folder) {
		folders = append(folders, folder)
	}
	return folders
}

// inCollection splits NAMESPACE.COLLECTION.NAME into the folder of the collection, if that is here, and the name as
// a path.
func (w *walk) inCollection(name string) (folder, short string) {
	parts := strings.SplitN(name, ".", 3)
	if len(parts) < 3 || !py.IsIdentifier(parts[0]) || !py.IsIdentifier(parts[1]) {
		return "", ""
	}
	short = strings.ReplaceAll(parts[2], ".", "/")
	beside := []string{filepath.Join(w.top, "collections"), filepath.Join(w.base, "collections")}
	for _, root := range slices.Concat(beside, w.config.Settings.Collections) {
		root = strings.TrimSuffix(root, "ansible_collections")
		if folder := filepath.Join(root, "ansible_collections", parts[0], parts[1]); w.isDir(folder) {
			return folder, short
		}
	}
	// The source of a collection stands in for its installed copy.
	for _, folder := range w.above() {
		path := filepath.Join(folder, "galaxy.yml")
		if !w.exists(path) {
			continue
		}
		about, err := w.session.LoadVars(path)
		if err == nil && task.Raw(about.Dict, "namespace") == parts[0] && task.Raw(about.Dict, "name") == parts[1] {
			return folder, short
		}
	}
	return "", ""
}

// findTasks returns the file that an import or include names.
func (w *walk) findTasks(name string, f *frame, imported bool) (string, error) {
	including := f.context.Trail.Folders()
	nearest := including[:min(1, len(including))]
	folders := slices.Concat(nearest, []string{w.base}, including)
	if role := f.role(); role != nil {
		part := "tasks"
		if f.context.Handler {
			part = "handlers"
		}
		path := role.files.path
		own := []string{
			filepath.Join(path, part),
			filepath.Join(path, "tasks"),
			path,
			filepath.Join(w.base, part),
			w.base,
		}
		folders = slices.Concat(own, including)
		if imported && f.context.Trail.EndsInFile() {
			folders = slices.Concat(nearest, folders)
		}
	}
	return w.firstFile(name, lists.Map(folders, func(folder string) string { return w.join(folder, name) }))
}

// findModule returns the file of a module or action plugin that the repository has itself, or "".
func (w *walk) findModule(run *task.Run) string {
	key := moduleKey{name: run.Action, role: run.Context.RolePath, base: w.base, roles: len(w.roles)}
	path, known := w.ownModules[key]
	if !known {
		for _, stem := range w.moduleStems(run) {
			candidates := []string{stem + ".py", stem + ".sh", stem}
			if i := slices.IndexFunc(candidates, w.isFile); i >= 0 {
				path = cmp.Or(path, candidates[i])
			}
		}
		w.ownModules[key] = path
	}
	return path
}

// moduleKey has what the search for a module depends on.
type moduleKey struct {
	name  string
	role  string
	base  string
	roles int
}

// moduleStems returns the places for a module, without extension. Ansible sees those of every role that it has read.
func (w *walk) moduleStems(run *task.Run) []string {
	var stems []string
	for _, full := range qualified(run.Action, run.Context.Keywords.Collections) {
		if folder, short := w.inCollection(full); folder != "" && !w.isInstalled(folder) {
			stems = append(stems, filepath.Join(folder, "plugins/modules", short))
			stems = append(stems, filepath.Join(folder, "plugins/action", short))
		}
	}
	if strings.Contains(run.Action, ".") || strings.HasPrefix(run.Task.Module, "ansible.builtin.") {
		return stems
	}
	for _, folder := range w.moduleFolders() {
		stems = append(stems, filepath.Join(folder, run.Action))
	}
	return stems
}

// moduleFoldersKey has what the folders of modules depend on.
type moduleFoldersKey struct {
	base    string
	roles   int
	changes int
}

// moduleFolders returns those of the folders for modules without a collection that exist.
func (w *walk) moduleFolders() []string {
	key := moduleFoldersKey{base: w.base, roles: len(w.roles), changes: w.session.Changes()}
	if folders, known := w.libraries[key]; known {
		return folders
	}
	holders := w.above()
	for key := range w.roles {
		holders = append(holders, key.path)
	}
	slices.Sort(holders)
	folders := slices.Clone(w.config.Settings.ModulePaths)
	for _, holder := range slices.Compact(holders) {
		for _, part := range []string{"library", "action_plugins", "plugins/modules", "plugins/action"} {
			folders = append(folders, filepath.Join(holder, part))
		}
	}
	w.libraries[key] = slices.DeleteFunc(folders, func(folder string) bool { return !w.isDir(folder) })
	return w.libraries[key]
}

// isInstalled reports whether a collection is a copy that ansible-galaxy has made, and so not the repository's own.
func (w *walk) isInstalled(collection string) bool {
	return w.exists(filepath.Join(collection, "MANIFEST.json"))
}
