package converter

import (
	"context"
	"io"
	"iter"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/check"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/render"
)

// CheckOptions are the settings of [Check].
type CheckOptions struct {
	SearchOptions
	CompareOptions
	TreeOptions
	// Against is the folder of committed output. Where it is empty, a configuration's targets name theirs.
	Against string
	// Update first rewrites the committed output. A person's edits stay, short of Force.
	Update bool
	// Disable names the rules that are switched off.
	Disable []string
	// FailOnPartial fails the check if a step is not rendered, or an object is withheld with no [SecretPolicy].
	FailOnPartial bool
}

// Check renders sources, finds what the API server would refuse, and compares the objects with committed output.
//
// Paths are read as by [Render]. With no path, with committed output, with a filter or with a folder that has a
// [ConfigName], sources are found as by [Convert]. It goes on past a source that fails, so there may be errors
// beside a result.
func Check(ctx context.Context, paths []string, options CheckOptions) (*Findings, render.Diagnostics) {
	settings := project.Settings{
		CompareOptions: options.CompareOptions,
		TreeOptions:    options.TreeOptions,
		Out:            options.Against,
		Disable:        options.Disable,
	}
	findings, diagnostics := check.Run(ctx, check.Request{
		Request: project.Request{
			SearchOptions: options.SearchOptions,
			Settings:      settings,
			Paths:         paths,
			SearchModules: true,
		},
		Update:        options.Update,
		FailOnPartial: options.FailOnPartial,
	})
	return &Findings{findings}, diagnostics
}

// Findings is what [Check] found.
type Findings struct {
	report report.Findings
}

// Passed reports whether some object was checked, every source renders, the server would take every object, and
// nothing has drifted.
func (f *Findings) Passed() bool { return f.report.Passed() }

// All yields the errors that kept a source from being checked, the findings of the rules, and the drift.
func (f *Findings) All() iter.Seq[render.Diagnostic] { return slices.Values(f.report.All()) }

// Write prints the findings as [FormatText], [FormatJSON], [FormatSARIF], [FormatGitHub], [FormatGitLab],
// [FormatJUnit] or [FormatMarkdown]. All but the first also have the errors that kept a source from being checked.
func (f *Findings) Write(w io.Writer, format Format, color bool) error {
	switch format {
	case FormatText:
		return f.report.Text(w, color)
	case FormatJSON:
		return f.report.JSON(w)
	case FormatSARIF:
		return f.report.SARIF(w)
	case FormatGitHub:
		return f.report.GitHub(w)
	case FormatGitLab:
		return f.report.GitLab(w)
	case FormatJUnit:
		return f.report.JUnit(w)
	case FormatMarkdown:
		return f.report.Markdown(w)
	}
	return unknownFormat(format)
}
