package converter

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// WriteDiagnostics prints messages as a compiler does: position, cause, the source line and the way out.
func WriteDiagnostics(w io.Writer, diagnostics render.Diagnostics, color bool) error {
	return report.Diagnostics(w, diagnostics, color)
}

// finish makes messages fit to leave the package: in order, with their source lines, and with no secret.
func (s *session) finish(diagnostics render.Diagnostics) render.Diagnostics {
	return s.quote(slices.Concat(s.warnings, diagnostics))
}

func (s *session) quote(diagnostics render.Diagnostics) render.Diagnostics {
	diagnostics = diagnostics.Sorted()
	// A message with no place sums up those that have one.
	placeless := func(d render.Diagnostic) int {
		if d.Range.File == "" {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(diagnostics, func(a, b render.Diagnostic) int { return cmp.Compare(placeless(a), placeless(b)) })
	var file string
	var source *secret.Excerpt
	for i := range diagnostics {
		d := &diagnostics[i]
		if d.Range.Line > 0 && d.Source == "" {
			if d.Range.File != file {
				file, source = d.Range.File, secret.NewExcerpt(s.sourceText(d.Range.File))
			}
			d.Source = source.Line(d.Range.Line)
		}
		s.mask(d)
	}
	return diagnostics
}

// sourceText returns a file's text for quoting, or "" if it cannot be had.
func (s *session) sourceText(name string) string {
	var text string
	if kept, found := s.quotable.Load(name); found {
		text = kept.(string)
	} else {
		text, _ = s.files.ReadText(name)
	}
	if strings.HasPrefix(text, "$ANSIBLE_VAULT;") {
		return ""
	}
	return text
}

func (s *session) mask(d *render.Diagnostic) {
	d.Message, d.Hint, d.Source = s.secrets.Mask(d.Message), s.secrets.Mask(d.Hint), s.secrets.Mask(d.Source)
	d.Notes, d.Rendered = slices.Clone(d.Notes), slices.Clone(d.Rendered)
	for i := range d.Notes {
		d.Notes[i].Message = s.secrets.Mask(d.Notes[i].Message)
	}
	for i := range d.Rendered {
		d.Rendered[i].Text = s.secrets.Mask(d.Rendered[i].Text)
	}
}

// gist is the same for two messages that say the same of the same place.
type gist struct {
	at            render.Range
	message, hint string
}

func gistOf(d render.Diagnostic) gist { return gist{d.Range, d.Message, d.Hint} }

// merge joins the messages of several runs, which may have read the same source, and keeps one of each.
func merge(runs ...render.Diagnostics) (list render.Diagnostics) {
	seen := map[gist]bool{}
	for _, d := range slices.Concat(runs...) {
		if !seen[gistOf(d)] {
			list, seen[gistOf(d)] = append(list, d), true
		}
	}
	return list
}

// mergeJobs merges the messages of each job. Where there are several jobs, a note names those that a message is about.
func mergeJobs(runs []render.Diagnostics, jobs []*job) render.Diagnostics {
	list := merge(runs...)
	if len(jobs) < 2 {
		return list
	}
	names := map[gist][]string{}
	for i, run := range runs {
		for _, d := range run {
			names[gistOf(d)] = append(names[gistOf(d)], jobs[i].name)
		}
	}
	for i, d := range list {
		about, label := slices.Compact(names[gistOf(d)]), "for the target "
		if len(about) > 1 {
			label = "for the targets "
		}
		list[i].Notes = append(slices.Clip(d.Notes), render.Note{Message: label + strings.Join(about, ", ")})
	}
	return list
}
