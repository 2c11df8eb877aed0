package syntax

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kubeplain/kubeplain/render"
)

// Source is the text of a template and the place where it stands.
type Source struct {
	Text string
	// At is where the text starts. A text with no column is a whole file, or the rest of one.
	At render.Range
	// Folded says that the lines of the text are not the file's lines, as in a quoted YAML value.
	Folded bool
	// Protected says that the text was vault data, so that all that it prints is protected.
	Protected bool
}

// Span is a part of a source, in bytes.
type Span struct {
	Start int32
	End   int32
}

// Where returns the span itself, and makes each node an [Expr] or a [Statement].
func (s Span) Where() Span { return s }

// Template is a parsed source.
type Template struct {
	Source
	Body   []Statement
	Blocks []*Block
	// Newline is the sequence that ends lines in the output.
	Newline string
	// breaks are the offsets of the line breaks.
	breaks []int32
	// Names has each name that the template reads or sets.
	Names map[string]bool
}

// Line returns the line of the file on which an offset lies.
func (t *Template) Line(offset int32) int {
	if t.Folded {
		return t.At.Line
	}
	before, _ := slices.BinarySearch(t.breaks, offset)
	return t.At.Line + before
}

// maxColumn keeps the positions in one endless line from costing quadratic time.
const maxColumn = 2000

// Range returns the place of a span in the file.
func (t *Template) Range(span Span) render.Range {
	at := render.Range{File: t.At.File, Line: t.Line(span.Start)}
	if t.At.Column > 0 {
		return at
	}
	from := max(0, span.Start-maxColumn)
	if start := strings.LastIndexByte(t.Text[from:span.Start], '\n'); start >= 0 || from == 0 {
		text, _, _ := strings.Cut(t.Text[span.Start:min(span.End, span.Start+maxColumn)], "\n")
		at.Column = 1 + utf8.RuneCountInString(t.Text[int(from)+start+1:span.Start])
		at.EndColumn = at.Column + utf8.RuneCountInString(text)
	}
	return at
}
