package pyyaml

import (
	"strings"
	"unicode/utf8"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// writer keeps track of columns and indentation.
type writer struct {
	*py.Runtime
	DumpOptions
	out       []byte
	column    int
	margin    int
	flowLevel int
	// spaced says that the last character is white space, and indenting that the line has only indentation so far.
	spaced, indenting bool
	// openEnded says that the last scalar keeps its final line breaks, so the document needs an end.
	openEnded bool
}

func (w *writer) write(text string) {
	w.out = w.Grow(w.out, text)
	w.column += utf8.RuneCountInString(text)
	w.spaced = false
	w.indenting = false
	w.openEnded = false
}

func (w *writer) character(c rune) {
	w.out = utf8.AppendRune(w.out, c)
	w.column++
	w.spaced = false
	w.indenting = false
}

// lineBreak writes a character that ends a line.
func (w *writer) lineBreak(c rune) {
	if c == '\n' {
		w.out = w.Grow(w.out, w.LineBreak)
	} else {
		w.character(c)
	}
	w.column = 0
	w.indenting = true
	w.spaced = true
}

func (w *writer) indicator(text string, needsSpace bool) {
	if needsSpace && !w.spaced {
		w.write(" ")
	}
	w.write(text)
}

// lead writes an indicator that counts as indentation, such as the dash of a list.
func (w *writer) lead(text string) {
	indenting := w.indenting
	w.indicator(text, true)
	w.indenting = indenting
}

// newLine moves to the margin, on a new line unless this one has only less indentation.
func (w *writer) newLine() {
	margin := max(w.margin, 0)
	if !w.indenting || w.column > margin || w.column == margin && !w.spaced {
		w.lineBreak('\n')
	}
	w.out = w.Grow(w.out, strings.Repeat(" ", margin-w.column))
	w.column = margin
	w.spaced = true
	w.indenting = true
}

func (w *writer) wrap() {
	if w.column > w.Width {
		w.newLine()
	}
}

func (w *writer) deeper(flow bool) {
	switch {
	case w.margin >= 0:
		w.margin += w.Indent
	case flow:
		w.margin = w.Indent
	default:
		w.margin = 0
	}
}
