package load

import (
	"context"
	"errors"
	"io/fs"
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

// OneSide loads a job's sources as they are named. More, unless nil, gives other steps that are to count.
func OneSide(ctx context.Context, job *project.Job, more func(*Session, []*Outcome) []cluster.Step) Side {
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
	if more != nil {
		side.AddUnread(more(s, outcomes)...)
	}
	side.Diagnostics = s.Finalize(diagnostics)
	return side
}

// AddUnread adds steps that are not rendered, or left out.
func (s *Side) AddUnread(steps ...cluster.Step) {
	for _, step := range steps {
		if _, isLeftOut := step.Action.(cluster.LeftOut); isLeftOut {
			s.End.LeftOut = append(s.End.LeftOut, step)
		} else {
			s.End.NotRendered = append(s.End.NotRendered, step)
		}
	}
}

// Side returns the side that some of the session's outcomes make, with no messages.
func (s *Session) Side(outcomes []*Outcome, end cluster.EndState) Side {
	end.Premises = slices.Concat(end.Premises, s.chartPremises(outcomes))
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

// UnreadStep returns the step that stands for a file or folder that is not rendered. It is compared by its text.
func (s *Session) UnreadStep(name, path string, kind Kind, reason string) cluster.Step {
	step := cluster.Step{
		Name:   name,
		Type:   "source",
		At:     render.Range{File: s.Files.Name(path)},
		Action: cluster.LeftOut{},
	}
	if s.Selection().Takes(name) {
		step.Action = cluster.NotRendered{Reason: reason, Arguments: s.textsOf(s.Files.Name(path), kind)}
	}
	return step
}

// chartPremises returns the files of each local chart that a release only names, as it does for Flux and Argo CD.
func (s *Session) chartPremises(outcomes []*Outcome) (premises []cluster.Step) {
	for _, outcome := range outcomes {
		for _, step := range outcome.Steps {
			if release, ok := step.Action.(cluster.Release); ok && release.LocalChart != "" && !s.noArguments {
				premises = append(premises, cluster.Step{
					Name:   step.Name,
					Type:   "chart",
					At:     step.At,
					Action: cluster.Premise{Arguments: s.textsOf(release.LocalChart, Foreign)},
				})
			}
		}
	}
	return premises
}
