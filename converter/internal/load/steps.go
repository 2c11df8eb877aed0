package load

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/phrase"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/render"
)

const (
	codeUnmatchedPattern = "unmatched-pattern"
	codeDeletes          = "deletes"
	// maxNamedSteps is the most steps that a message names one by one.
	maxNamedSteps = 12
)

// CountByType words how many steps there are of each type: "3 helm_release, 1 module".
func CountByType(steps []cluster.Step) string {
	counts := map[string]int{}
	for _, step := range steps {
		counts[step.Type]++
	}
	types := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(types, func(a, b string) int { return counts[b] - counts[a] })
	for i, name := range types {
		types[i] = fmt.Sprintf("%d %s", counts[name], name)
	}
	return strings.Join(types, ", ")
}

// CountNotRendered returns the one message that counts the steps that are not rendered, if there are any.
func CountNotRendered(severity render.Severity, steps []cluster.Step) render.Diagnostics {
	if len(steps) == 0 {
		return nil
	}
	return render.Diagnostics{{
		Severity: severity,
		Code:     render.CodeNotRendered,
		Message:  phrase.Count(len(steps), "step") + " not rendered: " + CountByType(steps),
	}}
}

// ListNotRendered is [CountNotRendered] as a warning that also names the first steps, and says how to leave them out.
func ListNotRendered(steps []cluster.Step) render.Diagnostics {
	diagnostics := CountNotRendered(render.Warning, steps)
	if diagnostics == nil {
		return nil
	}
	summary := &diagnostics[0]
	summary.Hint = "to leave them out knowingly, pass " + SkipFlags(steps)
	blocks := distinctBlocks(steps)
	advised := map[string]bool{}
	for _, step := range blocks[:min(len(blocks), maxNamedSteps)] {
		described := DescribeNotRendered(step)
		if described.Hint != "" && !advised[described.Hint] {
			advised[described.Hint] = true
			described.Message += "; " + described.Hint
		}
		summary.Notes = append(summary.Notes, render.Note{Message: described.Message, Range: step.At})
	}
	if more := len(blocks) - maxNamedSteps; more > 0 {
		note := fmt.Sprintf("and %d more, which `kubeplain convert --dry-run --format json` lists", more)
		summary.Notes = append(summary.Notes, render.Note{Message: note})
	}
	return diagnostics
}

// DescribeNotRendered returns the notice about one step that is not rendered.
func DescribeNotRendered(step cluster.Step) render.Diagnostic {
	action, _ := step.Action.(cluster.NotRendered)
	return render.Diagnostic{
		Severity: render.Notice,
		Code:     render.CodeNotRendered,
		Range:    step.At,
		Message:  step.Name + " is not rendered: " + action.Reason,
		Hint:     action.Hint,
	}
}

// distinctBlocks keeps the first instance of each resource, and the first run of each task.
func distinctBlocks(steps []cluster.Step) []cluster.Step {
	type block struct {
		name string
		at   render.Range
	}
	seen := map[block]bool{}
	return slices.DeleteFunc(slices.Clone(steps), func(step cluster.Step) bool {
		key := block{cluster.WithoutIndexes(step.Name), step.At}
		repeats := seen[key]
		seen[key] = true
		return repeats
	})
}

// SkipFlags returns the flags that leave out the steps, ready to be pasted into a shell. Many resources of one type
// get one pattern.
func SkipFlags(steps []cluster.Step) string {
	blocks := distinctBlocks(steps)
	var flags []string
	seen := map[string]bool{}
	for _, step := range blocks {
		pattern := step.Name
		if isResource := strings.Contains("."+step.Name, "."+step.Type+"."); isResource {
			pattern = cluster.WithoutIndexes(step.Name)
			if len(blocks) > maxNamedSteps && step.Type != "module" && !strings.HasSuffix(step.Type, "_manifest") {
				pattern = "*" + step.Type + ".*"
			}
		}
		if !seen[pattern] {
			seen[pattern] = true
			flags = append(flags, "--skip "+phrase.ShellWord(pattern))
		}
	}
	return strings.Join(flags, " ")
}

// UnmatchedPatterns warns of each pattern of --skip or --only that matches no step, since it may be misspelt.
func UnmatchedPatterns(selection cluster.Selection, outcomes []*Outcome) render.Diagnostics {
	matchesAny := func(pattern string) bool {
		return slices.ContainsFunc(outcomes, func(outcome *Outcome) bool {
			return slices.ContainsFunc(
				outcome.Steps,
				func(step cluster.Step) bool { return cluster.Matches(pattern, step.Name) },
			)
		})
	}
	var diagnostics render.Diagnostics
	warn := func(flag, pattern string) {
		diagnostics = append(diagnostics, render.Diagnostic{
			Severity: render.Warning,
			Code:     codeUnmatchedPattern,
			Message:  flag + " " + phrase.ShellWord(pattern) + " matches no step",
			Hint: "a step's name is its Terraform address, or ROLE : NAME for a task; " +
				"* matches any run of characters",
		})
	}
	for _, pattern := range selection.Skip {
		if !matchesAny(pattern) {
			warn("--skip", pattern)
		}
	}
	if len(selection.Only) > 0 && !slices.ContainsFunc(selection.Only, matchesAny) {
		warn("--only", selection.Only[0])
	}
	return diagnostics
}

// ListDeletions names what a source deletes and did not make, which no printed object can say.
func ListDeletions(deletions []cluster.Deletion) render.Diagnostics {
	if len(deletions) == 0 {
		return nil
	}
	names := make([]string, len(deletions))
	for i, deletion := range deletions {
		names[i] = deletion.Target.String()
	}
	return render.Diagnostics{{
		Severity: render.Notice,
		Code:     codeDeletes,
		Message:  "the source also deletes " + phrase.First(maxNamedSteps, slices.Compact(names)),
	}}
}
