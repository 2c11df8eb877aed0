package ansible_test

import (
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible"
)

const loopTemplate = `{% for i in range(20000) %}
---
metadata:
  name: {{ ('Area_' ~ i) | lower | replace('_', '-') }}
data:
{% for key in ['north', 'east', 'south', 'west'] if key != 'south' or i is even %}
  {{ key }}: "{{ loop.index * i }}-{{ key | upper }}{{ '.' if loop.last else '' }}"
{% endfor %}
{% endfor %}
`

const deploymentTemplate = `kind: Deployment
metadata:
  name: {{ app.name }}
  labels:
    {{ labels | combine({'app': app.name}) | to_nice_yaml | indent(4) }}
spec:
  replicas: {{ app.replicas | default(1) | int }}
  image: {{ image | regex_replace(':.*$', '') }}
  checksum: {{ labels | to_json | hash('sha256') }}
{% for key, value in labels.items() %}
  - {name: {{ key | upper }}, value: {{ value | quote }}}
{% endfor %}
`

func benchmark(b *testing.B, template string) {
	vars := "{app: {name: shop}, labels: {team: a, tier: web}, registry: example.com, image: '{{ registry }}/shop:1'}"
	engine := newRenderer(b, b.TempDir(), ansible.Options{
		Options: renderer.Options{VarFiles: []render.VarFile{{Name: "vars.yml", Text: vars}}},
	})
	b.ReportAllocs()
	for b.Loop() {
		if result := renderText(b, engine, template); result.Diagnostics != nil || result.Unknowns != nil {
			b.Fatal(result.Diagnostics, result.Unknowns)
		}
	}
}

func BenchmarkLoop(b *testing.B) { benchmark(b, loopTemplate) }

func BenchmarkDeployment(b *testing.B) { benchmark(b, deploymentTemplate) }

func BenchmarkCounting(b *testing.B) {
	benchmark(b,
		"{% set ns = namespace(n=0) %}{% for i in range(100000) %}{% set ns.n = ns.n + 1 %}{% endfor %}{{ ns.n }}")
}

func BenchmarkManyTags(b *testing.B) {
	benchmark(b, strings.Repeat("{% if app.name == 'shop' %}a: {{ registry }}{% endif %}\n", 10_000))
}

func BenchmarkNew(b *testing.B) {
	dir := b.TempDir()
	for b.Loop() {
		newRenderer(b, dir, ansible.Options{})
	}
}
