package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// Diagnostics prints messages as a compiler does.
func Diagnostics(w io.Writer, diagnostics render.Diagnostics, color bool) error {
	t := newTerminal(w, color)
	for _, d := range diagnostics {
		t.diagnostic(d)
	}
	return t.Flush()
}

func severityTone(severity render.Severity) tone {
	switch severity {
	case render.Error:
		return bold + ";" + red
	case render.Warning:
		return bold + ";" + yellow
	}
	return bold + ";" + cyan
}

func (t terminal) diagnostic(d render.Diagnostic) {
	if d.Range.File != "" {
		t.put(bold, d.Range.String()+": ")
	}
	t.put(severityTone(d.Severity), string(d.Severity)+": ")
	first, more, _ := strings.Cut(d.Message, "\n")
	t.put(plain, first)
	t.line(faint, " ["+d.Code+"]")
	t.continued(more)
	if d.Source != "" {
		t.source(d)
	}
	if len(d.Rendered) > 0 {
		t.line(plain, "  the rendered text:")
	}
	for _, line := range d.Rendered {
		mark := " "
		if line.Culprit {
			mark = ">"
		}
		t.put(faint, fmt.Sprintf("  %s %4d | ", mark, line.Number))
		t.line(plain, line.Text)
	}
	for _, note := range d.Notes {
		t.line(plain, "  note: "+noteText(note))
	}
	if d.Hint != "" {
		first, more, _ = strings.Cut(d.Hint, "\n")
		t.put(cyan, "  hint: ")
		t.line(plain, first)
		t.continued(more)
	}
}

func (t terminal) continued(lines string) {
	for line := range strings.Lines(lines) {
		t.line(plain, "    "+strings.TrimSuffix(line, "\n"))
	}
}

func noteText(note render.Note) string {
	if note.Range.File == "" {
		return note.Message
	}
	return note.Range.String() + ": " + note.Message
}

func (t terminal) source(d render.Diagnostic) {
	number := fmt.Sprintf("%4s", strconv.Itoa(d.Range.Line))
	t.put(faint, "  "+number+" | ")
	t.line(plain, d.Source)
	characters := []rune(d.Source)
	start := d.Range.Column - 1
	end := min(d.Range.EndColumn-1, len(characters))
	if start < 0 { // only the line is known
		end = len(characters)
		start = end - len([]rune(strings.TrimLeft(d.Source, " \t")))
	}
	// A mask before the column has moved the text under it.
	if start > len(characters) ||
		strings.Contains(string(characters[:min(start+len(secret.Masked), len(characters))]), secret.Masked) {
		return
	}
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, visible(string(characters[:start])))
	t.put(faint, "  "+strings.Repeat(" ", len(number))+" | ")
	t.line(severityTone(d.Severity), indent+strings.Repeat("^", max(end-start, 1)))
}

// whole returns a message with its notes and hint, for formats that have one field for them all.
func whole(d render.Diagnostic) string {
	text := d.Message
	for _, note := range d.Notes {
		text += "\n" + noteText(note)
	}
	if d.Hint != "" {
		text += "\nHint: " + d.Hint
	}
	return text
}
