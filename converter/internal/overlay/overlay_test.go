package overlay

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/seeded"
	"github.com/kubeplain/kubeplain/render/kustomize"
)

var realKustomize = flag.String("kustomize", "", "the `PROGRAM` that builds the overlays, in place of the library")

func newBudget() *budget.Budget { return budget.New(context.Background(), budget.DefaultLimits()) }

func parse(text string) []*manifest.Object {
	objects, problems := manifest.Read(newBudget(), rendered.FromFile("test.yaml", text))
	if problems.HasErrors() {
		panic(fmt.Sprint(problems, text))
	}
	return objects
}

func environmentOf(name string, objects []*manifest.Object) *Environment {
	environment := &Environment{Name: name}
	for _, object := range objects {
		environment.Items = append(environment.Items, &Item{
			Path:      object.Kind() + "-" + object.Name() + ".yaml",
			Text:      manifest.AppendYAML(nil, object.Root),
			Objects:   []*manifest.Object{object},
			Shareable: true,
		})
	}
	return environment
}

func filesOf(environments []*Environment, layers *Layers) map[string]string {
	files := map[string]string{"base/kustomization.yaml": string(BaseKustomization(layers.Base))}
	for _, shared := range layers.Base {
		files["base/"+shared.Path] = string(shared.Text)
	}
	for i, layer := range layers.Overlays {
		dir := Folder(environments[i].Name)
		for folder, text := range layer.Kustomizations {
			files[path.Join(dir, folder, kustomize.FileName)] = string(text)
		}
		for _, item := range environments[i].Items {
			if patch := layer.Patches[item]; patch != nil {
				files[path.Join(dir, patch.Path)] = string(patch.Text)
			} else if layer.Bases[item] == nil {
				files[path.Join(dir, item.Path)] = string(item.Text)
			}
		}
	}
	return files
}

