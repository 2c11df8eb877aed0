package scan

import (
	"cmp"
	"context"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/revision"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/internal/helm"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
)

// readIndex also gives the job the settings that its folder remembers.
func readIndex(ctx context.Context, job *project.Job) (*tree.Index, render.Diagnostics) {
	if job.Out == "" {
		job.Helm = cmp.Or(job.Helm, helm.Form(job.GitOps))
		return &tree.Index{}, nil
	}
	index, err := overlayIndex(job)
	if err != nil {
		return nil, job.DisplayPaths(project.FileError(err, ""))
	}
	folder := job.Out
	if index != nil {
		folder = job.TargetOut
	}
	out := job.DisplayPath(folder)
	for _, path := range job.Sources {
		if project.Under(rootfs.Resolved(path), rootfs.Resolved(folder)) {
			return nil, project.Usage("the folder %s holds the source %s; choose a folder of its own for the output",
				out, job.DisplayPath(path))
		}
	}
	roots := append(slices.Clip(job.RootFolders()), cmp.Or(project.WorkTree(job.Caller), job.Caller))
	if project.LeadsOut(job.Out, roots...) {
		return nil, render.Diagnostics{
			*render.Errorf(render.Range{}, render.CodeFile, "a link leads the folder %s out of the root", out).
				WithHint("if that is meant, name the folder that it leads to"),
		}
	}
	if index == nil {
		index, err = tree.ReadIndex(job.Out)
	}
	if err != nil {
		return nil, job.DisplayPaths(project.FileError(err, ""))
	}
	job.Layout = cmp.Or(job.Layout, index.Layout)
	job.Secrets = cmp.Or(job.Secrets, index.Secrets)
	job.SecretStore = cmp.Or(job.SecretStore, index.SecretStore)
	if job.GitOps != index.GitOps && index.Helm != helm.Objects { // releases go along to another controller
		job.Helm = cmp.Or(job.Helm, helm.Form(job.GitOps))
	}
	job.Helm = cmp.Or(job.Helm, index.Helm, helm.Form(index.GitOps))
	job.GitOps = cmp.Or(job.GitOps, index.GitOps)
	job.RepoURL = revision.WithoutCredentials(cmp.Or(job.RepoURL, index.RepoURL))
	job.RepoBranch = cmp.Or(job.RepoBranch, index.RepoBranch)
	problems := findRepository(ctx, job)
	if job.ReadOnly {
		return &tree.Index{}, nil // only a release of a local chart needs the URL, and says so
	}
	return index, problems
}

// findRepository asks git for what --gitops needs and the job lacks.
func findRepository(ctx context.Context, job *project.Job) render.Diagnostics {
	if job.GitOps == "" || job.RepoURL != "" && job.RepoBranch != "" {
		return nil
	}
	if workTree := project.WorkTree(job.Out); workTree != "" {
		repoURL, branch := revision.Origin(ctx, workTree)
		job.RepoURL = cmp.Or(job.RepoURL, repoURL)
		job.RepoBranch = cmp.Or(job.RepoBranch, branch)
	}
	if job.RepoURL != "" {
		return nil
	}
	problem := render.Errorf(render.Range{}, project.CodeUsage, "--gitops needs the URL of the repository that has %s",
		job.DisplayPath(job.Out))
	return render.Diagnostics{*problem.WithHint("git knows no remote there; name the URL with --repo-url")}
}
