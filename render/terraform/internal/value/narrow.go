package value

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/rendered"
)

// blank stands for marked text. Digits are valid wherever YAML or JSON takes a value, quoted or not.
const blank = "739104628551"

// Narrow finds which parts of an operation's result are marked, given a result that is marked as a whole. It repeats
// the operation with the marked parts of the inputs blanked out. What both results share cannot have come from those
// parts; all else keeps the mark. The operation gets unmarked values.
func (c *Context) Narrow(
	result cty.Value, inputs []cty.Value, operation func([]cty.Value) (cty.Value, error),
) cty.Value {
	marks := MarksOf(result.Marks())
	if marks == 0 || !result.IsKnown() {
		return result
	}
	narrowed := withoutNodeMarks(result)
	for _, pair := range nodeLabels {
		if !marks.Has(pair.mark) {
			continue
		}
		blanked := make([]cty.Value, len(inputs))
		for i, input := range inputs {
			blanked[i] = blankOut(input, pair.mark)
		}
		other, err := c.Safely(func() (cty.Value, error) { return operation(blanked) })
		if err != nil {
			other = cty.DynamicVal
		}
		narrowed = markDifferences(narrowed, other, pair.mark)
	}
	return narrowed
}

// blankOut returns an unmarked value with [blank] in place of each part that has the mark.
func blankOut(v cty.Value, mark rendered.Marks) cty.Value {
	return Rewrite(v, func(part cty.Value) cty.Value {
		bare, marks := part.Unmark()
		switch {
		case !MarksOf(marks).Has(mark):
			return bare
		case isPlain(bare, cty.String):
			return cty.StringVal(blankSpans(bare.AsString(), Spans(part), mark))
		}
		return cty.StringVal(blank)
	})
}

func blankSpans(text string, spans []rendered.Span, mark rendered.Marks) string {
	slices.SortFunc(spans, func(a, b rendered.Span) int { return a.Start - b.Start })
	var out strings.Builder
	done := 0
	for _, span := range spans {
		if !span.Marks.Has(mark) || span.End < done {
			continue
		}
		if span.Start >= done {
			out.WriteString(text[done:span.Start])
			out.WriteString(blank)
		}
		done = span.End
	}
	return out.String() + text[done:]
}

// markDifferences marks the parts of a value that are not the same in the other.
func markDifferences(v, other cty.Value, mark rendered.Marks) cty.Value {
	bare, marks := v.Unmark()
	other, _ = other.Unmark()
	ty := bare.Type()
	switch {
	case isPlain(bare, cty.String) && isPlain(other, cty.String):
		return WithSpans(v, bare.AsString(),
			append(Spans(v), differingSpans(bare.AsString(), other.AsString(), mark)...))
	case !haveSameKeys(bare, other):
		if bare.RawEquals(other) {
			return v
		}
		return WithNodeMarks(v, mark)
	case IsMapping(ty):
		fields := bare.AsValueMap()
		otherFields := other.AsValueMap()
		for name, field := range fields {
			fields[name] = markDifferences(field, otherFields[name], mark)
		}
		if ty.IsMapType() {
			return cty.MapVal(fields).WithMarks(marks)
		}
		return cty.ObjectVal(fields).WithMarks(marks)
	}
	items := bare.AsValueSlice()
	for i, otherItem := range other.AsValueSlice() {
		items[i] = markDifferences(items[i], otherItem, mark)
	}
	if ty.IsListType() {
		return cty.ListVal(items).WithMarks(marks)
	}
	return cty.TupleVal(items).WithMarks(marks)
}

// haveSameKeys reports whether two lists or two maps have parts, and the same keys for them.
func haveSameKeys(a, b cty.Value) bool {
	for _, v := range []cty.Value{a, b} {
		if !v.IsKnown() || v.IsNull() || !v.CanIterateElements() || v.Type().IsSetType() || v.LengthInt() == 0 {
			return false
		}
	}
	if IsMapping(a.Type()) != IsMapping(b.Type()) || a.LengthInt() != b.LengthInt() {
		return false
	}
	if IsMapping(a.Type()) {
		fields := b.AsValueMap()
		for name := range a.AsValueMap() {
			if _, found := fields[name]; !found {
				return false
			}
		}
	}
	return true
}

// differingSpans returns the parts of a text that stand where the other has blanks, or all of it if more differs.
func differingSpans(text, other string, mark rendered.Marks) (spans []rendered.Span) {
	whole := []rendered.Span{{End: len(text), Marks: mark}}
	pieces := strings.Split(other, blank)
	last := len(pieces) - 1
	done := 0
	for i, piece := range pieces {
		// An encoder quotes a blank, but may write a block, a list or a number for the real value.
		if i > 0 {
			piece = strings.TrimPrefix(piece, `"`)
		}
		if i < last {
			piece = strings.TrimSuffix(strings.TrimSuffix(piece, `"`), " ")
		}
		start := done + strings.Index(text[done:], piece)
		if i == last && strings.HasSuffix(text[done:], piece) {
			start = len(text) - len(piece)
		}
		if start < done || i == 0 && start > 0 || i == last && start+len(piece) != len(text) {
			return whole
		}
		if i > 0 {
			margin := len(text[done:start]) - len(strings.TrimLeft(text[done:start], " \n"))
			spans = append(spans, rendered.Span{Start: done + margin, End: start, Marks: mark})
		}
		done = start + len(piece)
	}
	return spans
}
