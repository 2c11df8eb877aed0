package converter

import (
	"context"
	"io"
	"iter"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/converter/internal/explain"
	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/converter/internal/scan"
	"github.com/kubeplain/kubeplain/render"
)

// Question is what [Explain] is asked.
type Question struct {
	// About is KIND[/[NAMESPACE/]NAME][:FIELD], spelled as a rule of [CompareOptions].Ignore.
	About string
	// ShowSecrets turns masking off.
	ShowSecrets bool
}

// Explain tells why the fields that a question names have their values, or which steps made the objects that it names.
// The paths are those that [Render] takes.
func Explain(
	ctx context.Context, paths []string, question Question, options Options,
) (*Explanations, render.Diagnostics) {
	query, problems := explain.ParseQuery(question.About)
	if problems != nil {
		return nil, problems
	}
	session, problems := open(ctx, paths, options)
	if session == nil {
		return nil, problems
	}
	defer session.Close()
	outcomes, diagnostics := session.Run(session.Load)
	diagnostics = session.Finalize(append(diagnostics, session.UnusedFlags(outcomes)...))
	return answer(ctx, outcomes, query, question.ShowSecrets, diagnostics)
}

// ExplainTargets is [Explain] for the sources that [RenderTargets] renders.
func ExplainTargets(ctx context.Context, question Question, options SearchOptions) (*Explanations, render.Diagnostics) {
	query, problems := explain.ParseQuery(question.About)
	if problems != nil {
		return nil, problems
	}
	jobs, problems := targetsOfOneEnvironment(options)
	if problems.HasErrors() {
		return nil, problems
	}
	scans, messages := scan.All(ctx, jobs)
	defer scan.CloseAll(scans)
	var outcomes []*load.Outcome
	for i, s := range scans {
		if s != nil {
			side := s.Side()
			outcomes = append(outcomes, side.Outcomes...)
			messages[i] = s.Session.Finalize(slices.Concat(messages[i], side.Diagnostics))
		}
	}
	diagnostics := append(project.MergeJobs(messages, jobs), scan.UnusedFlags(scans)...)
	return answer(ctx, outcomes, query, question.ShowSecrets, diagnostics)
}

func answer(
	ctx context.Context, outcomes []*load.Outcome, query explain.Query, showSecrets bool,
	diagnostics render.Diagnostics,
) (*Explanations, render.Diagnostics) {
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	run := explain.Trace(ctx, outcomes)
	defer run.Close()
	if run.Failures != nil {
		return nil, append(diagnostics, run.Failures...)
	}
	run.ShowSecrets = showSecrets
	list := run.Explain(query)
	return &Explanations{list}, append(diagnostics, run.Hints(query, list)...)
}

// Explanations are the answers to a question, one for each object or field that it matches.
type Explanations struct {
	list []explain.Explanation
}

// Found reports whether what the question names is there.
func (e *Explanations) Found() bool { return e.list[0].Status != explain.Absent }

// Write prints the explanations as [FormatText] or [FormatJSON].
func (e *Explanations) Write(w io.Writer, format Format, color bool) error {
	switch format {
	case FormatText:
		return report.Explanations(w, e.list, color)
	case FormatJSON:
		return report.ExplanationsJSON(w, e.list)
	}
	return unknownFormat(format)
}

// Explanation is about one field, or one object. Its values are masked if they are protected.
type Explanation struct {
	// Object is as in "Deployment shop/web", and Path is empty for a whole object.
	Object string
	Path   string
	// Status is present, defaulted or absent.
	Status string
	// Value has the line that wrote it.
	Value  Value
	Causes []Cause
	// Steps are in the order in which they ran.
	Steps []ExplainedStep
}

// ExplainedStep is a step's part in an object or a field.
type ExplainedStep struct {
	// Action is made, changed, removed or switched-off.
	Action string
	Name   string
	Range  render.Range
	// Causes are the conditions and loop items that let the step run, or that switched it off.
	Causes []Cause
}

// Cause is something that played a part in a value.
type Cause struct {
	// Kind is variable, condition, item, file or object.
	Kind string
	// Name is that of a variable or of an object's field, or the source text of a condition or a loop.
	Name string
	// Value has the line that sets a variable. Its JSON is nil for a map, which is never spelled out.
	Value Value
	// Overrides are the definitions that lost, highest precedence first.
	Overrides []Cause
	Causes    []Cause
}

// All yields the explanations in the order in which they are printed.
func (e *Explanations) All() iter.Seq[Explanation] {
	return func(yield func(Explanation) bool) {
		for _, one := range e.list {
			explanation := Explanation{
				Object: one.Object,
				Path:   one.Path,
				Status: string(one.Status),
				Value:  valueOf(diff.Side{Value: one.Value, Range: one.Range}),
				Causes: causesOf(one.Causes),
			}
			for _, step := range one.Steps {
				explanation.Steps = append(explanation.Steps, ExplainedStep{
					Action: string(step.Action),
					Name:   step.Name,
					Range:  step.Range,
					Causes: causesOf(step.Causes),
				})
			}
			if !yield(explanation) {
				return
			}
		}
	}
}

func causesOf(causes []*explain.Cause) (converted []Cause) {
	for _, cause := range causes {
		converted = append(converted, Cause{
			Kind:      string(cause.Kind),
			Name:      cause.Name,
			Value:     valueOf(diff.Side{Value: cause.Value, Range: cause.Range}),
			Overrides: causesOf(cause.Overrides),
			Causes:    causesOf(cause.Causes),
		})
	}
	return converted
}
