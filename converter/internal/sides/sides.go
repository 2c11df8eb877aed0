// Package sides loads the two sides of a comparison, each with its own values and revision, and compares them.
package sides

import (
	"context"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/parallel"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// Side is a job as one side of a comparison.
type Side struct {
	Job *project.Job
	// Ref, unless empty, is the git revision to read its sources from.
	Ref string
	// Label is what reports call it.
	Label string
}

// Compare compares two sides. The result is nil if one has an error.
func Compare(ctx context.Context, left, right Side, settings project.CompareOptions) (*report.Comparison, render.Diagnostics) {
	options, problems := diff.NewOptions(settings)
	if problems != nil {
		return nil, problems
	}
	right.Job.Streams = left.Job.Streams
	both := [2]Side{left, right}
	var loaded [2]load.Side
	parallel.Each(len(both), func(i int) bool {
		loaded[i] = load.OneSide(ctx, both[i].Job, both[i].Ref)
		return true
	})
	if loaded[0].Absent && loaded[1].Absent {
		return nil, project.Usage("neither %s nor %s exists", left.Label, right.Label)
	}
	diagnostics := project.Merge(loaded[0].Diagnostics, loaded[1].Diagnostics)
	if !diagnostics.HasErrors() {
		diagnostics = append(diagnostics, unusedFlags(left.Job, loaded)...)
	}
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}

	options.CRDs = slices.Concat(loaded[0].CRDs, loaded[1].CRDs)
	options.Secrets = &secret.Set{}
	var states [2]diff.State
	for i, side := range loaded {
		options.Secrets.Merge(side.Secrets)
		states[i] = diff.State{EndState: load.Join(side.Outcomes), HasSteps: side.HasSteps()}
	}
	result := diff.CompareStates(states[0], states[1], options)
	if len(states[0].Objects)+len(states[1].Objects) == 0 {
		nothing := load.NoObjects([]string{left.Label, right.Label})
		if result.LeftOut > 0 && len(result.Steps)+len(result.Unchanged) == 0 {
			nothing.Severity = render.Error
			nothing.Hint = "--skip and --only leave out every step, so nothing would be compared"
			return nil, append(diagnostics, nothing)
		}
		diagnostics = append(diagnostics, nothing)
	}
	comparison := &report.Comparison{Result: result, Left: left.Label, Right: right.Label}
	if comparison.Left == comparison.Right {
		comparison.Left += " (left)"
		comparison.Right += " (right)"
	}
	return comparison, append(diagnostics, stepMessages(states, result)...)
}

// stepMessages counts the steps that are not rendered. If one side alone has them, as in the proof of a migration, it
// also says how to leave them out.
func stepMessages(states [2]diff.State, result diff.Result) render.Diagnostics {
	if len(states[0].NotRendered) == 0 || len(states[1].NotRendered) == 0 {
		return load.ListNotRendered(slices.Concat(states[0].NotRendered, states[1].NotRendered))
	}
	return load.CountNotRendered(render.Notice, result.Unchanged)
}

// unusedFlags names the variables and patterns that nothing uses. A variable that one side alone is given was meant
// to make a difference, so it is an error.
func unusedFlags(job *project.Job, loaded [2]load.Side) render.Diagnostics {
	var diagnostics render.Diagnostics
	var shared []render.Var
	for i, side := range loaded {
		var own []render.Var
		for _, variable := range side.Supplied {
			if slices.Contains(loaded[1-i].Supplied, variable) || loaded[1-i].Absent {
				shared = append(shared, variable)
			} else {
				own = append(own, variable)
			}
		}
		read := load.Variables{}
		read.Add(side.Outcomes...)
		// A value may switch off the very part that reads another, so it is enough that the other side reads the name.
		read.Add(sameSources(side, loaded[1-i])...)
		diagnostics = append(diagnostics, read.Unread(render.Error, own)...)
	}
	outcomes := slices.Concat(loaded[0].Outcomes, loaded[1].Outcomes)
	read := load.Variables{}
	read.Add(outcomes...)
	selection := cluster.Selection{Skip: job.Skip, Only: job.Only}
	return project.Merge(diagnostics, read.Unread(render.Warning, shared), load.UnmatchedPatterns(selection, outcomes),
		load.UnusedResource(job, outcomes))
}

// sameSources returns the other side's outcomes of the inputs that a side has too.
func sameSources(side, other load.Side) []*load.Outcome {
	return slices.DeleteFunc(slices.Clone(other.Outcomes), func(outcome *load.Outcome) bool {
		return !slices.ContainsFunc(side.Outcomes, func(own *load.Outcome) bool { return own.Input.Path == outcome.Input.Path })
	})
}
