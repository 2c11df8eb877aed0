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
		{"code stays, literals go", "kind: Secret\na: x{{ b | default('hunter2') }}\n", 2, "a: ***{{ b | default('***') }}"},
		{"telling name", "db_password: hunter2\n", 1, "db_password: ***"},
		{"HCL", "  api_key = \"hunter2\"\n", 1, "  api_key = ***"},
		{"env entry", "- name: TOKEN\n  value: hunter2\n", 2, "  value: ***"},
		{"block", "private_key: |\n  first: line\n", 2, "  ***"},
		{"deep in a block", "private_key: |\n  a:\n{% if b %}\n\n    c: d\n", 5, "    ***"},
		{"after a block", "a:\n  private_key: |\n    b\n  c:\n    d: e\n", 5, "    d: e"},
		{"past the end", "a\n", 2, ""},
		{"long", strings.Repeat("é", 1000), 1, strings.Repeat("é", maxWidth) + "…"},
	} {
		if got := NewExcerpt(c.text).Line(c.line); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
