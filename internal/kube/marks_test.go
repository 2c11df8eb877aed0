package kube_test

import (
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// canary is in no table, and is valid in no field that has a format.
const canary = "Amber Kite!"

func TestProtectedTextKeepsItsMarkAndIsNeverQuoted(t *testing.T) {
	objects := corpus(t)
	catalog := kube.NewCatalog(objects)
	check := func(object *manifest.Object, path string) {
		for _, finding := range findings(catalog, object) {
			if strings.Contains(finding.Message+finding.Hint, canary) {
				t.Errorf("%s: %s", path, finding.Message)
			}
		}
		form := object.Clone()
		kube.Lift(form)
		catalog.Complete(form)
		form.Root.Walk(func(node *manifest.Node) {
			holds := strings.Contains(strings.ToLower(node.Text), strings.ToLower(canary)) || node.Get(canary) != nil
			if holds && !node.Marks.Has(rendered.Protected) {
				t.Errorf("%s: %s has lost a mark", path, object)
			}
		})
	}
	for _, object := range objects {
		eachNode("", object.Root, func(path string, node *manifest.Node) {
			if node == object.Root.Get("kind") || node == object.Root.Get("apiVersion") {
				return
			}
			before := *node
			*node = *manifest.NewString(canary)
			if before.Kind == manifest.Map {
				*node = *manifest.NewMap(manifest.Field{Key: canary, Value: manifest.NewString("x")})
			}
			node.Mark(rendered.Protected)
			check(object, path)
			*node = before
		})
	}
}

func TestMarksFollowAValueThatChangesItsForm(t *testing.T) {
	for _, c := range []struct{ text, from, to string }{
		{`{apiVersion: v1, kind: Secret, stringData: {a: b}}`, "stringData a", "data a"},
		{`{apiVersion: v1, kind: ResourceQuota, spec: {hard: {cpu: 0.5}}}`, "spec hard cpu", "spec hard cpu"},
		{
			`{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, spec: {},
			metadata: {annotations: {autoscaling.alpha.kubernetes.io/behavior:
			'{"ScaleUp": {"SelectPolicy": "Min"}}'}}}`,
			"metadata annotations autoscaling.alpha.kubernetes.io/behavior", "spec behavior scaleUp selectPolicy",
		},
	} {
		object := read(t, c.text)[0]
		object.Root.Get(strings.Fields(c.from)...).Mark(rendered.Protected)
		kube.Lift(object)
		kube.NewCatalog(nil).Canonical(object)
		if !object.Root.Get(strings.Fields(c.to)...).Contains(rendered.Protected) {
			t.Errorf("%s is not protected in %s", c.to, asJSON(object.Root))
		}
	}
}

func TestPlaceholdersAreFoundByMarkTextOrKey(t *testing.T) {
	unknown := render.Unknown{Name: "a"}.Placeholder()
	objects := read(t, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, labels: {"`+unknown+`": b}},
spec: {replicas: 1, paused: "`+unknown+`"}}`)
	objects[0].Root.Get("spec", "replicas").Mark(rendered.Placeholder)
	if found := kube.Placeholders(objects); len(found) != 3 || found[0].Code != "placeholder" {
		t.Errorf("got %v", found)
	}
	kube.NewCatalog(nil).Canonical(objects[0])
	if objects[0].Root.Get("spec", "replicas") == nil {
		t.Error("a placeholder was dropped as a default")
	}
}

func TestObjectsOfDifferentClustersAreNoDuplicates(t *testing.T) {
	objects := read(t, strings.Repeat("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n", 2))
	objects[1].Cluster = "east"
	if found := findings(kube.NewCatalog(nil), objects...); len(found) > 0 {
		t.Errorf("got %v", found)
	}
}
