package report

import (
	"cmp"
	"io"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/explain"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// maxInline is the most characters of a variable's value that text shows. JSON has all of it.
const maxInline = 100

// ExplanationsJSON prints explanations for programs.
func ExplanationsJSON(w io.Writer, explanations []explain.Explanation) error {
	return writeJSON(w, struct {
		Explanations []explain.Explanation `json:"explanations"`
	}{explanations})
}

// Explanations prints each explanation as a tree, in which a line's causes are indented below it.
func Explanations(w io.Writer, explanations []explain.Explanation, color bool) error {
	t := newTerminal(w, color)
	for i := range explanations {
		if i > 0 {
			t.line(plain, "")
		}
		t.explanation(&explanations[i])
	}
	return t.Flush()
}

func (t terminal) explanation(e *explain.Explanation) {
	title := e.Object
	if e.Cluster != "" {
		title += " in the cluster " + e.Cluster
	}
	if e.Path != "" {
		title += ": " + e.Path
	}
	text := yamlText(e.Value)
	switch {
	case e.Status == explain.Absent:
		t.line(bold, title+" is absent")
	case e.Value == nil:
		t.line(bold, title)
	case strings.Count(text, "\n") > 1:
		t.line(bold, title+" =")
		t.value(plain, "    ", e.Value)
	default:
		t.line(bold, title+" = "+jsonText(e.Value))
	}
	indent := "  "
	if e.Status == explain.Defaulted {
		t.line(plain, "  no source sets it; it is a default")
	} else if e.Range.File != "" {
		t.line(plain, "  written at "+e.Range.String())
		indent += "  "
	}
	t.overrides(indent, "", e.Overrides)
	t.causes(indent, e.Causes)
	if e.Truncated {
		t.line(faint, indent+"and more; ask for a smaller field")
	}
	for _, step := range e.Steps {
		if step.Name != "" || step.Action == explain.SwitchedOff || len(e.Steps) > 1 {
			t.step(e, step)
		}
	}
}

func (t terminal) step(e *explain.Explanation, step explain.Step) {
	verb := string(step.Action)
	switch {
	case step.Action == explain.SwitchedOff:
		t.placed("  switched off: "+cmp.Or(step.Name, "a part of the template"), step.Range)
		t.causes("    ", step.Causes)
		return
	case e.Path == "" && step.Action == explain.Removed:
		verb = "deleted"
	case e.Path != "" && step.Action == explain.Made:
		verb = "set"
	}
	if step.Value != nil && len(e.Steps) > 1 && step.Value.Kind < manifest.List {
		verb += " to " + inline(step.Value)
	}
	t.placed("  "+verb+" by "+cmp.Or(step.Name, "the manifest"), step.Range)
	t.causes("    ", step.Causes)
}

func (t terminal) causes(indent string, causes []*explain.Cause) {
	for _, cause := range causes {
		switch cause.Kind {
		case explain.Condition:
			t.placed(indent+conditionText(cause), cause.Range)
		case explain.Item:
			t.placed(indent+itemText(cause), cause.Range)
		case explain.File:
			t.line(plain, indent+"read from "+cause.Range.String())
		case explain.Object:
			t.put(plain, indent+"read from "+cause.Name)
			t.line(faint, whereSet(cause.Range, cause.Note))
		default:
			t.put(plain, indent+variableText(cause))
			t.line(faint, whereSet(cause.Range, cause.Note))
		}
		t.overrides(indent+"  ", cause.Name, cause.Overrides)
		t.causes(indent+"  ", cause.Causes)
	}
}

func (t terminal) overrides(indent, name string, overrides []*explain.Cause) {
	for _, lost := range overrides {
		value := valueText(lost.Value, lost.Summary)
		if lost.Name != name && lost.Name != "" {
			value = lost.Name + " = " + value
		}
		t.line(faint, indent+"overrides "+value+whereSet(lost.Range, lost.Note))
	}
}

func (t terminal) placed(text string, at render.Range) {
	t.put(plain, text)
	t.line(faint, whereSet(at, ""))
}

func variableText(cause *explain.Cause) string {
	if cause.Value == nil && cause.Summary == "" {
		if cause.Note != "" {
			return cause.Name
		}
		return cause.Name + " is not set"
	}
	return cause.Name + " = " + valueText(cause.Value, cause.Summary)
}

func conditionText(cause *explain.Cause) string {
	if cause.Note != "" {
		return shorten(cause.Name) + " " + cause.Note
	}
	return "condition " + shorten(cause.Name) + " is " + jsonText(cause.Value)
}

func itemText(cause *explain.Cause) string {
	loop := "the loop"
	if cause.Name != "" {
		loop += " over " + shorten(cause.Name)
	}
	if cause.Key == "" {
		return loop + " has no item"
	}
	key := cause.Key
	if _, err := strconv.Atoi(key); err != nil {
		key = strconv.Quote(key)
	}
	text := "item " + key + " of " + loop
	if cause.Value != nil && cause.Value.Text != cause.Key {
		text += ": " + inline(cause.Value)
	}
	return text
}

// placeText spells a place. A flag or an environment variable stands by its name.
func placeText(at render.Range) string {
	if at.Line == 0 {
		return strings.Trim(at.File, "<>")
	}
	return at.String()
}

// whereSet spells a place and a note to follow a value.
func whereSet(at render.Range, note string) string {
	place := placeText(at)
	if note != "" {
		place = strings.TrimSpace(place + " (" + note + ")")
	}
	if place == "" {
		return ""
	}
	return "  " + place
}

func valueText(value *manifest.Node, summary string) string {
	if value == nil {
		return cmp.Or(summary, "(not set)")
	}
	return inline(value)
}

func jsonText(value *manifest.Node) string {
	if value.Str() == manifest.Masked {
		return manifest.Masked
	}
	return string(manifest.AppendJSON(nil, value))
}

func inline(value *manifest.Node) string { return shorten(jsonText(value)) }

func shorten(text string) string {
	if characters := []rune(text); len(characters) > maxInline {
		return string(characters[:maxInline]) + "…"
	}
	return text
}
