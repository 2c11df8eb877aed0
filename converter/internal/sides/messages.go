package sides

import (
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/render"
)

// stepMessages counts the steps that are not rendered. If one side alone has them, as in the proof of a migration, it
// also says how to leave them out.
func stepMessages(sides [2]load.Side, result diff.Result) render.Diagnostics {
	if len(sides[0].End.NotRendered) == 0 || len(sides[1].End.NotRendered) == 0 {
		return load.ListNotRendered(slices.Concat(sides[0].End.NotRendered, sides[1].End.NotRendered))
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
		return !slices.ContainsFunc(
			side.Outcomes,
			func(own *load.Outcome) bool { return own.Input.Path == outcome.Input.Path },
		)
	})
}