func TestForms(t *testing.T) {
	deployment := func(namespace, spec, container string) string {
		return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: " + namespace + "}, spec: {" +
			spec + "template: {spec: {containers: [{name: web, " + container + "}]}}}}"
	}
	thing := func(size string) string {
		return "{apiVersion: a.io/v1, kind: Thing, metadata: {name: web}, spec: {parts: [{name: a, x: 1, z: 1}, " +
			"{name: b, x: 1, z: 1}, {name: c, x: 1, z: 1}, {name: d, x: 1, z: 1}, {name: e, size: " + size + "}]}}"
	}
	const head = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n- ../../base\n"
	const patchHead = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n  namespace: a\nspec:\n"
	const container = "  template:\n    spec:\n      containers:\n      - name: web\n"
	for _, c := range []struct{ name, most, one, file, want string }{
		{
			"settings", deployment("a", "replicas: 1, ", "image: 'web:1'"),
			deployment("b", "replicas: 3, ", "image: 'web:2'"),
			"kustomization.yaml",
			head + "namespace: b\nimages:\n- name: web\n  newTag: \"2\"\nreplicas:\n- name: web\n  count: 3\n",
		},
		{
			"a removed field", deployment("a", "paused: true, ", "image: web"), deployment("a", "", "image: web"),
			"Deployment-web.patch.yaml", patchHead + "  paused: null\n",
		},
		{
			"the order of env", deployment("a", "", "env: [{name: A, value: a}, {name: C, value: c}]"),
			deployment("a", "", "env: [{name: A, value: a}, {name: B, value: b}, {name: C, value: c}]"),
			"Deployment-web.patch.yaml",
			patchHead + container + "        env:\n        - name: A\n        - name: B\n          value: b\n",
		},
		{
			"a list in a custom resource", thing("1"), thing("2"),
			"Thing-web.patch.yaml", "- op: replace\n  path: /spec/parts/4/size\n  value: 2\n",
		},
	} {
		environments := []*Environment{
			environmentOf("dev", parse(c.most)), environmentOf("prod", parse(c.one)),
			environmentOf("test", parse(c.most)),
		}
		layers, err := Split(Request{Environments: environments, NewBudget: newBudget})
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		if diff := cmp.Diff(c.want, filesOf(environments, layers)["overlays/prod/"+c.file]); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

const models = `
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: a}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: shop, annotations: {a/b: c}}, data: {a: b, c~d: "1\n2\n"}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web, namespace: shop}}
---
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop},
 spec: {ports: [{name: a, port: 53, protocol: TCP}, {name: b, port: 53, protocol: UDP}, {name: c, port: 80}]}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: web},
 subjects: [{kind: ServiceAccount, name: web, namespace: shop}, {kind: ServiceAccount, name: default, namespace: other}]}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {replicas: 1, template: {spec: {
 tolerations: [{key: a}, {key: b}], volumes: [{name: a, configMap: {name: web}}, {name: b, emptyDir: {}}],
 containers: [{name: a, image: "web:1", args: [a, b], env: [{name: A, value: a}, {name: B, value: b}, {name: C, value: c}]},
  {name: b, image: "proxy:1", ports: [{containerPort: 80}]}]}}}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web, namespace: shop},
 spec: {replicas: 2, template: {spec: {containers: [{name: a, image: "web:1"}]}}}}
---
{apiVersion: a.io/v1, kind: Thing, metadata: {name: a.b, namespace: shop}, spec: {parts: [{name: a, size: 1}, {name: b}], m: [[1], [2]]}}
---
{apiVersion: a.io/v1, kind: ClusterThing, metadata: {name: web}, spec: {image: "web:1", enabled: true}}
`

func randomValue(t *rapid.T) *manifest.Node {
	values := parse(`{apiVersion: v1, kind: A, values: [a, web, "web:2", "other/web:1.10", "web@sha256:ab", proxy, "yes", "1", "",
 "x\n y\n", "2020-01-01", 0, 3, 1.5, false, null, {}, [], {name: Z, value: z}, {$patch: delete}, [a], {a: null}]}`)
	return rapid.SampledFrom(values[0].Root.Get("values").Items).Draw(t, "value")
}

// mutate changes one place of an object, outside what names it. A text stays a text, a map a map and a list a list.
func mutate(t *rapid.T, object *manifest.Object) {
	var nodes []*manifest.Node
	for _, field := range object.Root.Fields {
		if field.Key != "apiVersion" && field.Key != "kind" && field.Key != "metadata" {
			field.Value.Walk(func(node *manifest.Node) { nodes = append(nodes, node) })
		}
	}
	if len(nodes) == 0 || rapid.IntRange(0, 9).Draw(t, "metadata") == 9 {
		key := rapid.SampledFrom([]string{"labels", "annotations"}).Draw(t, "key")
		if object.Root.Get("metadata").Delete(key) == nil {
			object.Root.Get("metadata").Set(key, manifest.NewMap(textField("x/y", "z")))
		}
		return
	}
	node := rapid.SampledFrom(nodes).Draw(t, "node")
	value := randomValue(t)
	size := len(node.Items) + len(node.Fields)
	place := rapid.IntRange(0, size).Draw(t, "place")
	switch {
	case node.Kind == manifest.Map && place < size:
		node.Fields = slices.Delete(node.Fields, place, place+1)
	case node.Kind == manifest.Map:
		node.Set("extra", value)
	case node.Kind == manifest.List && place < size:
		item := node.Items[place]
		node.Items = slices.Delete(node.Items, place, place+1)
		for range rapid.IntRange(0, 2).Draw(t, "copies") {
			node.Items = slices.Insert(node.Items, rapid.IntRange(0, len(node.Items)).Draw(t, "to"), item.Clone())
		}
	case node.Kind == value.Kind:
		*node = *value
	}
}

func TestEachOverlayBuildsItsSource(t *testing.T) {
	shared := 0
	patched := 0
	seeded.CheckSlow(t, func(t *rapid.T) {
		inBase, patches := checkRandomEnvironments(t)
		shared += inBase
		patched += patches
	})
	t.Logf("%d objects in bases, %d patches", shared, patched)
	if shared == 0 || patched == 0 {
		t.Error("full copies would pass too")
	}
}

func FuzzOverlays(f *testing.F) {
	f.Add(bytes.Repeat([]byte("some random choices"), 200))
	f.Fuzz(rapid.MakeFuzz(func(t *rapid.T) { checkRandomEnvironments(t) }))
}

// checkRandomEnvironments holds each overlay to its source, and counts the objects in the base and the patches.
func checkRandomEnvironments(t *rapid.T) (shared, patched int) {
	chosen := rapid.SliceOfNDistinct(rapid.SampledFrom(parse(models)), 1, 3, (*manifest.Object).Kind).Draw(t,
		"models")
	ownNamespaces := rapid.Bool().Draw(t, "namespaces")
	var environments []*Environment
	for i := range rapid.IntRange(1, 3).Draw(t, "environments") {
		name := fmt.Sprint("env", i)
		var objects []*manifest.Object
		for _, model := range chosen {
			object := model.Clone()
			object.Root.Walk(func(node *manifest.Node) {
				if node.Text == "shop" && ownNamespaces {
					node.Text = name
				}
			})
			for range rapid.IntRange(0, 3).Draw(t, "changes") {
				mutate(t, object)
			}
			object.Step = model.Kind()
			if rapid.IntRange(0, 9).Draw(t, "absent") < 9 {
				objects = append(objects, object)
			}
		}
		environments = append(environments, environmentOf(name, objects))
	}
	layers, err := Split(Request{Environments: environments, NewBudget: newBudget})
	if err != nil {
		t.Fatal(err)
	}
	shared = len(layers.Base)
	files := filesOf(environments, layers)
	for i, environment := range environments {
		patched += len(layers.Overlays[i].Patches)
		built := buildFiles(t, files, Folder(environment.Name))
		for _, item := range environment.Items {
			if !slices.ContainsFunc(built, func(object *manifest.Object) bool {
				return object.Root.Equal(item.Objects[0].Root)
			}) {
				t.Fatalf("%s does not build\n%s\nfrom %v", environment.Name, item.Text, files)
			}
		}
		if len(built) != len(environment.Items) {
			t.Fatalf("%s builds %d objects, want %d", environment.Name, len(built), len(environment.Items))
		}
	}
	return shared, patched
}

func buildFiles(t *rapid.T, files map[string]string, dir string) []*manifest.Object {
	if *realKustomize == "" {
		texts := map[string][]byte{}
		for name, text := range files {
			texts[name] = []byte(text)
		}
		objects, err := (&splitter{Request: Request{NewBudget: newBudget}}).build(texts, dir)
		if err != nil {
			t.Fatal(err)
		}
		return objects
	}
	top, err := os.MkdirTemp("", "overlays")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(top)
	for name, text := range files {
		name = filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	output, err := exec.Command(*realKustomize, "build", filepath.Join(top, dir)).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return parse(string(output))
}
