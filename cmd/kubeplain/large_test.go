package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/recorded"
)

// numbered joins count copies of a format that takes a number.
func numbered(count int, format string) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

// TestLargeInputs has the cases of the limits whose files are too large to keep as text.
func TestLargeInputs(t *testing.T) {
	nested := func(open, inner, closing string, depth int) string {
		return strings.Repeat(open, depth) + inner + strings.Repeat(closing, depth)
	}
	refused := func(name, text string, args ...string) *recorded.Case {
		return &recorded.Case{Args: append([]string{"render"}, args...), Files: map[string]string{name: text}, Exit: []int{2}, Mentions: []string{"limit"}}
	}
	template := func(text string) *recorded.Case { return refused("t.j2", text, "--raw", "t.j2") }
	module := func(expression string) *recorded.Case {
		return refused("main.tf", `resource "kubectl_manifest" "m" { yaml_body = `+expression+" }\n", ".")
	}
	configMap := func(name, data string) string {
		return `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"` + name + `"},"data":{` + data + "}}\n"
	}
	rendered := func(text, objects string) *recorded.Case {
		return &recorded.Case{Args: []string{"render", "-o", "json", "t.j2"}, Files: map[string]string{"t.j2": text}, Exit: []int{0}, Objects: &objects}
	}
	different := func(left, right, mention string) *recorded.Case {
		files := map[string]string{"a.json": configMap("k", left), "b.json": configMap("k", right)}
		return &recorded.Case{Args: []string{"diff", "a.json", "b.json"}, Files: files, Exit: []int{1}, Mentions: []string{mention}}
	}
	const line = "a dashboard line that is much like the one before it"
	aliases := "{apiVersion: v1, kind: A, a: &a [1,1,1,1,1,1,1,1,1,1], b: &b [" + strings.Repeat("*a,", 20) + "], c: [" + strings.Repeat("*b,", 50) + "]}"
	checked := func(text string, exit int, mentions ...string) *recorded.Case {
		return &recorded.Case{Args: []string{"check", "m.yaml"}, Files: map[string]string{"m.yaml": text}, Exit: []int{exit}, Mentions: mentions}
	}
	custom := func(item string, items int) string {
		return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.a.io}, spec: {group: a.io, scope: Cluster,
  names: {kind: A, plural: as}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object,
  properties: {list: {type: array, items: {type: integer, ` + item + `}}}}}}]}}
---
{apiVersion: a.io/v1, kind: A, metadata: {name: a}, list: [` + strings.Repeat("1,", items) + "]}\n"
	}
	keys := numbered(50_000, `"k%d":"v",`)
	for name, c := range map[string]*recorded.Case{
		"parentheses":                  template("{{ " + nested("(", "1", ")", 1_000_000) + " }}"),
		"if-blocks":                    template(nested("{% if true %}", "x", "{% endif %}", 200_000)),
		"hcl-parentheses":              module(nested("(", "1", ")", 1_000_000)),
		"hcl-negations":                module(nested("!", "true", "", 1_000_000)),
		"hcl-templates":                module(nested(`"${`, "1", `}"`, 200_000)),
		"aliases-that-kubectl-refuses": refused("m.yaml", aliases, "m.yaml"),
		"lines-deep-inside":            refused("m.yaml", "{apiVersion: v1, kind: A, a: "+nested("{a: ", `"`+strings.Repeat(`a\n`, 50_000)+`"`, "}", 900)+"}", "m.yaml"),
		"schema-times-items":           checked(custom("allOf: ["+strings.Repeat("{},", 20_000)+"]", 20_000), 2, "work limit"),
		"many-like-findings":           checked(custom("minimum: 2", 5000), 1, " 100 findings"),
		"many-duplicate-keys":          checked("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n"+strings.Repeat("  a: b\n", 50_000), 1, " 100 findings"),
		"ten-thousand-objects": rendered(
			"{% for i in range(10000) %}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c{{ i }} }, data: {n1: '{{ i }}'} }\n{% endfor %}\n",
			numbered(10_000, configMap("c%[1]d", `"n1":"%[1]d"`))),
		"five-megabyte-template": rendered(
			"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ 'd' }} }\ndata:\n  d: |\n"+strings.Repeat("    "+line+"\n", 90_000),
			configMap("d", `"d":"`+strings.Repeat(line+`\n`, 90_000)+`"`)),
		"diff-fifty-thousand-keys":         different(keys+`"last":"old-one"`, keys+`"last":"new-one"`, "new-one"),
		"diff-text-with-no-line-in-common": different(`"d":"`+numbered(60_000, `left%d\n`)+`"`, `"d":"`+numbered(60_000, `right%d\n`)+`"`, "data.d"),
	} {
		t.Run(name, func(t *testing.T) { runCase(t, c) })
	}
}
