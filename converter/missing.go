package converter

import (
	"fmt"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/varsfile"
	"github.com/kubeplain/kubeplain/render"
)

const (
	codeUnfilled = "unfilled-value"
	// maxOtherUses keeps a value that is used everywhere from hiding the other messages.
	maxOtherUses = 8
)

// missing returns one message for each unknown value, at its first use.
func (s *session) missing(unknowns []render.Unknown) (diagnostics render.Diagnostics) {
	for _, uses := range varsfile.ByName(unknowns) {
		first := uses[0]
		d := render.Diagnostic{
			Severity: render.Error, Code: render.CodeMissing, Range: first.Range, Hint: first.Hint,
			Message: first.Name + " has no value", Notes: first.Notes,
		}
		if first.Reason != "" {
			d.Message = first.Name + " cannot be known offline: " + first.Reason
		}
		if s.options.placeholders() {
			d.Severity, d.Message = render.Warning, d.Message+"; a placeholder stands for it"
		}
		for i, use := range uses[1:] {
			if i == maxOtherUses {
				d.Notes = append(d.Notes, render.Note{Message: fmt.Sprintf("and in %d more places", len(uses)-1-i)})
				break
			}
			d.Notes = append(d.Notes[:len(d.Notes):len(d.Notes)], render.Note{Message: "also used here", Range: use.Range})
		}
		diagnostics = append(diagnostics, d)
	}
	return diagnostics
}

// howToSupply returns the closing message of a run with unknown values, which can be pasted into a variables file.
func (s *session) howToSupply(unknowns []render.Unknown) render.Diagnostics {
	entries := varsfile.Entries(unknowns)
	if entries == "" || s.options.placeholders() {
		return nil
	}
	return render.Diagnostics{{
		Severity: render.Notice, Code: render.CodeMissing,
		Message: "supply the values with --var NAME=VALUE or in a file for --var-file, or go on without them with --missing placeholder",
		Hint:    "the file needs these entries, which `kubeplain vars` writes with comments:\n" + strings.TrimSuffix(entries, "\n"),
	}}
}

// filledIn leaves out the entries of a variables file that still hold a placeholder, so that none passes for a value.
func (s *session) filledIn(file render.VarFile) render.VarFile {
	text, lines := varsfile.DropUnfilled(file.Text)
	if len(lines) > 0 {
		s.warnings = append(s.warnings, render.Diagnostic{
			Severity: render.Warning, Code: codeUnfilled, Range: render.Range{File: file.Name, Line: lines[0]},
			Message: fmt.Sprintf("entries that still hold a placeholder count as not supplied (%d in this file)", len(lines)),
			Hint:    "replace each " + render.PlaceholderPrefix + "…__ with its value",
		})
	}
	return render.VarFile{Name: file.Name, Text: text}
}
