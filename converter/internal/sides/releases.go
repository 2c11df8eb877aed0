package sides

import (
	"cmp"
	"context"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/helm"
	"github.com/kubeplain/kubeplain/internal/parallel"
)

// loadBoth loads the sides of a pair. A source with no form for its Helm releases takes the one in which the other
// side has them, so that the proof of a migration needs no --helm.
func (c *comparer) loadBoth(ctx context.Context, pair pair) (loaded [2]load.Side) {
	for i, jobs := range pair.jobs {
		if !c.sides[1-i].isConfigured() {
			adoptHelmSettings(jobs, pair.jobs[1-i][0])
		}
	}
	parallel.Each(len(loaded), func(i int) bool {
		loaded[i] = c.sides[i].load(ctx, pair.jobs[i])
		return true
	})
	for i, jobs := range pair.jobs {
		form := helmFormOf(loaded[1-i], loaded[i])
		if form == "" {
			continue
		}
		for _, job := range jobs {
			job.Helm = cmp.Or(job.Helm, form)
		}
		loaded[i] = c.sides[i].load(ctx, jobs)
	}
	return loaded
}

// adoptHelmSettings lets jobs render their releases as another job's path was converted, if it is a converted folder.
func adoptHelmSettings(jobs []*project.Job, converted *project.Job) {
	index, err := tree.ReadIndex(converted.Sources[0])
	if err != nil || converted.Revision != nil {
		return // it is no folder, or loading it will say what is wrong
	}
	for _, job := range jobs {
		job.Helm = cmp.Or(job.Helm, index.Helm)
		job.RepoURL = cmp.Or(job.RepoURL, index.RepoURL)
		job.RepoBranch = cmp.Or(job.RepoBranch, index.RepoBranch)
	}
}

// helmFormOf returns the form in which one side has a release that a source leaves unrendered, or "".
func helmFormOf(converted, source load.Side) helm.Form {
	names := releaseNames(source)
	if len(names) == 0 || len(releaseNames(converted)) > 0 {
		return ""
	}
	for _, object := range converted.End.Objects {
		if form, name := helm.Installed(object); form != "" && slices.Contains(names, name) {
			return form
		}
	}
	return ""
}

// releaseNames names the releases that are not rendered only because they have no form.
func releaseNames(side load.Side) (names []string) {
	for _, step := range side.End.NotRendered {
		if action, _ := step.Action.(cluster.NotRendered); action.Reason == helm.NoFormReason {
			names = append(names, action.Arguments.Get("name").Str())
		}
	}
	return names
}
