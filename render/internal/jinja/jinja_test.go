package jinja

import (
	"testing"

	"github.com/nikolalohinski/gonja/v2"
	"github.com/nikolalohinski/gonja/v2/exec"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// library is a context with templates and no variables.
type library map[string]string

func (library) Variable(string) (Value, bool) { return nil, false }

func (library) Global(string) (Value, bool) { return nil, false }

func (l library) Template(name string) (*syntax.Template, error) {
	text, ok := l[name]
	if !ok {
		return nil, nil
	}
	return syntax.Parse(syntax.Source{Text: text, At: render.Range{File: name, Line: 1}}, syntax.DefaultSettings(),
		budget.DefaultLimits())
}

func renderText(t *testing.T, text string) Value {
	t.Helper()
	templates := library{
		"main": text,
		"base": "[{% block a %}base{% endblock %}]",
		"show": "{{ x | default('unseen') }}",
		"lib":  "{% set v = 1 %}{% macro m() %}{{ x | default('unseen') }}{% endmacro %}",
	}
	template, err := templates.Template("main")
	if err != nil {
		t.Fatal(err)
	}
	environment := &Environment{Filters: NewTable("filter", nil, Filters()), Tests: NewTable("test", nil, Tests())}
	return NewState(environment, budget.New(t.Context(), budget.DefaultLimits())).Render(template, templates)
}

// The expected texts are those of Jinja2 3.1.
func TestStatements(t *testing.T) {
	for text, want := range map[string]string{
		"{% set x = 0 %}{% for i in [1, 2] %}{% set x = x + i %}{{ x }}{% endfor %}{{ x }}":                                             "120",
		"{% for i in range(9) if i is odd %}{{ loop.revindex }}{{ '.' if loop.last }}{% endfor %}":                                      "4321.",
		"{% for a in [1, 2] %}{% for b in 'xy' %}{{ a }}{{ loop.index }}{% endfor %}{{ loop.first }}{% endfor %}":                       "1112True2122False",
		"{% set ns = namespace() %}{% for a in 'ab' %}{% set ns.l = loop %}{% endfor %}{% for b in [1] %}{% endfor %}{{ ns.l.length }}": "2",
		"{% for n in [[1], 2] recursive %}{{ loop(n) if n is iterable else n ~ '@' ~ loop.depth }} {% endfor %}":                        "1@2  2@1 ",
		"{% macro m(a, b=a) %}{{ a }}{{ b }}{{ caller(3) }}{% endmacro %}{% call(c) m(1) %}{{ c }}{% endcall %}":                        "113",
		"{% extends 'base' %}lost{% block a %}{{ super() }}!{% endblock %}":                                                             "[base!]",
		"{% set x = 1 %}{% include 'show' %} {% include ['no', 'show'] without context %}{% include 'no' ignore missing %}":             "1 unseen",
		"{% set x = 1 %}{% import 'lib' as l %}{% from 'lib' import m with context %}{{ l.v }} {{ l.m() }} {{ m() }}":                   "1 unseen 1",
		"{% filter upper %}a{% with b = 'c' %}{{ b }}{% endwith %}{% endfilter %}":                                                      "AC",
	} {
		if got := renderText(t, text); got != want {
			t.Errorf("%s: got %#v, want %q", text, got, want)
		}
	}
}

func TestUndefinedIsNamedWithItsPlace(t *testing.T) {
	marker, ok := renderText(t, "a\n {{ one.b }}{{ two }}").(*py.Marker)
	if !ok || len(marker.Uses) != 2 || marker.Uses[0].Range.String() != "main:2:5" || marker.Uses[1].Key != "two" {
		t.Errorf("got %+v", marker)
	}
}

// This is why the evaluator is not gonja's: that one gives other answers than Jinja2, and no error.
func TestGonjaAnswersOtherwise(t *testing.T) {
	for text, want := range map[string]string{
		"{{ -7 // 2 }}":           "-4",
		"{{ 2 ** 3 }}":            "8",
		"{{ [none, 'a', (1,)] }}": "[None, 'a', (1,)]",
	} {
		if got := renderText(t, text); got != want {
			t.Errorf("%s: got %#v, want %q", text, got, want)
		}
		template, err := gonja.FromString(text)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := template.ExecuteToString(exec.EmptyContext()); err != nil || got == want {
			t.Errorf("%s: gonja now gives %q, %v", text, got, err)
		}
	}
}
