package load

import (
	"cmp"
	"sync"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/revision"
	"github.com/kubeplain/kubeplain/internal/helm"
)

// helmOptions says what the job's Helm releases become.
func (s *Session) helmOptions() helm.Options {
	job := s.Job
	form := cmp.Or(job.Helm, helm.Form(job.GitOps))
	if form == "" || len(job.Sources) == 0 {
		return helm.Options{}
	}
	workTree := project.WorkTree(job.Sources[0])
	findURL := func() string {
		if job.RepoURL != "" || workTree == "" {
			return revision.WithoutCredentials(job.RepoURL)
		}
		origin, _ := revision.Origin(s.ctx, workTree)
		return origin
	}
	return helm.Options{
		Form:        form,
		KubeVersion: job.KubeVersion,
		GitRoot:     cmp.Or(workTree, s.Roots[0]),
		GitURL:      sync.OnceValue(findURL),
		GitBranch:   job.RepoBranch,
	}
}
