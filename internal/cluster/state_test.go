package cluster_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/seeded"
)

func configMap(namespace, name, rest string) string {
	return "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + ", namespace: " + namespace + "}, " +
		rest + "}\n"
}

func send(t *testing.T, method cluster.Method, text string) cluster.Step {
	return cluster.Step{Name: "send", Action: cluster.Apply{Objects: read(t, text), Method: method}}
}

func names(objects []*manifest.Object) string {
	var listed []string
	for _, object := range objects {
		listed = append(listed, object.Name())
	}
	return strings.Join(listed, " ")
}

func TestTheEndStateMeansWhatWasServedAndLeavesTheStepsAlone(t *testing.T) {
	setup := read(t, labSetup)
	seeded.Check(t, func(t *rapid.T) {
		drawn := sequences.Draw(t, "sequence")
		steps := []cluster.Step{{Action: cluster.Apply{Objects: setup, Method: cluster.Create}}}
		for _, action := range drawn.actions {
			steps = append(steps, cluster.Step{Action: action, MayFail: true})
		}
		state := cluster.New(nil)
		for _, step := range steps {
			before := describe(step.Action)
			_, _ = state.Do(step) // many are refused
			if describe(step.Action) != before {
				t.Fatalf("changed: %s", before)
			}
		}
		end, _ := cluster.Fold(steps)
		want := get(t, state, drawn.target)
		if got := get(t, cluster.New(end.Objects), drawn.target); !got.Equal(want) {
			t.Fatalf("got  %s\nwant %s", asJSON(got), asJSON(want))
		}
	})
}

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: lab}
spec:
  template:
    spec:
      containers:
      - {name: app, image: "app:1"}
