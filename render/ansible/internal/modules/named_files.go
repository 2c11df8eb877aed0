package modules

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/wordlist"
	"github.com/kubeplain/kubeplain/render/ansible/internal/describe"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// fileOptions are the options by which modules name the files that they read.
var fileOptions = []string{
	"src", "template", "filename", "files", "file", "values_files", "chart_ref", "chart_src", "post_renderer",
	"local_path", "path",
}

// namedFiles returns the paths of the files and folders that a task may read.
func (w *World) namedFiles(run *task.Run) []string {
	var names []string
	for _, option := range fileOptions {
		raw := run.RawArgument(option)
		if list, ok := run.Templar.Value(raw).(*py.List); ok && !py.Is[*py.List](raw) {
			raw = list
		}
		for _, item := range task.Listed(raw) {
			if options, ok := item.(*py.Dict); ok {
				item = task.Raw(options, "path")
			}
			names = append(names, strings.Split(describe.Sketch(run.Templar, item), ",")...)
		}
	}
	paths := w.locateAll(run, names)
	commands := w.commandsOf(run)
	for _, command := range slices.Concat(commands, w.commandsInScripts(run, commands)) {
		named := w.locateAll(run, command.Paths())
		if command.Writes() == "" && command.Program() != "kustomize" {
			// A word such as . means many things to other programs, and would bring in the whole repository.
			named = slices.DeleteFunc(named, func(path string) bool { return holdsPlaybook(run, path) })
		}
		paths = append(paths, named...)
	}
	if !wordlist.Has("k8s template copy set_fact", run.Action) {
		paths = append(paths, w.FindModule(run))
	}
	return slices.DeleteFunc(lists.Distinct(paths), func(path string) bool { return path == "" || path == "/" })
}

// locateAll returns the paths of some names. A pattern stands for its folder.
func (w *World) locateAll(run *task.Run, names []string) []string {
	var paths []string
	for _, name := range lists.Distinct(names) {
		if strings.ContainsAny(filepath.Base(name), "*?") {
			name = filepath.Dir(name)
		}
		paths = append(paths, w.Disk.locate(run, name)...)
	}
	return paths
}

// holdsPlaybook reports whether a path is the playbook's folder, or one above it.
func holdsPlaybook(run *task.Run, path string) bool {
	return strings.HasPrefix(run.Templar.Paths.Base+"/", strings.TrimSuffix(path, "/")+"/")
}
