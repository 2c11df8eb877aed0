package secret

import (
	"strings"
	"testing"
)

func TestLine(t *testing.T) {
	for _, c := range []struct {
		name, text string
		line       int
		want       string
	}{
		{"ordinary", "kind: ConfigMap\ndata:\n  a: {{ b }} c\n", 3, "  a: {{ b }} c"},
		{"in a Secret", "data:\n  a: aGVsbG8=\nkind: Secret\n", 2, "  a: ***"},
		{"the next document is no Secret", "kind: Secret\n---\na: b\n", 3, "a: b"},
		{"code stays, literals go", "kind: Secret\ndata:\n  a: x{{ b | default('hunter2') }}\n", 3, "  a: ***{{ b | default('***') }}"},
		{"telling name", "db_password: hunter2\n", 1, "db_password: ***"},
		{"HCL", "  api_key = \"hunter2\"\n", 1, "  api_key = ***"},
		{"env entry", "- name: TOKEN\n  value: hunter2\n", 2, "  value: ***"},
		{"block", "private_key: |\n  first: line\n", 2, "  ***"},
		{"deep in a block", "private_key: |\n  a:\n{% if b %}\n\n    c: d\n", 5, "    ***"},
		{"after a block", "a:\n  private_key: |\n    b\n  c:\n    d: e\n", 5, "    d: e"},
		{"a condition", "when: secret_name is defined and token\n", 1, "when: secret_name is defined and token"},
		{"a lookup", "password: \"{{ lookup('file', 'pw.txt') }}\"\n", 1, "password: \"{{ lookup('file', 'pw.txt') }}\""},
		{"a template of a Secret", "definition: \"{{ lookup('template', 'secret.j2') }}\"", 1, "definition: \"{{ lookup('template', 'secret.j2') }}\""},
		{"a Secret's metadata", "kind: Secret\nmetadata:\n  name: db\ndata:\n  a: b\n", 3, "  name: db"},
		{"a task after a Secret", "- k8s:\n    kind: Secret\n    data:\n      a: b\n- fail:\n  when: x > 1\n", 6, "  when: x > 1"},
		{"a ConfigMap beside a Secret", "- kind: Secret\n  data: {}\n- kind: ConfigMap\n  data:\n    a: b\n", 5, "    a: b"},
		{"a reference", "secretName: db\n", 1, "secretName: db"},
		{"a secret volume", "secret:\n  defaultMode: 0440\n", 2, "  defaultMode: 0440"},
		{"a list of passwords", "passwords:\n  - hunter2\n", 2, "  - ***"},
		{"a Secret in braces", "definition: {kind: Secret, data: {a: hunter2}}\n", 1, "definition: {kind: Secret, data: ***"},
		{"an entry without its indentation", "kind: Secret\nstringData:\n  a: b\nhunter2\n", 4, "***"},
		{"a sensitive default", "variable \"a\" {\n  default = \"hunter2\"\n  sensitive = true\n}\n", 2, "  default = ***"},
		{"HCL code", "  password = upper(var.x)\n", 1, "  password = upper(var.x)"},
		{"a typed Secret", "resource \"kubernetes_secret\" \"a\" {\n  data = {\n    a = \"hunter2\"\n", 3, "    a = ***"},
		{"pairs", "command: login user=a password=hunter2\n", 1, "command: login user=a password=***"},
		{"a literal", "cmd: kubectl create secret generic a --from-literal=k=hunter2", 1,
			"cmd: kubectl create secret generic a --from-literal=k=***"},
		{"a flag", "  --docker-password hunter2 \\\n", 1, "  --docker-password ***"},
		{"a login", "cmd: oc login -u {{ user }} -p hunter2", 1, "cmd: oc login -u {{ user }} -p ***"},
		{"a patch", `cmd: kubectl patch secret a -p '{"data":{"k":"aHVudGVy"}}'`, 1, "cmd: kubectl patch secret a -p ***"},
		{"a URL", "repo: https://bob:hunter2@example.com/a", 1, "repo: https://bob:***"},
		{"a port", "url: https://example.com:8443/a@b --retry 2", 1, "url: https://example.com:8443/a@b --retry 2"},
		{"past the end", "a\n", 2, ""},
		{"long", strings.Repeat("é", 1000), 1, strings.Repeat("é", maxWidth) + "…"},
	} {
		if got := NewExcerpt(c.text).Line(c.line); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// BenchmarkWholeFile quotes each line of a long map, as the comparison of a source by its text does.
func BenchmarkWholeFile(b *testing.B) {
	const lines = 5000
	text := "values:\n" + strings.Repeat("  size: 1\n", lines)
	for b.Loop() {
		excerpt := NewExcerpt(text)
		for number := range lines {
			excerpt.Line(number + 1)
		}
	}
}