`

func TestAPatchedFieldHasItsOwnLineAndMarksAndOnlyDefaultsThatMatter(t *testing.T) {
	body := value(t, "spec: {template: {spec: {containers: [\n  {name: app, image: app}]}}}")
	body.Get("spec", "template", "spec", "containers").Items[0].Get("image").Mark(rendered.Protected)
	target := cluster.Query{Kind: "deploy", Namespace: "lab", Name: "web"}
	end, problems := cluster.Fold([]cluster.Step{
		send(t, cluster.CreateOrPatch, deployment),
		{Name: "patch", Action: cluster.Patch{Target: target, Body: body}},
	})
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	object := end.Objects[0]
	const want = `{"template":{"spec":{"containers":[{"name":"app","image":"app","imagePullPolicy":"IfNotPresent"}]}}}`
	if got := asJSON(object.Root.Get("spec")); got != want {
		t.Errorf("got %s", got)
	}
	container := object.Root.Get("spec", "template", "spec", "containers").Items[0]
	image := container.Get("image")
	if image.Range().String() != "patch.yaml:2" || !image.Contains(rendered.Protected) || container.Marks != 0 {
		t.Errorf("the image is at %v with the marks %v", image.Range(), image.Marks)
	}
	if object.Step != "send" || !slices.Equal(object.ChangedBy, []string{"patch"}) {
		t.Errorf("made by %q and changed by %q", object.Step, object.ChangedBy)
	}
}

func TestTheModulesApplyMergesOnlyListsThatItAppliedBefore(t *testing.T) {
	second := strings.Replace(deployment, "name: app", "name: other", 1)
	sidecar := cluster.Step{Action: cluster.Patch{
		Target: cluster.Query{Kind: "Deployment", Namespace: "lab", Name: "web"},
		Body:   value(t, "spec: {template: {spec: {containers: [{name: sidecar, image: a}]}}}"),
	}}
	for first, want := range map[cluster.Method]string{cluster.ModuleApply: "other sidecar", cluster.Create: "other"} {
		end, _ := cluster.Fold([]cluster.Step{
			send(t, first, deployment),
			sidecar,
			send(t, cluster.ModuleApply, second),
		})
		var got []string
		for _, container := range field.Get(end.Objects[0].Root, "spec.template.spec.containers").Items {
			got = append(got, container.Get("name").Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("after method %d: got %v", first, got)
		}
	}
}

func TestRepeats(t *testing.T) {
	one := configMap("lab", "a", "data: {k: one}")
	two := configMap("lab", "a", "data: {k: two}")
	for _, c := range []struct {
		method  cluster.Method
		objects int
		sent    int
	}{
		{cluster.AsWritten, 3, 3},
		{cluster.WriteFile, 2, 2},
		{cluster.CreateOrPatch, 1, 2},
	} {
		end, _ := cluster.Fold([]cluster.Step{send(t, c.method, one+one+two)})
		if len(end.Objects) != c.objects || len(end.Sent) != c.sent {
			t.Errorf("method %d: %d objects, %d sent", c.method, len(end.Objects), len(end.Sent))
		}
	}
	east := send(t, cluster.Create, one)
	east.Cluster = "east"
	end, problems := cluster.Fold([]cluster.Step{send(t, cluster.Create, one), east})
	if len(problems) > 0 || len(end.Sent) != 2 || end.Objects[1].Cluster != "east" {
		t.Errorf("two clusters met: %v", problems)
	}
}

func TestRefusals(t *testing.T) {
	kite := cluster.Query{Kind: "kt", Namespace: "lab", Name: "a"}
	absent := cluster.Query{Kind: "cm", Namespace: "lab", Name: "absent"}
	made := configMap("lab", "a", "data: {k: one}") + configMap("lab", "fixed", "immutable: true")
	doubling := strings.Repeat(`{op: copy, from: "", path: /a}, {op: copy, from: "", path: /b}, `, 30)
	apply := func(method cluster.Method, text string) cluster.Action { return send(t, method, text).Action }
	for i, c := range []struct {
		action cluster.Action
		want   error
	}{
		{apply(cluster.Create, made), cluster.ErrAlreadyExists},
		{apply(cluster.Replace, configMap("lab", "absent", "")), cluster.ErrNotFound},
		{apply(cluster.ServerSideApply, configMap("lab", "a", "data: {k: two}")), cluster.ErrConflict},
		{apply(cluster.ClientSideApply, configMap("lab", "fixed", "data: {k: two}")), cluster.ErrInvalid},
		{cluster.Patch{Target: kite, Body: value(t, "{}")}, cluster.ErrUnsupportedPatch},
		{cluster.Patch{Target: kite, Type: cluster.JSONPatch, Body: value(t, "["+doubling+"]")}, cluster.ErrInvalid},
		{cluster.Patch{Target: absent, Body: value(t, "{}")}, cluster.ErrNotFound},
		{cluster.Delete{Target: absent}, cluster.ErrNotFound},
		{cluster.Delete{Target: absent, IgnoreNotFound: true}, nil},
		{cluster.Delete{Target: cluster.Query{Kind: "cm", Labels: []string{"a in"}}}, cluster.ErrInvalid},
	} {
		state := newLab(t)
		do(t, state, send(t, cluster.Create,
			made+"---\n{apiVersion: example.com/v1, kind: Kite, metadata: {name: a, namespace: lab}}"))
		if _, err := state.Do(cluster.Step{Action: c.action}); !errors.Is(err, c.want) {
			t.Errorf("case %d: got %v, want %v", i, err, c.want)
		}
	}
}

func TestWhatTheRunDidNotMake(t *testing.T) {
	target := func(name string) cluster.Query { return cluster.Query{Kind: "cm", Namespace: "old", Name: name} }
	steps := []cluster.Step{
		{Action: cluster.Patch{Target: target("patched"), Body: value(t, "data: {k: new}")}},
		{Action: cluster.Delete{Target: target("deleted")}},
		{Action: cluster.Delete{Target: target("remade")}},
		send(t, cluster.Create, configMap("old", "remade", "")+configMap("old", "brief", "")),
		{Action: cluster.Delete{Target: target("brief")}},
	}
	end, problems := cluster.Fold(steps)
	if len(problems) > 0 || names(end.Objects) != "remade" || len(end.NotRendered) != 1 || len(end.Deletions) != 1 {
		t.Fatalf("got %+v, %v", end, problems)
	}
	given := read(t, configMap("old", "patched", "")+configMap("old", "deleted", ""))
	if end.Deletions[0].Covers(given[0]) || !end.Deletions[0].Covers(given[1]) {
		t.Errorf("the deletion is of %v", end.Deletions[0].Target)
	}
	end, _ = cluster.Fold(steps, given...)
	if names(end.Objects) != "patched remade" || len(end.NotRendered) != 0 || len(end.Deletions) != 1 {
		t.Errorf("with a given cluster: %+v", end)
	}
}

func TestANamespaceOrDefinitionTakesItsObjectsAlong(t *testing.T) {
	const kite = "---\n{apiVersion: example.com/v1, kind: Kite, metadata: {name: kite, namespace: other}}\n"
	for _, c := range []struct{ kind, name, want string }{
		{"ns", "lab", "kites.example.com kite"},
		{"crd", "kites.example.com", "lab map"},
	} {
		end, _ := cluster.Fold([]cluster.Step{
			send(t, cluster.Create, labSetup+kite+configMap("lab", "map", "")),
			{Action: cluster.Delete{Target: cluster.Query{Kind: c.kind, Name: c.name}}},
		})
		if got := names(end.Objects); got != c.want {
			t.Errorf("without the %s: %s", c.kind, got)
		}
	}
}

func TestReads(t *testing.T) {
	state := newLab(t)
	do(t, state, send(t, cluster.Create, `
{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: lab, labels: {tier: db}}, stringData: {k: v}}
---
{apiVersion: v1, kind: Secret, metadata: {name: b}, type: other}
---
{apiVersion: example.com/v1, kind: Kite, metadata: {name: c, namespace: lab}}
---
{apiVersion: other.io/v1, kind: Policy, metadata: {name: d}}`))
	for _, c := range []struct {
		query cluster.Query
		want  string
	}{
		{cluster.Query{Kind: "secrets"}, "b a"},
		{cluster.Query{Kind: "secret", Name: "b"}, "b"},
		{cluster.Query{Kind: "Secret", Name: "a"}, ""},
		{cluster.Query{Kind: "Secret", Labels: []string{"tier in (db,web)"}}, "a"},
		{cluster.Query{Kind: "Secret", Fields: []string{"type!=Opaque"}}, "b"},
		{cluster.Query{Kind: "kites.example.com", Namespace: "lab"}, "c"},
		{cluster.Query{APIVersion: "other.io/v1", Kind: "policies", Name: "d"}, "d"},
		{cluster.Query{Kind: "Namespace", Namespace: "ignored", Name: "lab"}, "lab"},
		{cluster.Query{Kind: "nodes"}, "unknown"},
		{cluster.Query{Kind: "cm", Namespace: "kube-system", Name: "coredns"}, "unknown"},
		{cluster.Query{Kind: "sa", Namespace: "lab", Name: "default"}, "unknown"},
	} {
		found, err := state.Read("", c.query)
		var got []string
		for _, root := range found {
			got = append(got, root.Get("metadata", "name").Text)
		}
		if errors.Is(err, cluster.ErrUnknown) {
			got = append(got, "unknown")
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%v: got %v, %v", c.query, got, err)
		}
	}
	served := get(t, state, cluster.Query{Kind: "Secret", Namespace: "lab", Name: "a"}).Get("data", "k")
	if served.Str() != "dg==" || !served.Contains(rendered.Protected) {
		t.Errorf("the Secret has %+v", served)
	}
}

func TestADryRunStoresNothing(t *testing.T) {
	state := cluster.New(nil)
	apply := cluster.Apply{Objects: read(t, deployment), Method: cluster.ClientSideApply, DryRun: true}
	outcome, err := state.Do(cluster.Step{Action: apply})
	if err != nil || !outcome.Changed() || outcome.Results[0].Object().Get("spec", "replicas") == nil {
		t.Errorf("got %+v, %v", outcome, err)
	}
	if end := state.End(); len(end.Objects)+len(end.Sent) > 0 {
		t.Errorf("got %+v", end)
	}
}
