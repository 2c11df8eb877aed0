package secret

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// QuoteRendered gives each message that names a line of a rendered document the text around that line.
func QuoteRendered(document *rendered.Document, diagnostics render.Diagnostics) {
	var excerpt *Excerpt
	for i := range diagnostics {
		d := &diagnostics[i]
		if len(d.Rendered) == 0 {
			continue
		}
		if excerpt == nil {
			excerpt = NewExcerpt(withoutProtected(document))
		}
		d.Rendered = excerpt.Around(d.Rendered[0].Number)
	}
}

// withoutProtected returns a document's text with each line of each protected span masked.
func withoutProtected(document *rendered.Document) string {
	spans := slices.SortedFunc(slices.Values(document.Spans), func(a, b rendered.Span) int { return a.Start - b.Start })
	var text strings.Builder
	done := 0
	for _, span := range spans {
		start := max(span.Start, done)
		end := min(span.End, len(document.Text))
		if !span.Marks.Has(rendered.Protected) || start >= end {
			continue
		}
		text.WriteString(document.Text[done:start])
		for line := range strings.Lines(document.Text[start:end]) {
			text.WriteString(line[:indentOf(line)])
			if strings.TrimSpace(line) != "" {
				text.WriteString(Masked)
			}
			if strings.HasSuffix(line, "\n") {
				text.WriteByte('\n')
			}
		}
		done = end
	}
	text.WriteString(document.Text[done:])
	return text.String()
}
