package k8s

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/seeded"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func newRuntime(t *testing.T) *py.Runtime {
	return py.NewRuntime(budget.New(t.Context(), budget.DefaultLimits()))
}

func drawValue(t *rapid.T, depth int) py.Value {
	switch kind := rapid.IntRange(0, 3+2*min(depth, 1)).Draw(t, "kind"); kind {
	case 0:
		return rapid.String().Draw(t, "text")
	case 1:
		return rapid.SampledFrom([]py.Value{nil, true, "yes", "010", "~", strings.Repeat("long ", 300)}).Draw(t, "word")
	case 2:
		return rapid.Int().Draw(t, "integer")
	case 3:
		return rapid.Float64Range(-1e30, 1e30).Draw(t, "float")
	default:
		list, dict := py.NewList(), &py.Dict{}
		for range rapid.IntRange(0, 3).Draw(t, "size") {
			list.Append(drawValue(t, depth-1))
			key, _ := drawValue(t, 0).(string)
			dict.Set(key, list.At(list.Len()-1))
		}
		return []py.Value{list, dict}[kind-4]
	}
}

func TestDocumentReadsAsTheJSONThatIsSent(t *testing.T) {
	r := newRuntime(t)
	seeded.Check(t, func(t *rapid.T) {
		object := py.DictOf("spec", drawValue(t, 3))
		text := Definition{Object: object, Node: &pyyaml.Node{}}.Document(r, render.Range{}).Text
		var got, want any
		if err := yaml.Unmarshal([]byte(text), &got); err != nil {
			t.Fatalf("%v\n%s", err, text)
		} else if err := json.Unmarshal([]byte(r.JSON(object, py.JSONOptions{})), &want); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("%s\n%s", text, diff)
		}
	})
}

func TestFind(t *testing.T) {
	objects, err := ParseObjects([]string{
		`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "b", "namespace": "x", "labels": {"tier": "web"}}, "status": {"phase": "Running"}}`,
		`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a", "namespace": "y", "labels": {"tier": "db", "old": ""}}}`,
		`{"apiVersion": "other.example.com/v1", "kind": "Pod", "metadata": {"name": "c"}}`,
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ namespace, labels, fields, want string }{
		{want: "ba"},
		{namespace: "y", want: "a"},
		{labels: "tier in (web, db),!old", want: "b"},
		{labels: "tier!=web", want: "a"},
		{fields: "status.phase=Running", want: "b"},
	} {
		query, got := Query{Identity{APIVersion: "v1", Kind: "pod", Namespace: c.namespace}, []string{c.labels}, []string{c.fields}}, ""
		for _, object := range NewCluster(objects).Find(newRuntime(t), query) {
			got += Text(object, "metadata", "name")
		}
		if got != c.want {
			t.Errorf("%+v finds %q", c, got)
		}
	}
}
