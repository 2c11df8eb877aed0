package templar

import (
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Expression evaluates a bare expression.
func (t *Templar) Expression(source *Source) py.Value {
	return t.Attempt(func() py.Value { return t.evaluate(source) })
}

func (t *Templar) evaluate(source *Source) py.Value {
	expression, err := t.parseSource(source, true, false)
	py.Check(err)
	return t.Evaluate(expression.template, t.newContext())
}

// Condition evaluates one condition of when, until or assert, which is raw data. The result is a bool or a marker.
// To spare parsing it again, pass a string as a *[Source].
func (t *Templar) Condition(raw py.Value, at render.Range) py.Value {
	return t.Attempt(func() py.Value {
		v := py.Plain(t.condition(raw, at))
		if marker, ok := v.(*py.Marker); ok && marker.Kind != py.Failed {
			return marker.Computed(render.ShapeBool)
		} else if ok || py.Is[bool](v) {
			return v
		} else if t.Engine.Early {
			return py.Truth(v)
		}
		t.AdvisedEarlier = true
		return failed(render.Errorf(at, render.CodeEvaluation,
			"a condition must be a boolean, but this one is of type %s", py.TypeName(v)).
			WithHint("add `| bool` or a comparison, or choose the earlier rules with --ansible-version 2.18"))
	})
}

func (t *Templar) condition(raw py.Value, at render.Range) py.Value {
	source, ok := raw.(*Source)
	if text, isText := raw.(string); isText {
		source = t.SourceOf(text, at)
		ok = true
	}
	if !ok {
		if raw == nil && t.Engine.Early {
			return true
		}
		return t.resolve(raw)
	}
	text := strings.TrimSpace(source.Text)
	if text == "" {
		return t.condition(nil, at)
	}
	settings := DefaultSettings()
	if !settings.HasMarkup(text) {
		return t.evaluate(source)
	}
	// A condition with markup is a template first, and its text, if it gives one, is the expression.
	v := t.resolve(t.SourceOf(text, source.At))
	if text, ok := py.Plain(v).(string); ok {
		t.maskInMessages(v)
		return t.evaluate(t.SourceOf(text, source.At))
	}
	return v
}
