package describe

import (
	"strings"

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
