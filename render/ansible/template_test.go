package ansible_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible"
)

func withVars(text string) ansible.Options {
	return ansible.Options{Options: renderer.Options{VarFiles: []render.VarFile{{Name: "vars.yml", Text: text}}}}
}

func textOf(t *testing.T, result renderer.Result) string {
	t.Helper()
	if result.Diagnostics.HasErrors() || len(result.Unknowns) > 0 {
		t.Errorf("refused: %v %v", result.Diagnostics, result.Unknowns)
		return ""
	}
	return result.Documents[0].Text
}

func TestLinesLeadToTheirSources(t *testing.T) {
	dir := folderWith(t, map[string]string{
		"part.j2":  "{# note #}\nincluded\n",
		"lib.j2":   "{% macro two() %}\nmacro one\nmacro two\n{% endmacro %}",
		"inner.j2": "\nlooked {{ 'up' }}\nand more\n",
	})
	result := renderText(t, newRenderer(t, dir, withVars("{}")), `#jinja2: lstrip_blocks: True
{% import 'lib.j2' as lib %}
first
{% for i in [1, 2] %}
loop {{ i }}
{% endfor %}
{% include 'part.j2' %}

  {{ lib.two() | indent(2) }}
value {{ 'a\nb' }}
{{ lookup('template', 'inner.j2') }}
last
`)
	want := map[string]string{
		"first":     "t.j2:3",
		"loop 1":    "t.j2:5",
		"loop 2":    "t.j2:5",
		"included":  "part.j2:2",
		"macro one": "lib.j2:2",
		"macro two": "lib.j2:3",
		"value a":   "t.j2:10",
		"b":         "t.j2:10",
		"looked up": "inner.j2:2",
		"and more":  "inner.j2:3",
		"last":      "t.j2:12",
	}
	got := map[string]string{}
	for i, line := range strings.Split(textOf(t, result), "\n") {
		if line != "" {
			got[strings.TrimSpace(line)] = result.Documents[0].Lines.Source(i + 1).String()
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if !slices.Contains(result.Used, filepath.Join(dir, "lib.j2")) || len(result.Used) != 4 {
		t.Errorf("used %v", result.Used)
	}
}

func TestAllMissingValuesAreNamed(t *testing.T) {
	engine := newRenderer(t, t.TempDir(), withVars(`{image: "{{ repo }}:{{ tag }}", known: {a: 1}}`))
	for template, want := range map[string]string{
		"{{ a.b }} {{ c + 1 }}": "a.b text, c number",
		"{{ image }}":           "repo text, tag text",
		"{% if a %}{{ b }}{% elif c %}{% else %}{{ d }}{% endif %}":          "a boolean, b text, c boolean, d text",
		"{% for p in ports %}{{ p.name }}{{ p.x | default(1) }}{% endfor %}": "ports list, ports.[].name text",
		"{% for k, v in labels.items() %}{{ k }}{% endfor %}":                "labels map",
		"{{ a if b else c }}":                     "b boolean, a , c ",
		"{{ {'x': a, 'y': b} | to_json }}":        "a , b ",
		"{% if a %}{{ 1 / 0 }}{% endif %}{{ b }}": "a boolean, b text",
		"{% if a %}{% set m = 1 %}{% else %}{% set m = 2 %}{% endif %}{% if m == 1 %}{{ b }}{% endif %}": "a boolean, b text",
		"{% macro f() %}{% if a %}{{ f() }}{% endif %}{% endmacro %}{{ f() }}":                           "a boolean",
		"{{ namespace }} {{ q ~ '' }}": "namespace text, q text",
		"{{ known.b }}":                "known.b ",
		"{{ now() | default(1) }}":     "now() ",
		"{% set l = [] %}{% set _ = l.append(1) if now() else l.append(2) %}{{ l }}":                                      "now() boolean",
		"{% set l = [] %}{% set _ = now() and l.append(1) %}{{ l }}":                                                      "now() ",
		"{% set l = [] %}{% set _ = l.append(*now()) %}{{ l }}":                                                           "now() list",
		"{% set m = {'a': []} %}{% set _ = m[now()].append(1) %}{{ m }}":                                                  "now() text",
		"{% set unused = now().year ~ lookup('pipe', 'date') %}{{ a | default(1) }}":                                      "",
		"{% set l = [] %}{% macro f() %}{% if now() %}{{ l.append(1) }}{% endif %}{% endmacro %}{% set _ = f() %}{{ l }}": "now() boolean",
	} {
		var got []string
		for _, use := range renderText(t, engine, template).Unknowns {
			got = append(got, fmt.Sprint(strings.Join(append([]string{use.Name}, use.Path...), "."), " ", use.Shape))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %q", template, got, want)
		}
	}
}

func TestPlaceholdersKeepTheYAMLValid(t *testing.T) {
	options := withVars(`{image: "example.com/{{ app }}"}`)
	options.Placeholders = true
	engine := newRenderer(t, t.TempDir(), options)
	for template, want := range map[string]string{
		"a: {{ image }}":                               "a: example.com/__MISSING_app__",
		"a: {{ x | b64encode }}":                       "a: __MISSING_x__",
		"a: {{ {'k': x} | to_json }}":                  `a: {"k": "__MISSING_x__"}`,
		"a:\n  b: 1\n  {{ x | to_yaml | trim }}":       "a:\n  b: 1\n  __MISSING_x__: __MISSING_x__",
		"a:\n- 1\n{{ x }}":                             "a:\n- 1\n- __MISSING_x__",
		"a: 1\n---\n{{ x }}":                           "a: 1\n---\n# __MISSING_x__",
		"{% if x %}a: 1{% else %}a: 2{% endif %}":      "a: 1",
		"{% for i in x %}\n- {{ i.name }}{% endfor %}": "- __MISSING_x.name__",
	} {
		if result := renderText(t, engine, template); result.Diagnostics != nil || result.Documents[0].Text != want {
			t.Errorf("%q: got %q %v, want %q", template, result.Documents[0].Text, result.Diagnostics, want)
		}
	}
}

func TestASCIIClassesIgnoreCaseAsInPython(t *testing.T) {
	result := renderText(t, newRenderer(t, t.TempDir(), ansible.Options{}),
		`{{ 'Kiosk-1' | regex_replace('(?a)[\\W]', '_', ignorecase=true) }}`)
	if got := textOf(t, result); got != "Kiosk_1" {
		t.Errorf("got %s", got)
	}
}

func TestErrors(t *testing.T) {
	dir := folderWith(t, map[string]string{"bad.j2": "\n{{ 1 + 'a' }}"})
	engine := newRenderer(t, dir, withVars("a: '{{ b }}'\nb: 'x{{ a }}'\n"+readFile(t, "testdata/vaulted.yml")))
	for template, want := range map[string]string{
		"{{ a }}":                      "vars.yml:1: the variable a refers to itself: a -> b -> a",
		"{% include 'bad.j2' %}":       "bad.j2:2:4: cannot apply +",
		"{{ lookup('file', '../x') }}": "outside the root",
		"{% set l = [] %}{% set _ = l.append(lookup('file', '../x')) %}{{ l }}": "outside the root",
		"{% set l = [] %}{% set _ = l.append(token) %}{{ l }}":                  "--vault-password-file",
		"{{ (5).bit_count() | default(0) }}":                                    "bit_count of a value of type int is not supported",
		"{{ '%10Y' | strftime(0) }}":                                            "in a time format is not supported",
		"{{ token }}":                                                           "--vault-password-file",
		"{{ {}.__setitem__('a', 1) }}":                                          "--ansible-version",
		"#jinja2: trim_blocks: 'no'\n{{1}}":                                     "--ansible-version",
		"{{ 1 | strng }}":                                                       "did you mean string?",
		"{{ 'x' * 10**10 }}":                                                    "size limit",
		"{% set d = {} %}{{ d.update(a=d) }}":                                   "nesting limit",
		"{{ 9 ** 9999999 }}":                                                    "size limit",
		"{{ ('x' * 10**10) | default(1) is string }}":                           "size limit",
		"{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}":                       "recursion limit",
		"{% set l = [1] | list %}{{ l.append(l) }}{{ l | to_json }}":            "nesting limit",
	} {
		result := renderText(t, engine, template)
		var got string
		for _, d := range result.Diagnostics {
			got += d.Error() + " " + d.Hint
		}
		for _, use := range result.Unknowns {
			got += use.Hint
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", template, got, want)
		}
	}
}

func TestWorkIsBounded(t *testing.T) {
	limits := budget.DefaultLimits()
	template := "{% for i in range(10**12) %}{% endfor %}"
	limits.Work = 10_000
	result := newRenderer(t, t.TempDir(), withVars("{}")).
		Template(budget.New(t.Context(), limits), renderer.Input{Raw: true, Path: "t.j2", Text: &template})
	if len(result.Diagnostics) != 1 || result.Diagnostics[0].Code != render.CodeLimit ||
		result.Diagnostics[0].Range.Line != 1 {
		t.Errorf("got %v", result.Diagnostics)
	}
}

func TestVaultIsOpenedOnUse(t *testing.T) {
	options := withVars(readFile(t, "testdata/vaulted.yml"))
	options.VaultPasswords = []string{"other", "pw\n"}
	options.Secrets = &secret.Set{}
	engine := newRenderer(t, t.TempDir(), options)
	const plain = "hunter2-secret"
	renderText(t, engine, "{{ 1 }}")
	if options.Secrets.Mask(plain) != plain {
		t.Error("the secret was opened without being used")
	}
	if got := textOf(t, renderText(t, engine, "{{ token }} {{ token is vault_encrypted }}")); got != plain+" True" {
		t.Errorf("got %q", got)
	}
	if options.Secrets.Mask(plain) != secret.Masked {
		t.Error("the secret is not masked")
	}
}

func TestFilesAndRoles(t *testing.T) {
	dir := folderWith(t, map[string]string{
		"roles/web/defaults/main/a.yml": "a: default\nb: default",
		"roles/web/vars/main.yml":       "b: vars",
		"roles/web/files/one.txt":       "one\n",
		"roles/web/files/two.txt":       "two\n",
		"roles/web/files/t.csv":         "k,\"x,y\"\n",
		"roles/web/files/t.ini":         "[db]\nUser = me\nurl = %(user)s@db\n  more\n",
		"roles/web/templates/base.j2":   "<{% block body %}base{% endblock %}>",
		"roles/web/templates/t.j2": `{% extends 'base.j2' %}dropped{% block body %}{{ super() }} {{ a }} {{ b }} {{ role_name }} ` +
			`{{ query('fileglob', '*.txt') | map('basename') | list }} {{ lookup('file', lookup('first_found', ['no', 'two.txt'])) }} ` +
			`{{ lookup('csvfile', 'k file=t.csv delimiter=,') }} {{ lookup('ini', 'url', section='db', file='t.ini') }}{% endblock %}`,
	})
	result := newRenderer(t, dir, withVars("{}")).
		Template(budget.New(
			t.Context(),
			budget.DefaultLimits(),
		), renderer.Input{Raw: true, Path: "roles/web/templates/t.j2"})
	got := textOf(t, result)
	want := "<base default vars web ['one.txt', 'two.txt'] two x,y me@db\nmore>"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRendersShareNoChanges(t *testing.T) {
	const template = "{% set _ = d.list.append(2) %}{% set _ = d.update(more=1) %}{% set _ = d.pop('gone') %}{{ d }} {{ copy }}"
	for _, version := range []string{"2.16", "2.20"} {
		options := withVars(`{d: {list: [1], gone: "{{ 1 }}"}, copy: "{{ d.list }}"}`)
		options.Version = version
		engine := newRenderer(t, t.TempDir(), options)
		var group sync.WaitGroup
		for range 16 {
			group.Go(func() {
				if got := textOf(t, renderText(t, engine, template)); got != "{'list': [1, 2], 'more': 1} [1]" {
					t.Errorf("%s: got %q", version, got)
				}
			})
		}
		group.Wait()
	}
}

func TestInlineVars(t *testing.T) {
	for text, want := range map[string]string{
		`a=1 b="x y" c={{ d | e }}`: `{"a": "1", "b": "x y", "c": "{{ d | e }}"}`,
		`{a: 1}`:                    `{a: 1}`,
		`vars.yml`:                  "",
		`a="open`:                   "",
	} {
		if got, err := ansible.InlineVars(text); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{
		"{{ d | combine({'b': l[::-1]}) | to_nice_yaml | indent(2) }}",
		"{{ '%5s' % s.split('a', 1)[0] ~ '{:>4}'.format(n) }}",
		"{% for k, v in d | dictsort if v %}{{ loop.last }}{{ nope.a | d(k) }}{% endfor %}",
		"{{ s | regex_replace('(a)[b-c]', '\\\\1') }}",
		"{{ l | map('int') | batch(n, 0) | flatten | sum }} {{ '10.0.0.0/8' | ipaddr(n) }} {{ d | json_query('a[0]') }}",
	} {
		f.Add(seed, false)
	}
	limits := budget.Limits{Work: 200_000, Size: 1 << 20, Memory: 16 << 20, Count: 100}
	dir := f.TempDir()
	options := withVars("{s: banana, n: 3, l: [1, '2', [3.5]], d: {a: ['{{ n }}'], b: null}}")
	later := newRenderer(f, dir, options)
	options.Version = "2.16"
	options.Placeholders = true
	renderers := map[bool]*ansible.Renderer{false: later, true: newRenderer(f, dir, options)}
	f.Fuzz(func(t *testing.T, template string, early bool) {
		result := renderers[early].Template(budget.New(t.Context(), limits),
			renderer.Input{Raw: true, Path: "t.j2", Text: &template})
		for _, d := range result.Diagnostics {
			if d.Range.File == "" || d.Message == "" {
				t.Errorf("a message lacks its place or text: %+v", d)
			}
		}
	})
}
