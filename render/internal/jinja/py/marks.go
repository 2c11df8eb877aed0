package py

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/secret"
)

// Marked is a value that is protected, or stands for a missing one. It is never changed once it is made.
// A list or dictionary is not wrapped: its items are, and a dictionary has [Dict.KeyMarks].
//
// Operators, filters and methods do not meet one, because [Runtime.Derive] calls them.
type Marked struct {
	Value Value
	// Marks has those of all parts.
	Marks rendered.Marks
	// Spans, unless nil, are the only marked parts of a text. They are in order and do not overlap.
	Spans []rendered.Span
}

// TypeName implements [Object].
func (m *Marked) TypeName() string { return TypeName(m.Value) }

// Repr implements [Object], for a value that an object such as a namespace holds.
func (m *Marked) Repr(r *Runtime) string { return r.Repr(r.Reveal(m)) }

// Reveal returns a value without its marks, which go to the result that is being derived.
func (r *Runtime) Reveal(v Value) Value {
	marked, ok := v.(*Marked)
	if !ok {
		return v
	}
	r.revealed |= marked.Marks
	return marked.Value
}

// HasMarks reports whether any value has been marked so far. Until then, nothing needs tracking.
func (r *Runtime) HasMarks() bool { return r.hasMarks }

// Plain returns a value without its own marks. Those of its items stay.
func Plain(v Value) Value {
	if marked, ok := v.(*Marked); ok {
		return marked.Value
	}
	return v
}

// MarksOf returns a value's own marks, and not those of its items.
func MarksOf(v Value) rendered.Marks {
	if marked, ok := v.(*Marked); ok {
		return marked.Marks
	}
	return 0
}

// ChoiceMarks returns the marks for whatever the truth of a condition chooses. That a text is empty does not reveal
// it, but the truth of a boolean or a number does.
func ChoiceMarks(condition Value) rendered.Marks {
	marked, ok := condition.(*Marked)
	if !ok || Is[string](marked.Value) {
		return 0
	}
	return marked.Marks
}

// Mark returns the value with the marks on all of it. A list or dictionary is copied.
func (r *Runtime) Mark(v Value, marks rendered.Marks) Value {
	if marks == 0 {
		return v
	}
	return r.mark(r.Lazily(v, func(item Value) Value { return item }), marks, r.Mark)
}

// MarkInPlace is [Runtime.Mark] for a list or dictionary that a template may still change under another name.
func (r *Runtime) MarkInPlace(v Value, marks rendered.Marks) Value {
	if marks == 0 {
		return v
	}
	return r.mark(v, marks, r.MarkInPlace)
}

func (r *Runtime) mark(v Value, marks rendered.Marks, markItem func(Value, rendered.Marks) Value) Value {
	r.hasMarks = true
	var slots []Value
	switch v := v.(type) {
	case *Marked:
		return &Marked{Value: v.Value, Marks: v.Marks | marks}
	case *List:
		v.pending = true
		slots = v.items
	case *Dict:
		v.KeyMarks |= marks
		slots = v.slots()
	case nil, bool, int, float64, string, Bytes, *Range, Time, duration:
		return &Marked{Value: v, Marks: marks}
	default:
		if IsInteger(v) {
			return &Marked{Value: v, Marks: marks}
		}
		return v // a marker, omit or a function holds no data
	}
	for i, item := range slots {
		r.budget.Step()
		slots[i] = Deferred(func() Value { return markItem(force(&item), marks) })
	}
	return v
}

// MarkText returns a text with marks on some of its parts.
func (r *Runtime) MarkText(text string, spans []rendered.Span) Value {
	if len(spans) == 0 {
		return text
	}
	r.hasMarks = true
	marked := &Marked{Value: text}
	byStart := func(a, b rendered.Span) int { return a.Start - b.Start }
	for _, span := range slices.SortedFunc(slices.Values(spans), byStart) {
		span.End = min(span.End, len(text))
		span.Start = min(span.Start, span.End)
		marked.Marks |= span.Marks
		marked.Spans = AddSpan(marked.Spans, span)
	}
	return marked
}

// AddSpan appends a span that starts no earlier than the others, and joins it to the last if they overlap.
func AddSpan(spans []rendered.Span, span rendered.Span) []rendered.Span {
	if len(spans) == 0 {
		return append(spans, span)
	}
	last := &spans[len(spans)-1]
	if span.Start > last.End || span.Start == last.End && span.Marks != last.Marks {
		return append(spans, span)
	}
	last.End = max(last.End, span.End)
	last.Marks |= span.Marks
	return spans
}

// SpansOf returns the marked parts of a value that is printed as a text of this length.
func SpansOf(v Value, length int) []rendered.Span {
	marked, ok := v.(*Marked)
	switch {
	case !ok:
		return nil
	case marked.Spans != nil:
		return marked.Spans
	}
	return []rendered.Span{{End: length, Marks: marked.Marks}}
}

// Unmarked returns the value without marks at any depth. It is a copy, unless nothing was ever marked.
func (r *Runtime) Unmarked(v Value) Value {
	if !r.hasMarks {
		return v
	}
	return r.Transform(v, func(item Value) (Value, bool) { return withoutOwnMarks(item), true })
}

func withoutOwnMarks(v Value) Value {
	dict, ok := v.(*Dict)
	if !ok || dict.KeyMarks == 0 {
		return Plain(v)
	}
	dict = dict.Clone()
	dict.KeyMarks = 0
	return dict
}

// MarksIn returns all the marks of a value, at any depth.
func (r *Runtime) MarksIn(v Value) rendered.Marks {
	var marks rendered.Marks
	r.Transform(v, func(item Value) (Value, bool) {
		marks |= MarksOf(item)
		if dict, ok := item.(*Dict); ok {
			marks |= dict.KeyMarks
		}
		return item, true
	})
	return marks
}

// MarkedText is [Runtime.Text] for a value that may have marks. The result is a string or a [Marked] one.
func (r *Runtime) MarkedText(v Value) Value {
	if Is[string](Plain(v)) {
		return v
	}
	return r.Derive([]Value{v}, func(plain []Value) Value { return r.Text(plain[0]) })
}

// markedKeys returns the keys of a dictionary as values. The caller must not change the slice.
func (r *Runtime) markedKeys(d *Dict) []Value {
	if d.KeyMarks == 0 {
		return d.keys
	}
	return r.generate(d.Len(), func(i int) Value { return r.Mark(d.keys[i], d.KeyMarks) })
}

// Masked returns a value as a message may quote it.
func Masked(v Value) Value {
	if MarksOf(v).Has(rendered.Protected) {
		return secret.Masked
	}
	return Plain(v)
}
