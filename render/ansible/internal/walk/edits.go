package walk

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// editedOptions returns the names of the option that has the path which a module changes, if it changes one.
func editedOptions(action string) []string {
	switch action[strings.LastIndexByte(action, '.')+1:] {
	case "file", "replace", "lineinfile", "blockinfile", "ini_file", "xml":
		return []string{"path", "dest", "destfile", "name", "file"}
	case "assemble", "get_url", "uri", "unarchive", "patch", "synchronize", "fetch", "git":
		return []string{"dest"}
	case "yedit":
		return []string{"src"}
	}
	return nil
}

// noteEdit sees to a warning if the task, which is not run, changes or removes a file that is printed or later read.
func (r *run) noteEdit() {
	options := editedOptions(r.action)
	if options == nil || r.t.Value(r.frame.CheckMode) == true {
		return
	}
	edit, verb := templar.Edit{}, " changes "
	if r.action == "file" {
		state := r.glance("state")
		if slices.Contains([]string{"", "file", "directory", "touch"}, state) {
			return
		} else if edit.Removes = state != "link" && state != "hard"; edit.Removes {
			verb = " removes "
		}
	}
	name := r.glance(options...)
	if name == "" {
		return
	}
	w, f, task := r.walk, r.frame, r.task
	edit.Warn = func(path string) {
		w.warn(f, task.At, codePassedOver, task.Title()+verb+w.files.Name(path)+", but is not run, so the file is taken as it was before",
			"if an object depends on it, make the change in a template")
	}
	for _, path := range lists.Distinct([]string{r.destination(name), r.join(r.base, name)}) {
		r.Edit(path, edit)
		if printed := r.printedAt(path, edit.Removes); printed != "" {
			edit.Warn(printed)
		}
	}
}

// printedAt returns a file that is printed as it was written: the path itself or, if it may be a folder, the first in it.
func (r *run) printedAt(path string, orBelow bool) (first string) {
	if r.writtenTo[path] != nil {
		return path
	} else if !orBelow || !r.isDir(path) {
		return ""
	}
	r.Step(4 * len(r.writtenTo))
	for file := range r.writtenTo {
		if _, inside := rootfs.Within(path, file); inside && (first == "" || file < first) {
			first = file
		}
	}
	return first
}

// glance returns an option of a module that is not run as text, with placeholders, or else nothing. It reports nothing.
func (r *run) glance(names ...string) (text string) {
	gathers := r.gathers
	r.gathers = false // a fact that is missed here changes no object
	r.Try(func() {
		t := r.Templar(r.t.Scope(), r.paths)
		raw := rawArgument(r.task.Args, names...)
		for _, computed := range []py.Value{rawArgument(r.task.Args, playbook.FreeForm), r.task.ComputedArgs} {
			if raw == nil && computed != nil {
				if args, ok := t.Value(computed).(*py.Dict); ok {
					raw = rawArgument(args, names...)
				}
			}
		}
		v := t.Value(raw)
		if marker, ok := v.(*py.Marker); ok && marker.Kind == py.Failed {
			marker.Trip()
		} else if !templar.IsOmit(v) {
			text = r.spell(r.WithPlaceholders(v))
		}
	})
	r.gathers = gathers
	return text
}
