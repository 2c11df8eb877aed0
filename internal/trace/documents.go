package trace

import (
	"sort"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// This file follows text that is cut and joined after it was printed: the words of a command line, and edited files.
// The methods that return a document accept a nil recorder, and then change nothing.

// Print records that a document is the value of an origin, so that its lines and bytes lead to that.
func (r *Recorder) Print(document rendered.Document, origin *Origin) rendered.Document {
	if r == nil {
		return document
	}
	if recorded := r.Record(document); recorded.Excerpts != nil {
		return recorded // it is the output of a template file
	}
	text := &Text{Content: document.Text, Lines: document.Lines}
	text.Pieces = []Piece{{End: len(text.Content), Origin: origin}}
	for origin != nil && origin.Kind == Same && origin.Guards == nil && len(origin.Inputs) == 1 {
		origin = origin.Inputs[0]
	}
	if origin != nil && origin.Kind == Printed && IsSameText(origin.Text.Content, text.Content) {
		text.Pieces = origin.Text.Pieces
	}
	return r.leadTo(document, text)
}

// IsSameText compares texts without their last line breaks, which Jinja drops and Ansible puts back.
func IsSameText(a, b string) bool { return strings.TrimRight(a, "\n") == strings.TrimRight(b, "\n") }

// Derive records that all of a document was computed from all of some others.
func (r *Recorder) Derive(document rendered.Document, from ...rendered.Document) rendered.Document {
	if r == nil {
		return document
	}
	origin := &Origin{}
	for _, input := range from {
		origin.Inputs = append(origin.Inputs, &Origin{Kind: Printed, Text: r.compose(input)})
	}
	pieces := []Piece{{End: len(document.Text), Origin: origin}}
	return r.leadTo(document, &Text{Content: document.Text, Lines: r.sourceLines(document), Pieces: pieces})
}

// Record makes one recorded text of a document, to which both its lines and its bytes lead.
func (r *Recorder) Record(document rendered.Document) rendered.Document {
	if r == nil {
		return document
	}
	first := document.Lines.Source(1)
	number, isRecorded := textNumber(first)
	switch {
	case isRecorded && first.Line == 1 && len(document.Excerpts) <= 1 && startsAlike(r.text(number), document):
		document.Excerpts = []rendered.Excerpt{{End: len(document.Text), Text: number}}
	case document.Excerpts != nil:
		document = r.leadTo(document, r.compose(document))
	}
	return document
}

func startsAlike(text *Text, document rendered.Document) bool {
	isFromStart := document.Excerpts == nil || document.Excerpts[0].Start+document.Excerpts[0].Offset == 0
	return isFromStart && strings.HasPrefix(text.Content, strings.TrimRight(document.Text, "\n"))
}

// File returns the origin of what was read from a file, which a task may have written.
func (r *Recorder) File(name string, document rendered.Document) *Origin {
	text := r.compose(document)
	text.File = name
	if document.Excerpts != nil {
		text.File = text.Lines.Source(1).File
	}
	return &Origin{Kind: Printed, Text: text}
}

// Value returns the place for a value that is made of some words, and that is written at another.
func (r *Recorder) Value(at render.Range, words ...rendered.Document) render.Range {
	var joined rendered.Builder
	for _, word := range words {
		joined.AddAll(word)
	}
	return r.registerValue(at, r.compose(joined.Document()))
}

// Computed returns the place for a value that has an origin and guards, and that is written at another.
func (r *Recorder) Computed(at render.Range, origin *Origin, guards *Guard) render.Range {
	return r.registerValue(at, &Text{Pieces: []Piece{{Origin: origin, Guards: guards}}})
}

func (r *Recorder) registerValue(at render.Range, text *Text) render.Range {
	text.IsValue = true
	at = r.Source(at)
	text.Lines = rendered.LineMap{}
	text.Lines.Point(1, at.File, at.Line)
	return r.Register(text).Source(1)
}

func (r *Recorder) leadTo(document rendered.Document, text *Text) rendered.Document {
	document.Lines = r.Register(text)
	number, _ := textNumber(document.Lines.Source(1))
	document.Excerpts = []rendered.Excerpt{{End: len(document.Text), Text: number}}
	return document
}

// compose returns a document as a text, with the pieces of the texts that it was cut from.
func (r *Recorder) compose(document rendered.Document) *Text {
	text := &Text{Content: document.Text, Lines: r.sourceLines(document)}
	for _, excerpt := range document.Excerpts {
		excerpt.End = min(excerpt.End, len(document.Text))
		if excerpt.Start > excerpt.End {
			continue
		}
		if text.Start(len(text.Pieces)) < excerpt.Start {
			text.Pieces = append(text.Pieces, Piece{End: excerpt.Start})
		}
		text.Pieces = r.text(excerpt.Text).appendPieces(text.Pieces, excerpt)
	}
	return text
}

// sourceLines leads from the lines of a document straight to the sources.
func (r *Recorder) sourceLines(document rendered.Document) (lines rendered.LineMap) {
	for line := range strings.Count(document.Text, "\n") + 1 {
		at := r.Source(document.Source(line + 1))
		lines.Copy(line+1, at.File, at.Line)
	}
	return lines
}

// appendPieces appends what an excerpt has of the text's pieces. An empty piece at its edge belongs to it.
func (t *Text) appendPieces(pieces []Piece, excerpt rendered.Excerpt) []Piece {
	from := excerpt.Offset
	to := from + excerpt.End - excerpt.Start
	first := sort.Search(len(t.Pieces), func(i int) bool { return t.Pieces[i].End >= from })
	for i := first; i < len(t.Pieces) && t.Start(i) <= to; i++ {
		piece := t.Pieces[i]
		start := t.Start(i)
		if start < piece.End && (piece.End == from || start == to) {
			continue
		}
		piece.Whole = t.Whole(i)
		piece.Offset += max(from-start, 0)
		piece.End = min(piece.End, to) - from + excerpt.Start
		pieces = append(pieces, piece)
	}
	return pieces
}
