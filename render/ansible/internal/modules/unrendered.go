package modules

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/helm"
	"github.com/kubeplain/kubeplain/render/ansible/internal/describe"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// notRendered yields the step for a task that changes a cluster in a way that is not followed. It needs no values.
func (w *World) notRendered(run *task.Run, kind, reason, hint string, files ...string) {
	step := newStep(run, kind)
	step.Cluster = clusterOf(run)
	step.Action = cluster.LeftOut{}
	if !run.LeftOut {
		description := w.describe(run, files...)
		if reason == helm.NoFormReason {
			describeRelease(run, w, description)
			hint = helm.NoFormHint
		}
		step.Action = cluster.NotRendered{Reason: reason, Hint: hint, Arguments: description.Finish()}
	}
	w.Steps.AddOnce(step, run.Host)
	run.NeedsNoValues()
}

const editHint = "make the change in a template"

// notRenderedForFile yields the step for a task that applies a file whose content is not known.
func (w *World) notRenderedForFile(run *task.Run, path string) {
	w.Steps.applied(path)
	w.notRendered(run, moduleName(run), "it applies a file that a task makes or edits in a way that is not followed",
		editHint, path)
}

// RecordOrigin keeps the description of a task that leaves variables unknown, since a step that is not rendered may
// come to depend on them.
func (w *World) RecordOrigin(run *task.Run, names []string) {
	defer w.feedsNoObject()()
	w.Origins.Record(w.describe(run), names)
}

// describe returns the description of a run, with the files that it names and some more.
func (w *World) describe(run *task.Run, more ...string) *describe.Description {
	description := describe.Task(run, w.Origins)
	for _, path := range slices.Concat(w.namedFiles(run), more) {
		if run.Action == "template" || run.RawArgument("template") != nil {
			description.Template(path)
		}
		description.File(path)
		description.DependsOn(w.Disk.originsOf(path)...)
	}
	return description
}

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
	if !lists.HasWord("k8s template copy set_fact", run.Action) {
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

// clusterOf names the cluster that a task is for, without any credential. It is empty for the default one.
func clusterOf(run *task.Run) string {
	option := func(names ...string) py.Value {
		if raw := run.RawArgument(names[0], names[0]+"_path", "kube_"+names[0]); raw != nil {
			return raw
		}
		return environmentVariable(run, names[1:])
	}
	context := option("context", "K8S_AUTH_CONTEXT")
	kubeconfig := option("kubeconfig", "K8S_AUTH_KUBECONFIG", "KUBECONFIG")
	return describe.Cluster(run.Templar, context, kubeconfig, option("host", "K8S_AUTH_HOST"))
}

// environmentVariable returns the raw value that the keyword environment gives one of the names, or nil.
func environmentVariable(run *task.Run, names []string) py.Value {
	for _, raw := range slices.Backward(run.Context.Keywords.Environment) {
		if !py.Is[*py.Dict](raw) {
			raw = run.Templar.MarkedValue(raw)
		}
		if variables, ok := raw.(*py.Dict); ok && task.Raw(variables, names...) != nil {
			return task.Raw(variables, names...)
		}
	}
	return nil
}
