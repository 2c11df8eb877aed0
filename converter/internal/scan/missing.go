package scan

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/phrase"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/varsfile"
	"github.com/kubeplain/kubeplain/render"
)

// Names returns the distinct names of some missing values, fit for a report.
func (s *Scan) Names(unknowns []render.Unknown) []string {
	var names []string
	for _, uses := range varsfile.ByName(unknowns) {
		names = append(names, s.Session.Secrets.Mask(uses[0].Name))
	}
	return slices.Compact(names)
}

// Needs returns the values that the sources lack, and the unset environment variables that they read. A source that
// a search has found and that fails gives only a warning, since what the others need is still of use.
func (s *Scan) Needs() (unknowns, unsetEnv []render.Unknown, diagnostics render.Diagnostics) {
	for _, source := range s.Having(Converted, Partial, NeedsValues, Failed) {
		unknowns = append(unknowns, s.forCaller(source.Outcome.Unknowns)...)
		unsetEnv = append(unsetEnv, s.forCaller(source.Outcome.UnsetEnv)...)
		for _, d := range project.Errors(source.Outcome.Diagnostics) {
			if !source.Named || source.Status == NeedsValues {
				d.Severity = render.Warning
				d.Message = s.Job.DisplayPath(source.Path) + " may need more, because it stops here: " + d.Message
			}
			diagnostics = append(diagnostics, d)
		}
	}
	return unknowns, unsetEnv, diagnostics
}

func (s *Scan) forCaller(uses []render.Unknown) []render.Unknown {
	uses = slices.Clone(uses)
	for i := range uses {
		use := &uses[i]
		use.Range.File = s.Job.DisplayPath(use.Range.File)
		use.Reason = s.Session.Secrets.Mask(use.Reason)
		use.Hint = s.Session.Secrets.Mask(use.Hint)
	}
	return uses
}

// NoteSharedAddresses says at each missing address which root modules have one of that name, if several do.
func NoteSharedAddresses(unknowns []render.Unknown, scans []*Scan) {
	roots := map[string][]string{}
	for _, s := range scans {
		if s == nil {
			continue
		}
		for _, source := range s.Having(NeedsValues) {
			for _, use := range source.Outcome.Unknowns {
				isAddress := source.Kind == load.Module && strings.Contains(use.Key, ".")
				if isAddress && !slices.Contains(roots[use.Key], source.Name) {
					roots[use.Key] = append(roots[use.Key], source.Name)
				}
			}
		}
	}
	for i, use := range unknowns {
		if names := roots[use.Key]; len(names) > 1 {
			unknowns[i].Description = "Each of these has its own: " + phrase.Some(names) +
				". One entry serves them all.\nIf they differ, " + load.OwnTargetsHint + "."
		}
	}
}
