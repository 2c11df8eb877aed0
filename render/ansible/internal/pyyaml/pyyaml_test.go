package pyyaml

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/seeded"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func newRuntime(t *testing.T) *py.Runtime {
	return py.NewRuntime(budget.New(t.Context(), budget.DefaultLimits()))
}

func TestReadResolvesAsPyYAML(t *testing.T) {
	for text, want := range map[string]string{
		"[yes, n, ~, 0644, 09, 1_0, 1:30, 1e3, 1.0e+3, '1']": "[True, 'n', None, 420, '09', 10, 90, '1e3', 1000.0, '1']",
		"a: &x {p: 1, q: 1}\nb: {z: 1, q: 2, <<: *x}":        "{'a': {'p': 1, 'q': 1}, 'b': {'p': 1, 'q': 2, 'z': 1}}",
		"{a: 1, b: 2, a: 3}":                                 "{'a': 3, 'b': 2}",
		`{"json": 1e3}`:                                      "{'json': 1000.0}",
		"2024-01-15":                                         "datetime.date(2024, 1, 15)",
		"":                                                   "None",
		"a: 1\nb: {{ c }}":                                   "v.yml:2:5: a list or dictionary cannot be a key",
		"a: &a [*a]":                                         "nesting limit",
		"a: 1\n---\nb: 1":                                    "expected one YAML document",
		"a: !nosuch 1":                                       "v.yml:1:4: the value has a YAML tag that is not supported here",
	} {
		node, err := ReadOne("v.yml", text)
		if err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		} else if err == nil && newRuntime(t).Repr(node.Data(nil)) != want {
			t.Errorf("%q: got %s, want %s", text, newRuntime(t).Repr(node.Data(nil)), want)
		}
	}
}

func TestNodesKeepTheirLines(t *testing.T) {
	for _, text := range []string{"a: 1\nb:\n  c: x", "{\"a\": 1,\n\"b\":\n{\"c\": \"x\"}}"} {
		if node, err := ReadOne("v.yml", text); err != nil || node.Get("b").Get("c").Line != 3 {
			t.Errorf("%q: got %+v, %v", text, node, err)
		}
	}
}

func values(depth int) *rapid.Generator[py.Value] {
	words := rapid.SampledFrom([]string{
		"a",
		" ",
		"\n",
		": ",
		" #",
		"-",
		"'",
		`"`,
		"\t",
		"é",
		"😀",
		"yes",
		"1",
		"[",
		strings.Repeat("long ", 9),
	})
	texts := rapid.Map(rapid.SliceOfN(words, 0, 8), func(parts []string) py.Value { return strings.Join(parts, "") })
	if depth == 0 {
		return rapid.OneOf(texts, rapid.Int().AsAny(), rapid.Bool().AsAny(), rapid.Float64().AsAny(),
			rapid.Just[py.Value](nil))
	}
	return rapid.OneOf(values(0), rapid.Custom(func(t *rapid.T) py.Value {
		items := rapid.SliceOfN(values(depth-1), 0, 4).Draw(t, "items")
		dict := &py.Dict{}
		if rapid.Bool().Draw(t, "list") {
			return py.NewList(items...)
		}
		for _, item := range items {
			dict.Set(texts.Draw(t, "key"), item)
		}
		return dict
	}))
}

func TestDumpReadsBack(t *testing.T) {
	seeded.Check(t, func(q *rapid.T) {
		r := newRuntime(t)
		v := values(3).Draw(q, "value")
		text := Dump(r, v, DumpOptions{
			Flow:      rapid.SampledFrom([]py.Value{nil, true, false}).Draw(q, "flow"),
			Indent:    4,
			LineBreak: "\n",
		})
		if nodes, err := Read("", text); err != nil || !r.Equal(nodes[0].Data(nil), v) {
			q.Fatalf("%s was written as\n%s(%v)", r.Repr(v), text, err)
		}
	})
}

func FuzzReadOne(f *testing.F) {
	f.Add("a: &x [1:30.5, 0x_f, 2001-12-14 21:59:43.10 -5]\nb: {<<: {c: *x}, d: !unsafe e}")
	f.Add(`{"a": [1.5, {"__ansible_vault": "x"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if node, err := ReadOne("v.yml", text); (node == nil) == (err == nil) {
			t.Errorf("got %v and %v", node, err)
		}
	})
}
