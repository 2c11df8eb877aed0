package field_test

import (
	"testing"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

func TestPaths(t *testing.T) {
	node := field.FromJSON(`{"a": null, "b": 1, "list": [{"m": {}}, {"m": 2}, {"m": {"gone": 1}}]}`)
	field.Set(node, "a.made.c", field.FromJSON("3"))
	field.Set(node, "b.blocked", field.FromJSON("4"))
	field.EachMap(node, "list[].m", func(m *manifest.Node) {
		m.Set("seen", manifest.NewBool(field.Delete(m, "gone") != nil))
	})
	want := field.FromJSON(
		`{"a": {"made": {"c": 3}}, "b": 1, "list": [{"m": {"seen": false}}, {"m": 2}, {"m": {"seen": true}}]}`,
	)
	if !node.Equal(want) {
		t.Errorf("got %s", manifest.AppendJSON(nil, node))
	}
	if got := field.Join(field.Index(field.Join(field.Join("", "a"), "b"), 2), "c.d"); got != `a.b[2]["c.d"]` {
		t.Errorf("got %s", got)
	}
}

func TestAPlaceholderNeitherIsNorIsNot(t *testing.T) {
	node := field.FromJSON(`{"known": "a", "unknown": "__MISSING_x__"}`)
	if !field.All(field.Is("known", "a"), field.IsNot("known", "b"), field.IsNot("absent", "a"),
		field.Lacks("absent"))(node) {
		t.Error("a condition on known values does not hold")
	}
	if field.Any(field.Is("unknown", "a"), field.IsNot("unknown", "a"))(node) {
		t.Error("a condition on a placeholder holds")
	}
}
