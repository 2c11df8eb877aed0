package jinja

import (
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// output collects what a template, macro or block prints.
type output struct {
	text  strings.Builder
	spans []rendered.Span
	// pieces counts the texts and values, other than None, that were printed.
	pieces int
	// held is the first piece, which stays a value until a second one comes.
	held heldValue
	// bare says that this is an expression, whose value is wanted in any dialect.
	bare bool
	// printsNone prints None as a word, and not as nothing.
	printsNone bool
	// keepsPartial says that the text would be read back as data, so a lone list or dictionary with unknown items can
	// stay a value, and its known items known.
	keepsPartial bool

	mapped bool
	lines  rendered.LineMap
	breaks int
	// lineHasSource says that the last line has more than spaces, and so has its source.
	lineHasSource bool
	// traced has the pieces of a traced run.
	traced []trace.Piece
}

type heldValue struct {
	value    Value
	template *syntax.Template
	print    *syntax.Print
}

// capturedText remembers the last mapped text that was finished, so that its lines keep their sources when an
// expression prints it, indented or not.
type capturedText struct {
	serial int
	breaks int
	lines  rendered.LineMap
}

func (s *State) write(text string) {
	s.Budget().Step()
	out := &s.out.text
	if needed := out.Len() + len(text); needed > out.Cap() {
		s.Budget().Reserve(needed)
		out.Grow(max(len(text), 32)) // doubles, where appending would add a quarter
	}
	if s.chosenBy != 0 {
		span := rendered.Span{Start: out.Len(), End: out.Len() + len(text), Marks: s.chosenBy}
		s.out.spans = append(s.out.spans, span)
	}
	if len(text) == 1 {
		out.WriteByte(text[0])
	} else {
		out.WriteString(text)
	}
}

func (s *State) printText(text *syntax.Text) {
	s.flush()
	out := s.out
	out.pieces++
	s.write(text.Text)
	if s.tracer != nil {
		s.tracePiece(nil)
	}
	if !out.mapped {
		return
	}
	first := 0
	if out.lineHasSource {
		first = 1
	}
	if text.Breaks >= first {
		if s.template.Folded {
			out.lines.Point(out.breaks+1+first, s.template.At.File, text.Line)
		} else {
			out.lines.Copy(out.breaks+1+first, s.template.At.File, text.Line+first)
		}
		out.breaks += text.Breaks
		out.lineHasSource = !text.Blank
	}
}

func (s *State) printExpression(print *syntax.Print) {
	serial := s.captured.serial
	v := s.eval(print.Value)
	// Most values are texts that leave the map of lines as it is.
	if text, ok := v.(string); ok && s.out.held.value == nil &&
		(!s.out.mapped || s.out.lineHasSource && strings.IndexByte(text, '\n') < 0) {
		s.out.pieces++
		s.at = print.Span
		s.write(text)
		return
	}
	s.print(v, print, serial)
}

// print adds a value to the output. The serial is that of the captured text before the value was computed.
func (s *State) print(v Value, print *syntax.Print, serial int) {
	out := s.out
	if py.Plain(v) == nil && !out.printsNone {
		return
	}
	if py.Plain(v) == nil {
		v = s.MarkedText(v)
	}
	out.pieces++
	if out.pieces == 1 && (s.Dialect.Native || out.bare || py.Is[*py.Marker](v) || s.staysPartial(v)) &&
		!py.Is[string](py.Plain(v)) {
		out.held = heldValue{s.Mark(s.detached(v), s.chosenBy), s.template, print}
		return
	}
	s.flush()
	s.at = print.Span
	s.printValue(v, print.Line, s.captured.serial != serial)
}

func (s *State) staysPartial(v Value) bool {
	if !s.out.keepsPartial || !py.Is[*py.List](v) && !py.Is[*py.Dict](v) {
		return false
	}
	marker := s.Markers(v)
	return marker != nil && marker.Kind == py.Unknown
}

// flush turns the held value into text.
func (s *State) flush() {
	if s.out.held.value != nil {
		s.printHeld()
	}
}

func (s *State) printHeld() {
	held := s.out.held
	template := s.template
	s.out.held = heldValue{}
	s.template = held.template
	s.at = held.print.Span
	s.printValue(held.value, held.print.Line, false)
	s.traceHeld()
	s.template = template
}

func (s *State) printValue(v Value, line int, fresh bool) {
	out := s.out
	if n, ok := v.(int); ok && (out.lineHasSource || !out.mapped) {
		var digits [20]byte
		s.write(string(strconv.AppendInt(digits[:0], int64(n), 10)))
		return
	}
	printed := s.printed(v)
	text := py.Plain(printed).(string)
	for _, span := range py.SpansOf(printed, len(text)) {
		span.Start += out.text.Len()
		span.End += out.text.Len()
		out.spans = append(out.spans, span)
	}
	s.write(text)
	if !out.mapped || text == "" || out.lineHasSource && strings.IndexByte(text, '\n') < 0 {
		return
	}
	breaks := strings.Count(text, "\n")
	first := 1
	if out.lineHasSource {
		first = 2
	}
	if extra := s.captured.breaks - breaks; fresh && breaks > 0 && -1 <= extra && extra <= 1 {
		out.lines.Embed(out.breaks+1, s.captured.lines)
	} else if breaks+1 >= first {
		out.lines.Point(out.breaks+first, s.template.At.File, line)
	}
	out.breaks += breaks
	out.lineHasSource = text[len(text)-1] != '\n'
}

// printed returns the text of a value, which may be marked.
func (s *State) printed(v Value) Value {
	switch v := v.(type) {
	case string:
		return v
	case *py.Marked:
		if py.Is[string](v.Value) {
			return v
		}
		return s.Mark(s.printed(v.Value), v.Marks)
	case *function:
		return s.printed(v.asVariable())
	case *module:
		if v.printed != nil {
			return s.printed(v.printed)
		}
	case *py.Marker:
		s.recordPrinted(v, render.ShapeText)
		return s.MarkedText(s.FillPlaceholders(v))
	case *py.List, *py.Dict, py.Object:
		if marker := s.Markers(v); marker != nil {
			s.recordPrinted(marker, render.ShapeAny)
			return s.MarkedText(s.FillPlaceholders(v))
		}
		if s.Dialect.Printable != nil {
			return s.MarkedText(s.Dialect.Printable(s.Runtime, v))
		}
		return s.MarkedText(v)
	case *py.Range:
		if !s.Dialect.Native {
			return s.Text(py.NewList(s.Items(v)...))
		}
	}
	return s.Text(v)
}

// finish returns what was printed.
func (s *State) finish() Value {
	out := s.out
	if v := out.held.value; v != nil && !py.Is[*function](v) {
		if s.log.entries > 0 { // the result will be the log, which must have this value's markers too
			if marker := s.Markers(v); marker != nil {
				s.recordPrinted(marker, render.ShapeText)
			}
		}
		return v
	}
	if out.pieces == 0 && (s.Dialect.Native || out.bare) {
		return nil
	}
	s.flush()
	s.CheckSize(out.text.Len())
	if out.mapped {
		s.captured = capturedText{s.captured.serial + 1, out.breaks, out.lines}
	}
	return s.MarkText(out.text.String(), out.spans)
}
