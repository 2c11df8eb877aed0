package load

import (
	"context"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
)

// Traced is a second pass over inputs, which has recorded the origins of their values.
type Traced struct {
	Recorder  *trace.Recorder
	Histories []*cluster.History
	// NotRendered has the steps with that action.
	NotRendered []cluster.Step
	CRDs        []*manifest.Object
	Secrets     *secret.Set
	// Failures has an error for each input that is past a limit now, since recording takes time and memory.
	Failures render.Diagnostics

	sessions []*Session
}

// Retrace renders the inputs of outcomes again, with their jobs. Origins read files late, so close it after use.
func Retrace(ctx context.Context, outcomes []*Outcome) *Traced {
	traced := &Traced{Recorder: &trace.Recorder{}, Secrets: &secret.Set{}}
	var jobs []*project.Job
	inputs := map[*project.Job][]Input{}
	for _, outcome := range outcomes {
		if !outcome.folded {
			continue
		}
		if inputs[outcome.job] == nil {
			jobs = append(jobs, outcome.job)
		}
		inputs[outcome.job] = append(inputs[outcome.job], outcome.Input)
	}
	for _, job := range jobs {
		s, problems := Open(ctx, job)
		if s == nil {
			traced.Failures = append(traced.Failures, problems...)
			continue
		}
		traced.sessions = append(traced.sessions, s)
		s.recorder = traced.Recorder
		s.noArguments = false
		// Objects that the first pass withheld may lack values.
		s.renderers = s.newRenderers(job.Placeholders() || job.Out != "" || job.Secrets != "")
		traced.add(s, s.LoadAll(inputs[job], s.Load))
	}
	return traced
}

func (t *Traced) add(s *Session, outcomes []*Outcome) {
	t.CRDs = append(t.CRDs, s.CRDs...)
	t.Secrets.Merge(s.Secrets)
	var inTurn []cluster.Step
	isOneRun := s.Job.Target == "" && s.Job.Out == "" && runInTurn(outcomes)
	for _, outcome := range outcomes {
		t.NotRendered = append(t.NotRendered, outcome.End.NotRendered...)
		switch {
		case !outcome.folded:
			const message = "the source is too large to trace within the limits"
			failure := render.Errorf(render.Range{File: outcome.Input.Name()}, render.CodeLimit, message).
				WithHint("raise them with --limit-factor, or choose the step with --only")
			t.Failures = append(t.Failures, *failure)
		case isOneRun:
			inTurn = append(inTurn, outcome.Steps...)
		default:
			t.Histories = append(t.Histories, cluster.Histories(outcome.Steps, outcome.given...)...)
		}
	}
	if isOneRun {
		t.Histories = append(t.Histories, cluster.Histories(inTurn, outcomes[0].given...)...)
	}
}

// DisplayPath spells the path of a source as the caller would.
func (t *Traced) DisplayPath(path string) string {
	if len(t.sessions) == 0 {
		return path
	}
	return t.sessions[0].Job.DisplayPath(path)
}

// Close releases the files.
func (t *Traced) Close() {
	for _, s := range t.sessions {
		s.Close()
	}
}

// runInTurn reports whether several inputs are playbooks and roles, which run one after the other.
func runInTurn(outcomes []*Outcome) bool {
	isOther := func(outcome *Outcome) bool {
		return outcome.Input.Kind != Playbook && outcome.Input.Kind != Role || !outcome.folded
	}
	return len(outcomes) > 1 && !slices.ContainsFunc(outcomes, isOther)
}
