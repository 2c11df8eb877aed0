package modules

import (
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kubectl"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/describe"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
)

// This file ties written manifests to the tasks that would apply them, where those are skipped or not rendered.

// Skipped takes back the written manifests that a skipped task would have applied.
func Skipped(run *task.Run, world *World) {
	world.eachWouldApply(run, func(written *entry, _ string) { written.skipped = true })
}

// noteUnfollowedApplies gives written manifests the namespace of a task that applies them and is not rendered.
func noteUnfollowedApplies(run *task.Run, world *World) {
	world.eachWouldApply(run, func(written *entry, namespace string) {
		written.wanted = true
		if !strings.Contains(namespace, "$") && !strings.Contains(namespace, render.PlaceholderPrefix) {
			written.namespace = namespace
		}
	})
}

func (w *World) eachWouldApply(run *task.Run, visit func(written *entry, namespace string)) {
	if len(w.Steps.written) == 0 {
		return
	}
	defer w.feedsNoObject()()
	var applies []kubectl.Applied
	run.Templar.Try(func() { applies = w.wouldApply(run) })
	for _, applied := range applies {
		for _, name := range applied.Files {
			for _, written := range w.writtenUnder(w.Disk.places(run, name), applied.Recursive) {
				visit(written, applied.Namespace)
			}
		}
	}
}

// wouldApply judges a task by a sketch of its arguments.
func (w *World) wouldApply(run *task.Run) []kubectl.Applied {
	t := run.Templar
	var applies []kubectl.Applied
	switch run.Action {
	case "k8s", "kube", kubeModule:
		if state := sketch(run, "state"); state == "absent" || state == "exists" {
			return nil
		}
		applied := kubectl.Applied{
			Namespace: sketch(run, "namespace"),
			Recursive: run.Holds(run.RawArgument("recursive")),
		}
		for _, item := range task.Listed(run.RawArgument("src", "filename", "files", "file", "filenames")) {
			applied.Files = append(applied.Files, strings.Split(describe.Sketch(t, item), ",")...)
		}
		applies = append(applies, applied)
	default:
		applies = kubectl.AppliedBy(w.commandsOf(run))
	}
	if len(applies) > 0 && t.MarksIn(t.MarkedValue(run.Task.Args)).Has(rendered.Protected) {
		for i := range applies {
			applies[i].Namespace = "" // a sketch has no marks
		}
	}
	return applies
}

// writtenUnder returns the manifests that no task has applied yet, at some paths or in those folders.
func (w *World) writtenUnder(paths []string, recursive bool) []*entry {
	var found []*entry
	for _, path := range paths {
		found = append(found, w.Steps.written[path]...)
		if w.Disk.writtenAt[path] == 0 || w.session.Written[path] != nil {
			continue
		}
		for file, entries := range w.Steps.written {
			if filepath.Dir(file) == path || recursive && strings.HasPrefix(file, path+"/") {
				found = append(found, entries...)
			}
		}
	}
	return found
}

func (s *Steps) fillNamespace(object *manifest.Object, written *entry) {
	metadata := object.Root.Get("metadata")
	if written.namespace == "" || object.Namespace() != "" || !metadata.Is(manifest.Map) {
		return
	}
	if resource, _ := s.state.Resolve("", object.APIVersion(), object.Kind()); resource.Namespaced {
		metadata.Set("namespace", manifest.NewString(written.namespace).At(written.step.At))
	}
}
