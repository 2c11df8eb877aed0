package load

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/phrase"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/revision"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// Side is what one side of a comparison yields.
type Side struct {
	Outcomes    []*Outcome
	CRDs        []*manifest.Object
	Secrets     *secret.Set
	Supplied    []render.Var
	Diagnostics render.Diagnostics
	// Absent says that no source is in the side's revision.
	Absent bool
}

// HasSteps reports whether the side is a run, and not only manifests, templates or a dump.
func (s *Side) HasSteps() bool {
	return slices.ContainsFunc(s.Outcomes, func(outcome *Outcome) bool { return outcome.Input.Kind.HasSteps() })
}

// OneSide loads a job's sources as they are named. Unless ref is empty, it reads them from that git revision.
func OneSide(ctx context.Context, job *project.Job, ref string) Side {
	var checkout *revision.Checkout
	if ref != "" {
		var err error
		if checkout, err = checkOut(ctx, job, ref); err != nil {
			return Side{Diagnostics: render.Diagnostics{render.Diagnose(err, render.Range{}, project.CodeUsage)}}
		}
		defer checkout.Remove()
	}
	s, problems := open(ctx, job, checkout)
	if s == nil {
		return Side{Diagnostics: problems}
	}
	defer s.Close()
	if _, err := s.Files.Stat(job.Sources[0]); checkout != nil && errors.Is(err, fs.ErrNotExist) {
		return Side{Absent: true, Diagnostics: render.Diagnostics{{
			Severity: render.Warning,
			Code:     CodeEmpty,
			Message:  fmt.Sprintf("%s is not in the revision %s, so that side has no objects", job.DisplayPath(job.Sources[0]), ref),
		}}}
	}
	outcomes, diagnostics := s.Run(s.Load)
	return Side{
		Outcomes:    outcomes,
		CRDs:        s.CRDs,
		Secrets:     s.Secrets,
		Supplied:    s.CommandLineVars(),
		Diagnostics: s.Finalize(append(diagnostics, warnOfSubmodules(checkout, ref)...)),
	}
}

func checkOut(ctx context.Context, job *project.Job, ref string) (*revision.Checkout, error) {
	path := job.Sources[0]
	if path == project.StdinPath || project.WorkTree(path) == "" {
		return nil, fmt.Errorf("%s is in no git work tree, so it has no revision %q", job.DisplayPath(path), ref)
	}
	return revision.CheckOut(ctx, revision.Request{
		WorkTree: project.WorkTree(path),
		Ref:      ref,
		Folder:   project.CommonFolder(job.Sources...),
		Named:    job.Paths(),
	})
}

func warnOfSubmodules(checkout *revision.Checkout, ref string) render.Diagnostics {
	if checkout == nil || len(checkout.Submodules) == 0 {
		return nil
	}
	return render.Diagnostics{{
		Severity: render.Warning,
		Code:     render.CodeNotRendered,
		Message:  fmt.Sprintf("in the revision %s, submodules are empty folders: %s", ref, phrase.Some(checkout.Submodules)),
		Hint: "if they hold sources, check the revision out with `git worktree add` and `git submodule update --init`, " +
			"and name that folder",
	}}
}
