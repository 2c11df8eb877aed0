package walk

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// findRole returns the name and place of a role. With placeholders it is nil for a role that is not here.
func (w *walk) findRole(name string, f *frame, at render.Range) *roleFiles {
	for _, full := range append(lists.Map(f.Collections, func(collection string) string { return collection + "." + name }), name) {
		if folder, short := w.inCollection(full); folder != "" && w.isDir(filepath.Join(folder, "roles", short)) {
			return &roleFiles{name: full[len(full)-len(short):], collection: full[:len(full)-len(short)-1], path: filepath.Join(folder, "roles", short)}
		}
	}
	folders := slices.Concat([]string{filepath.Join(w.base, "roles")}, w.config.Settings.RolesPath)
	if outer := f.role(); outer != nil {
		folders = append(folders, filepath.Dir(outer.path))
	}
	// The last places are not Ansible's. They stand in for a roles_path in a file that this run does not see.
	for _, folder := range slices.Concat(folders, []string{w.base, w.files.Dir()}, w.rolesAbove()) {
		if path := w.join(folder, name); name != "" && w.isDir(path) {
			if filepath.IsAbs(name) {
				name = filepath.Base(name)
			}
			return &roleFiles{name: name, path: path}
		}
	}
	const hint = "put it in a folder roles beside the playbook, or name its folder in ANSIBLE_ROLES_PATH; it must lie under the root, which --root sets"
	if !w.Placeholders {
		py.Check(new(f.locate(render.Errorf(at, render.CodeEvaluation, "cannot find the role %s", name).WithHint(hint), at)))
	}
	w.warn(f, at, codeUndecided, "cannot find the role "+name+", so it is not walked", hint)
	return nil
}

// above returns the playbook's folder and those around it that can be read, innermost first.
func (w *walk) above() (folders []string) {
	for folder := w.base; folder != filepath.Dir(folder) && w.isDir(folder); folder = filepath.Dir(folder) {
		folders = append(folders, folder)
	}
	return folders
}

func (w *walk) rolesAbove() []string {
	return lists.Map(w.above(), func(folder string) string { return filepath.Join(folder, "roles") })
}

// inCollection parts NAMESPACE.COLLECTION.NAME into the folder of the collection, if that is here, and the name as a path.
func (w *walk) inCollection(name string) (folder, short string) {
	parts := strings.SplitN(name, ".", 3)
	if len(parts) < 3 || !py.IsIdentifier(parts[0]) || !py.IsIdentifier(parts[1]) {
		return "", ""
	}
	short = strings.ReplaceAll(parts[2], ".", "/")
	for _, root := range slices.Concat([]string{filepath.Join(w.top, "collections"), filepath.Join(w.base, "collections")}, w.config.Settings.Collections) {
		root = strings.TrimSuffix(root, "ansible_collections")
		if folder := filepath.Join(root, "ansible_collections", parts[0], parts[1]); w.isDir(folder) {
			return folder, short
		}
	}
	// The source of a collection stands in for its installed copy.
	for _, folder := range w.above() {
		if path := filepath.Join(folder, "galaxy.yml"); w.exists(path) {
			if about, err := w.LoadVars(path); err == nil && holds(about.Dict, "namespace", parts[0]) && holds(about.Dict, "name", parts[1]) {
				return folder, short
			}
		}
	}
	return "", ""
}

func holds(dict *py.Dict, key, text string) bool {
	v, _ := dict.Get(key)
	return v == text
}

// findTasks returns the file that an import or include names.
func (w *walk) findTasks(name string, f *frame, imported bool) (string, error) {
	var including []string
	for from := f.from; from != nil && len(including) < maxNotes; from = from.outer {
		if from.folder != "" {
			including = append(including, from.folder)
		}
	}
	nearest := including[:min(1, len(including))]
	folders := slices.Concat(nearest, []string{w.base}, including)
	if role := f.role(); role != nil {
		subfolder := "tasks"
		if f.handler {
			subfolder = "handlers"
		}
		own := []string{filepath.Join(role.path, subfolder), filepath.Join(role.path, "tasks"), role.path, filepath.Join(w.base, subfolder), w.base}
		if folders = slices.Concat(own, including); imported && f.from.folder != "" {
			folders = slices.Concat(nearest, folders)
		}
	}
	return w.firstFile(name, lists.Map(folders, func(folder string) string { return w.join(folder, name) }))
}
