package load

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// Side is what one side of a comparison yields.
type Side struct {
	Outcomes    []*Outcome
	End         cluster.EndState
	CRDs        []*manifest.Object
	Version     kube.Version
	Secrets     *secret.Set
	Supplied    []render.Var
	Diagnostics render.Diagnostics
	// ByKeysOnly counts the ExternalSecrets that stand in for Secrets whose values are not supplied.
	ByKeysOnly int
	// Absent says that no source is in the side's revision.
	Absent bool
}

// Add takes in what another job of the same side yields.
func (s *Side) Add(other Side) {
	s.Absent = other.Absent && len(s.Outcomes) == 0
	s.Outcomes = append(s.Outcomes, other.Outcomes...)
	Append(&s.End, other.End)
	s.ByKeysOnly += other.ByKeysOnly
	s.CRDs = append(s.CRDs, other.CRDs...)
	s.Diagnostics = append(s.Diagnostics, other.Diagnostics...)
	if s.Secrets == nil {
		s.Secrets = &secret.Set{}
	}
	s.Secrets.Merge(other.Secrets)
	if other.Supplied != nil {
		s.Supplied = other.Supplied
	}
}

// HasSteps reports whether the side is a run, and not only manifests, templates or a dump.
func (s *Side) HasSteps() bool {
	return slices.ContainsFunc(s.Outcomes, func(outcome *Outcome) bool { return outcome.Input.Kind.HasSteps() })
}

// OneSide loads a job's sources as they are named.
func OneSide(ctx context.Context, job *project.Job) Side {
	s, problems := Open(ctx, job)
	if s == nil {
		return Side{Diagnostics: problems}
	}
	defer s.Close()
	if s.NotInRevision(job.Sources[0]) {
		return Side{Absent: true, Version: s.Version}
	}
	outcomes, diagnostics := s.Run(s.Load)
	side := s.Side(outcomes, Join(outcomes))
	side.Diagnostics = s.Finalize(diagnostics)
	return side
}

// Side returns the side that some of the session's outcomes make, with no messages.
func (s *Session) Side(outcomes []*Outcome, end cluster.EndState) Side {
	return Side{
		Outcomes: outcomes,
		End:      end,
		CRDs:     s.CRDs,
		Version:  s.Version,
		Secrets:  s.Secrets,
		Supplied: s.CommandLineVars(),
	}
}

// NotInRevision reports whether the session reads a revision that lacks a path.
func (s *Session) NotInRevision(path string) bool {
	_, err := s.Files.Stat(path)
	return s.Job.Revision != nil && errors.Is(err, fs.ErrNotExist)
}

// ForeignStep returns the step that stands for a file or folder of a tool that is not rendered. It is compared by
// its text.
func (s *Session) ForeignStep(name, path, reason string) cluster.Step {
	step := cluster.Step{
		Name:   name,
		Type:   "source",
		At:     render.Range{File: s.Files.Name(path)},
		Action: cluster.LeftOut{},
	}
	if !s.Selection().Takes(name) {
		return step
	}
	texts := newFileTexts(s.Files, filepath.Dir(path))
	if s.Files.IsDir(path) {
		texts.addFolder(path, 0)
	} else {
		texts.add(path)
	}
	step.Action = cluster.NotRendered{Reason: reason, Arguments: texts.tree()}
	return step
}
