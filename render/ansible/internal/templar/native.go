package templar

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/clustertool"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// This file has the setting jinja2_native of the dialect before 2.19. A template that prints one value gives that
// value, and any text that reads as a Python literal becomes one. Template files are rendered without it.

// textFilters are those whose result stays text, however it reads.
var textFilters = []string{"string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml"}

// IsNative reports whether jinja2_native holds for this templar.
func (t *Templar) IsNative() bool { return t.Engine.Early && t.Engine.Native && !t.inFile }

func (t *Templar) renderNative(template *parsed) py.Value {
	v := t.RenderNative(template.template, t.newContext())
	text, isText := py.Plain(v).(string)
	if !isText || t.verbatim[text] && !hasOwnText(template) || t.staysText(template, text) {
		return v
	}
	if text == "" || py.IsSpace(rune(text[0])) {
		return v
	}
	return t.Derive([]py.Value{v}, func(plain []py.Value) py.Value {
		data, valid := PythonLiteral(py.AsText(plain[0]), false, t.Budget().Limits())
		if !valid || py.Is[string](data) {
			return plain[0]
		}
		return data
	})
}

// KeepFactAsText notes a fact whose raw value comes from a filter such as string, so that it stays text when it is
// read.
func (t *Templar) KeepFactAsText(name string, raw, v py.Value) {
	text, isText := py.Plain(v).(string)
	delete(t.textFacts, name)
	if t.IsNative() && isText && t.rawStaysText(raw, text) {
		t.textFacts[name] = text
	}
}

func (t *Templar) rawStaysText(raw py.Value, text string) bool {
	source, ok := raw.(*Source)
	if !ok || slices.Contains(t.active, source) {
		return false
	}
	template, err := t.parseSource(source, false, true)
	if err != nil || template.template == nil {
		return false
	}
	t.active = append(t.active, source)
	stays := t.staysText(template, text)
	t.active = t.active[:len(t.active)-1]
	return stays
}

// staysText reports whether a template only prints the result of a text filter, directly or through variables.
func (t *Templar) staysText(template *parsed, text string) bool {
	body := template.template.Body
	if len(body) != 1 {
		return false
	}
	printed, ok := body[0].(*syntax.Print)
	return ok && t.yieldsText(printed.Value, text)
}

func (t *Templar) yieldsText(e syntax.Expr, text string) bool {
	t.Budget().Step()
	switch e := e.(type) {
	case *syntax.Filter:
		name := clustertool.WithoutCollection(e.Name)
		isDefault := name == "default" || name == "d"
		return !e.Test && (slices.Contains(textFilters, name) || isDefault && t.yieldsText(e.Subject, text))
	case *syntax.Choice:
		return t.yieldsText(e.Then, text) || t.yieldsText(e.Else, text)
	case *syntax.Name:
		raw, _ := t.scope.Lookup(e.Name)
		fact, isTextFact := t.textFacts[e.Name]
		return isTextFact && fact == text || t.rawStaysText(raw, text)
	}
	return false
}
