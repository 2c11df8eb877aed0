package value

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/rendered"
)

// markedText is the mark of a string of which only some bytes are protected or placeholders. cty passes it on like
// any mark. On any value but its own text it covers the whole, so an operation that knows nothing of it is safe.
type markedText struct {
	text  string
	spans []rendered.Span
	// marks are those of all spans.
	marks rendered.Marks
}

// nodeLabels pairs each mark of a node with that of a whole value.
var nodeLabels = [...]struct {
	mark  rendered.Marks
	label label
}{
	{rendered.Protected, Protected},
	{rendered.Placeholder, Placeholder},
}

// MarksOf returns the marks that a node gets for a value with these marks of cty.
func MarksOf(sets ...cty.ValueMarks) (marks rendered.Marks) {
	for _, set := range sets {
		for mark := range set {
			marks |= nodeMarks(mark)
		}
	}
	return marks
}

func nodeMarks(mark any) rendered.Marks {
	if partly, ok := mark.(*markedText); ok {
		return partly.marks
	}
	if _, hasKeys := mark.(*markedKeys); hasKeys {
		return rendered.Protected
	}
	for _, pair := range nodeLabels {
		if mark == pair.label {
			return pair.mark
		}
	}
	return 0
}

// WithNodeMarks marks a value as a whole.
func WithNodeMarks(v cty.Value, marks rendered.Marks) cty.Value {
	for _, pair := range nodeLabels {
		if marks.Has(pair.mark) {
			v = v.Mark(pair.label)
		}
	}
	return v
}

// withoutNodeMarks takes off the marks that [MarksOf] reads, and keeps the others.
func withoutNodeMarks(v cty.Value) cty.Value {
	bare, marks := v.Unmark()
	maps.DeleteFunc(marks, func(mark any, _ struct{}) bool { return nodeMarks(mark) != 0 })
	return bare.WithMarks(marks)
}

// Widen makes the marks of some bytes into marks of the whole value, which keeps them from piling up.
func Widen(v cty.Value) cty.Value {
	if !v.IsMarked() {
		return v
	}
	return WithNodeMarks(withoutNodeMarks(v), MarksOf(v.Marks()))
}

// MarkParts moves the marks that [MarksOf] reads from a known map to its values.
func MarkParts(v cty.Value) cty.Value {
	marks := MarksOf(v.Marks())
	if marks == 0 {
		return v
	}
	bare, others := withoutNodeMarks(v).Unmark()
	fields := bare.AsValueMap()
	for name, field := range fields {
		fields[name] = WithNodeMarks(field, marks)
	}
	return cty.ObjectVal(fields).WithMarks(others)
}

// Spans returns the marked parts of the text of a known string, number or boolean.
func Spans(v cty.Value) (spans []rendered.Span) {
	if !v.IsMarked() {
		return nil
	}
	bare, marks := v.Unmark()
	text, _ := Text(bare)
	var whole rendered.Marks
	for mark := range marks {
		if partly, ok := mark.(*markedText); ok && partly.text == text {
			spans = append(spans, partly.spans...)
		} else {
			whole |= nodeMarks(mark)
		}
	}
	if whole != 0 {
		spans = append(spans, rendered.Span{End: len(text), Marks: whole})
	}
	return spans
}

// WithSpans says exactly which bytes of a string are marked. The spans are those of text, from which it was made.
func WithSpans(v cty.Value, text string, spans []rendered.Span) cty.Value {
	if v.IsMarked() {
		v = withoutNodeMarks(v)
	}
	if len(spans) == 0 {
		return v
	}
	partly := &markedText{text: text, spans: spans}
	for _, span := range spans {
		partly.marks |= span.Marks
	}
	return v.Mark(partly)
}

// Document returns a known string with the sources of its lines and its marked parts.
func (c *Context) Document(v cty.Value) *rendered.Document {
	bare, _ := v.Unmark()
	document := &rendered.Document{Text: bare.AsString(), Spans: Spans(v)}
	document.Lines, _ = c.Lines(document.Text)
	return document
}
