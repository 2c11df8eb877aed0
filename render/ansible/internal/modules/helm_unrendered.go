package modules

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/helm"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
)

// argumentsOfRelease is [World.argumentsOf] for a release that is not rendered. It is compared by its repository and
// its merged values.
func (w *World) argumentsOfRelease(run *task.Run) *manifest.Node {
	readArguments(run)
	if !w.Describes() {
		tryValues(run, w) // its files count as used
		return nil
	}
	description := w.describe(run)
	description.Set("name", run.RawArgument("release_name", "name"))
	alias, _, _ := strings.Cut(sketch(run, "chart_ref"), "/")
	if repository := w.repositories[alias]; repository != nil {
		description.Set("repository", repository.comparedURL(run))
	}
	values, files, complete := tryValues(run, w)
	// Merged values would show what is in a file that git ignores.
	if values != nil && !slices.ContainsFunc(files, func(path string) bool { return w.isIgnored(run, path) }) {
		if complete {
			description.Drop([]string{"release_values", "values", "values_files", "set_values"}, files)
		}
		values.Root.Walk(func(node *manifest.Node) { node.Marks &^= rendered.Placeholder })
		description.SetTree("values", values.Root)
	}
	return description.Finish()
}

// tryValues merges the values of a release, and reports nothing. They are nil if that stops, and not complete if they
// hold placeholders.
func tryValues(run *task.Run, world *World) (values *helm.Values, files []string, complete bool) {
	trial := *run
	trial.Guessed = nil
	start := run.Log.Position()
	run.Templar.Try(func() { values, files = releaseValues(&trial, world) })
	run.Log.Rewind(start)
	return values, files, trial.Guessed == nil
}
