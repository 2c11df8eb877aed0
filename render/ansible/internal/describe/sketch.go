package describe

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Sketch returns raw data as text, with a placeholder for only those expressions in it that are not known. It serves
// to recognize commands and paths. It reports nothing, and never fails.
func Sketch(t *templar.Templar, raw py.Value) string { return sketch(t, raw, 0) }

func sketch(t *templar.Templar, raw py.Value, depth int) string {
	const maxDepth = 6
	v := t.Value(raw)
	if v == nil || templar.IsOmit(v) {
		return ""
	}
	marker := t.Markers(v)
	if marker == nil {
		return t.Text(v)
	}
	source, isSource := py.Plain(raw).(*templar.Source)
	if !isSource || depth > maxDepth {
		return t.Text(t.WithPlaceholders(v))
	}
	return markup.ReplaceAllStringFunc(source.Text, func(tag string) string {
		expression := strings.Trim(tag[2:len(tag)-2], " \n\t-+")
		switch inner, isVariable := t.Scope().Lookup(expression); {
		case tag[1] == '%':
			return " "
		case isVariable && py.Is[*templar.Source](inner):
			return sketch(t, inner, depth+1)
		}
		part := t.Value(t.SourceOf(tag, source.At))
		if t.Markers(part) == nil {
			return sketch(t, part, depth+1)
		}
		return render.Unknown{Name: expression}.Placeholder()
	})
}

// ProtectsAny reports whether some words of a sketch of raw data, which has no marks, may hold a protected value of it.
func ProtectsAny(t *templar.Templar, raw py.Value, words []string) bool {
	overlaps := func(secret string) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			value := word[strings.IndexByte(word, '=')+1:]
			return value != "" && (strings.Contains(word, secret) || strings.Contains(secret, value))
		})
	}
	return reachesProtected(t, raw, overlaps, map[*templar.Source]bool{})
}

// reachesProtected tests each protected text that a sketch may take in. Like a sketch, it goes into the parts of a
// template whose whole is not known.
func reachesProtected(t *templar.Templar, raw py.Value, test func(string) bool, seen map[*templar.Source]bool) bool {
	reaches := func(inner py.Value) bool { return reachesProtected(t, inner, test, seen) }
	switch raw := raw.(type) {
	case *py.List:
		return slices.ContainsFunc(raw.Items(), reaches)
	case *py.Dict:
		for _, item := range raw.All() {
			if reaches(item) {
				return true
			}
		}
		return false
	}
	v := t.MarkedValue(raw)
	if !t.HasMarks() {
		return false
	}
	if t.Markers(v) == nil {
		marked := t.MarkedText(v)
		text := py.AsText(py.Plain(marked))
		return slices.ContainsFunc(py.SpansOf(marked, len(text)), func(span rendered.Span) bool {
			return span.Marks.Has(rendered.Protected) && test(text[span.Start:span.End])
		})
	}
	source, isSource := py.Plain(raw).(*templar.Source)
	if py.MarksOf(raw).Has(rendered.Protected) {
		return true
	}
	if !isSource || seen[source] {
		return false
	}
	seen[source] = true
	return slices.ContainsFunc(markup.FindAllString(source.Text, -1), func(tag string) bool {
		inner, isVariable := t.Scope().Lookup(strings.Trim(tag[2:len(tag)-2], " \n\t-+"))
		return isVariable && reaches(inner) || tag[1] == '{' && reaches(t.SourceOf(tag, source.At))
	})
}
