package load

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/varsfile"
	"github.com/kubeplain/kubeplain/render"
)

const (
	codeUnsetEnv = "unset-env"
	// maxOtherUses keeps a value that is used everywhere from hiding the other messages.
	maxOtherUses = 8
)

// Messages returns the outcomes' messages, with those about their missing values.
func (s *Session) Messages(outcomes []*Outcome) render.Diagnostics {
	var diagnostics render.Diagnostics
	var unknowns, unset []render.Unknown
	for _, outcome := range outcomes {
		diagnostics = append(diagnostics, outcome.Diagnostics...)
		unknowns = append(unknowns, outcome.Unknowns...)
		unset = append(unset, outcome.UnsetEnv...)
	}
	return slices.Concat(diagnostics, s.missing(unknowns), s.howToSupply(unknowns), unsetEnv(unset))
}

// missing returns one message for each unknown value, at its first use.
func (s *Session) missing(unknowns []render.Unknown) render.Diagnostics {
	var diagnostics render.Diagnostics
	for _, uses := range varsfile.ByName(unknowns) {
		first := uses[0]
		d := render.Diagnostic{
			Severity: render.Error,
			Code:     render.CodeMissing,
			Range:    first.Range,
			Message:  first.Name + " has no value",
			Hint:     first.Hint,
			Notes:    slices.Clip(first.Notes),
		}
		if first.Reason != "" {
			d.Message = first.Name + " cannot be known offline: " + first.Reason
		}
		if s.Job.Placeholders() {
			d.Severity = render.Warning
			d.Message += "; a placeholder stands for it"
		}
		for i, use := range uses[1:] {
			if i == maxOtherUses {
				d.Notes = append(d.Notes, render.Note{Message: fmt.Sprintf("and in %d more places", len(uses)-1-i)})
				break
			}
			d.Notes = append(d.Notes, render.Note{Message: "also used here", Range: use.Range})
		}
		diagnostics = append(diagnostics, d)
	}
	return diagnostics
}

// howToSupply returns the closing message of a run with unknown values, which can be pasted into a variables file.
func (s *Session) howToSupply(unknowns []render.Unknown) render.Diagnostics {
	entries := varsfile.Entries(unknowns)
	if entries == "" || s.Job.Placeholders() {
		return nil
	}
	return render.Diagnostics{{
		Severity: render.Notice,
		Code:     render.CodeMissing,
		Message: "supply the values with --var NAME=VALUE or in a file for --var-file, " +
			"or go on without them with --missing placeholder",
		Hint: "the file needs these entries, which `kubeplain vars` writes with comments:\n" +
			strings.TrimSuffix(entries, "\n"),
	}}
}

func unsetEnv(uses []render.Unknown) render.Diagnostics {
	var diagnostics render.Diagnostics
	for _, same := range varsfile.ByName(uses) {
		diagnostics = append(diagnostics, render.Diagnostic{
			Severity: render.Warning,
			Code:     codeUnsetEnv,
			Range:    same[0].Range,
			Message:  "the environment variable " + same[0].Name + " is not set, and counts as empty",
			Hint:     "if a real run has it, set it and pass --env " + same[0].Name,
		})
	}
	return diagnostics
}
