// Package rendered holds text that a template or an expression produced, with what the text alone cannot say: the
// source line of each of its lines, and which of its bytes are protected or stand for a missing value.
package rendered

import "github.com/kubeplain/kubeplain/render"

// Document is rendered text, usually YAML or JSON.
type Document struct {
	Text  string
	Lines LineMap
	// Spans are the marked parts of Text. They may overlap, and have no order.
	Spans []Span
	// Origin is the template, task or resource that produced the text.
	Origin render.Range
	// Excerpts are in order, and do not overlap. Only a traced run has them.
	Excerpts []Excerpt
}

// Excerpt says that the bytes from Start up to End are those of a recorded text, from Offset on.
type Excerpt struct {
	Start int
	End   int
	// Text is the number that the recorder has given it.
	Text   int
	Offset int
}

// FromFile returns the text of a file as it stands.
func FromFile(name, text string) *Document {
	document := &Document{Text: text, Origin: render.Range{File: name}}
	document.Lines.Copy(1, name, 1)
	return document
}

// Source returns where a line of the text, counted from 1, came from. It falls back on the origin.
func (d *Document) Source(line int) render.Range {
	if at := d.Lines.Source(line); at.File != "" {
		return at
	}
	return d.Origin
}

// Marks are labels that follow a value through whatever is computed from it.
type Marks uint8

// The marks.
const (
	// Protected values are never shown in a report, and written only on request.
	Protected Marks = 1 << iota
	// Placeholder values stand for a missing value, wholly or in part, so they equal nothing.
	Placeholder
)

// Has reports whether any of the other marks is set.
func (m Marks) Has(other Marks) bool { return m&other != 0 }

// Span marks the bytes from Start up to End.
type Span struct {
	Start int
	End   int
	Marks Marks
}
