package syntax

import (
	"errors"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render"
)

func parseFile(text string, settings Settings) (*Template, error) {
	return Parse(Source{Text: text, At: render.Range{File: "t.j2", Line: 1}}, settings, budget.DefaultLimits())
}

func TestErrorsHaveTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"a\n{{ b":                             "t.j2:2:1: this tag, or a bracket in it, is never closed",
		"é {{ 'é' ~ $x }}":                    "t.j2:1:12: unexpected character '$'",
		"a\r\nb\r\n{{ 1 + }}":                 "t.j2:3:8: expected an expression, found the end of the tag",
		"{{ a[0 }}":                           "t.j2:1:8: unexpected '}', expected ']'",
		"{{ 'a }}":                            "t.j2:1:4: this string is never closed",
		"{{ 1__0 }}":                          "this is not a valid number or operator",
		"{{ 1.中 + }}":                         "t.j2:1:10: expected an expression, found the end of the tag",
		"{{ {'a': {'b': 1 -}} }}":             "t.j2:1:19: expected an expression, found '}'",
		"{{ 0644 }}":                          "t.j2:1:4: 0644 is not a valid number",
		`{{ '\x4' }}`:                         "t.j2:1:4: this string has an escape that is not valid",
		"\n{% if a %}\n":                      "t.j2:2:4: this if is never closed with endif",
		"{% for a in b %}{% endif %}":         "t.j2:1:20: unexpected tag 'endif'",
		"{% raw %}{{":                         "t.j2:1:1: this raw block is never closed with endraw",
		"{% set a[0] = 1 %}":                  "t.j2:1:9: expected the end of the tag, found '['",
		"{{ f(a=1, 2) }}":                     "t.j2:1:11: this argument is out of order or repeated",
		"{% macro f(a=1, b) %}{% endmacro %}": "t.j2:1:17: a parameter without a default follows one with a default",
		"{{ " + strings.Repeat("-", 2000) + "1 }}":  "nesting limit",
		"{{ a" + strings.Repeat(".b", 2000) + " }}": "nesting limit",
		strings.Repeat("{% if a %}", 2000):          "nesting limit",
	} {
		if _, err := parseFile(text, DefaultSettings()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestWhitespaceControl(t *testing.T) {
	for _, test := range []struct {
		text   string
		trim   bool
		lstrip bool
		want   string
	}{
		{text: "a \n{{- x -}}\n b\n", want: "ab"},
		{text: "{% set x = 1 %}\na", want: "\na"},
		{text: "{% set x = 1 %}\na{# c #}\nb{{ x }}\nc", trim: true, want: "ab\nc"},
		{text: "{% set x = 1 +%}\na", trim: true, want: "\na"},
		{text: "a\n  {% set x = 1 %}b  {# c #}\n  {%+ set y = 2 %}", lstrip: true, want: "a\nb  \n  "},
		{text: "{% raw %}\n{{ ' }}{% endraw %}\na", trim: true, want: "\n{{ ' }}a"},
		{text: "{{ '}}' }}{{ {'a': {}} }}a", want: "a"},
	} {
		settings := DefaultSettings()
		settings.TrimBlocks = test.trim
		settings.LstripBlocks = test.lstrip
		template, err := parseFile(test.text, settings)
		if err != nil {
			t.Fatalf("%q: %v", test.text, err)
		}
		var got strings.Builder
		for _, statement := range template.Body {
			if text, ok := statement.(*Text); ok {
				got.WriteString(text.Text)
			}
		}
		if got.String() != test.want {
			t.Errorf("%q: got %q, want %q", test.text, got.String(), test.want)
		}
	}
}

func TestCodeIsLexedAcrossBatches(t *testing.T) {
	const tags = batchSize
	template, err := parseFile(strings.Repeat("{{ a.0.1 }}\n", tags)+"{{ last }}", DefaultSettings())
	if err != nil {
		t.Fatal(err)
	}
	last := template.Body[len(template.Body)-1].(*Print)
	if name, ok := last.Value.(*Name); !ok || name.Name != "last" || last.Line != tags+1 {
		t.Errorf("got %+v on line %d", last.Value, last.Line)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"a {{ b.c[1:2] | d(1, e='f\\n') is not g 3 }} {# h #}",
		"{%- for a, b in c if a recursive -%}{{ loop(b) }}{% else %}{% endfor +%}",
		"{% macro m(a, b=1.5e3) %}{% call(x) n(*a, **b) %}{% endcall %}{% endmacro %}",
		"{% raw %}{{{% endraw %}{% set a.b | c %}{{ {'k': (1,)} if x else -y ** 2 }}{% endset %}",
		"{% extends 'a' %}{% block b scoped %}{% from 'c' import d as e with context %}{% endblock b %}",
		"{% with a = 0x1_f %}{% filter f %}{% include ['a'] ignore missing %}{% endfilter %}{% endwith %}",
	} {
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, other bool) {
		settings := DefaultSettings()
		if other {
			settings.LstripBlocks = true
			settings.TrimBlocks = true
			settings.VariableStart = "["
			settings.VariableEnd = "e]"
		}
		_, asTemplate := parseFile(text, settings)
		_, asExpression := ParseExpression(Source{Text: text, At: render.Range{File: "t.j2", Line: 1}}, settings,
			budget.DefaultLimits())
		for _, err := range []error{asTemplate, asExpression} {
			var diagnostic *render.Diagnostic
			if err != nil && (!errors.As(err, &diagnostic) || diagnostic.Range.Line < 1) {
				t.Errorf("the error has no line: %v", err)
			}
		}
	})
}
