package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/secret"
)

func read(t testing.TB, text string) []*manifest.Object {
	t.Helper()
	objects, problems := manifest.Read(budget.New(t.Context(), budget.DefaultLimits()), &rendered.Document{Text: text})
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	return objects
}

func spell(node *manifest.Node) string {
	if node == nil {
		return "-"
	}
	return string(manifest.AppendJSON(nil, node))
}

// lines has a line for each change, and for each object that only one side has.
func lines(result diff.Result) (out []string) {
	for _, object := range result.Objects {
		if len(object.Changes) == 0 {
			out = append(out, fmt.Sprint(object.Status, " ", object.Kind, " ", object.Namespace, "/", object.Name))
		}
		for _, change := range object.Changes {
			out = append(out, change.Path+" "+spell(change.Left.Value)+" "+spell(change.Right.Value))
		}
	}
	return out
}

func object(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: web, %s}, %s}\n---\n", apiVersion, kind, metadata, rest)
}

func pod(container string) string {
	return object("v1", "PodTemplate", "", "template: {spec: {containers: [{name: web, image: 'web:1', "+container+"}]}}")
}

func service(metadata, port string) string {
	return object("v1", "Service", metadata, "spec: {type: NodePort, ports: [{port: 80, "+port+"}]}")
}

func definition(size int) string {
	return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", fmt.Sprintf(`spec: {group: example.com, names: {kind: Kite},
		versions: [{name: v1, schema: {openAPIV3Schema: {properties: {size: {default: %d}}}}}]}`, size))
}

func TestCompare(t *testing.T) {
	const web = "template.spec.containers[name=web]"
	for _, c := range []struct {
		name, left, right string
		want              []string
	}{
		{"a default shows its value", pod(""), pod("imagePullPolicy: Never"), []string{web + `.imagePullPolicy "IfNotPresent" "Never"`}},
		{"an added value has no defaults", pod(""), pod("ports: [{containerPort: 80}]"), []string{web + `.ports - [{"containerPort":80}]`}},
		{"items by key", pod("env: [{name: A}, {name: B, value: '1'}]"), pod("env: [{name: B, value: '2'}, {name: C.d}]"), []string{
			web + `.env[name=A] {"name":"A"} -`, web + `.env[name=B].value "1" "2"`, web + `.env[name="C.d"] - {"name":"C.d"}`,
		}},
		{"order of keyed items", pod("env: [{name: A}, {name: B}]"), pod("env: [{name: B}, {name: A}]"), []string{web + `.env ["name=A","name=B"] ["name=B","name=A"]`}},
		{"items by place", pod("args: [a, b, c, d]"), pod("args: [x, a, b, e, d]"), []string{web + `.args[0] - "x"`, web + `.args[3] "c" "e"`}},
		{"order without meaning", pod("ports: [{containerPort: 1}, {containerPort: 2}]"), pod("ports: [{containerPort: 2}, {containerPort: 1}]"), nil},
		{"repeated objects pair in order", pod("") + pod("tty: true"), pod(""), []string{"removed PodTemplate lab/web"}},
		{"the namespace stands in", service("", ""), service("namespace: lab", ""), nil},
		{"but does not override", service("", ""), service("namespace: other", ""), []string{"removed Service lab/web", "added Service other/web"}},
		{"an allocated port", service("", ""), service("uid: a", "nodePort: 30001"), nil},
		{"a chosen port", service("", "nodePort: 30002"), service("uid: a", "nodePort: 30001"), []string{"spec.ports[port=80].nodePort 30002 30001"}},
		{"two clusters allocate", service("uid: b", "nodePort: 30002"), service("uid: a", "nodePort: 30001"), nil},
		{"one object does not", service("uid: a", "nodePort: 30002"), service("uid: a", "nodePort: 30001"), []string{"spec.ports[port=80].nodePort 30002 30001"}},
		{"a null entry is empty or absent in a dump", object("v1", "Secret", "labels: {a: null}", "stringData: {b: null}"), object("v1", "Secret", "uid: a", "data: {b: ''}"), nil},
		{"but is not a value", service("labels: {a: null}", ""), service("uid: a, labels: {a: b}", ""), []string{`metadata.labels.a null "b"`}},
		{"and in doubt in a source", service("labels: {a: null}", ""), service("labels: {a: ''}", ""), []string{`metadata.labels.a null ""`}},
		{"a CRD's default", definition(1) + object("example.com/v1", "Kite", "", ""), definition(1) + object("example.com/v1", "Kite", "", "size: 1"), nil},
		{"each side's own CRD", definition(1) + object("example.com/v1", "Kite", "", ""), definition(2) + object("example.com/v1", "Kite", "", ""), []string{
			"spec.versions[name=v1].schema.openAPIV3Schema.properties.size.default 1 2", "size 1 2",
		}},
	} {
		got := lines(diff.Compare(read(t, c.left), read(t, c.right), diff.Options{Namespace: "lab"}))
		if delta := cmp.Diff(c.want, got); delta != "" {
			t.Errorf("%s: %s", c.name, delta)
		}
	}
}

func TestMasking(t *testing.T) {
	const held = `{"apiVersion":"v1","kind":"Secret","stringData":{"key":"VALUE"}}`
	for name, text := range map[string]string{
		"stringData":       object("v1", "Secret", "", "stringData: {key: VALUE, same: unchanged-one}"),
		"data":             object("v1", "Secret", "", "data: {key: VALUE}"),
		"a misspelt field": object("v1", "Secret", "", "stringdata: [VALUE]"),
		"a tool's copy":    object("v1", "Secret", "annotations: {kapp.k14s.io/original: VALUE}", ""),
		"a wrapped Secret": object("example.com/v1", "Bundle", "", "objects: ["+held+"]"),
		"one as JSON":      object("v1", "ConfigMap", "", "data: {a: '"+held+"'}"),
		"a known secret":   pod("args: [--token=vault-VALUE]"),
		"one as a key":     pod("env: [{name: vault-VALUE}]"),
	} {
		known := &secret.Set{}
		known.Add("vault-amber-kite")
		known.Add("vault-slate-reed")
		compare := func(options diff.Options, right string) (shown string, objects []diff.Object) {
			result := diff.Compare(read(t, strings.ReplaceAll(text, "VALUE", "amber-kite")), read(t, strings.ReplaceAll(right, "VALUE", "slate-reed")), options)
			return strings.Join(lines(result), "\n") + spell(result.Objects[0].Left.Value) + spell(result.Objects[0].Right.Value), result.Objects
		}
		for _, right := range []string{text, ""} {
			shown, objects := compare(diff.Options{Secrets: known}, right)
			for _, secret := range []string{"amber", "slate", "YW1iZXI", "c2xhdGU", "unchanged", "dW5jaGFuZ2Vk"} {
				if strings.Contains(shown, secret) {
					t.Errorf("%s: %s is in %s", name, secret, shown)
				}
			}
			if objects[0].Left.Value.Equal(objects[0].Right.Value) {
				t.Errorf("%s: the masks hide that there is a difference", name)
			}
		}
		if shown, _ := compare(diff.Options{Secrets: known, ShowSecrets: true}, text); strings.Contains(shown, secret.Masked) {
			t.Errorf("%s: masked though asked for: %s", name, shown)
		}
	}
}

func BenchmarkCompare(b *testing.B) {
	many := func(format string, count int, last string) (text string) {
		var out strings.Builder
		for i := range count {
			fmt.Fprintf(&out, format, i)
		}
		return out.String() + last
	}
	for name, sides := range map[string][2]string{
		"objects":    {many(strings.Replace(pod(""), "web", "web-%d", 1), 1000, ""), many(strings.Replace(pod(""), "web", "web-%d", 1), 1000, pod(""))},
		"keyed list": {pod("env: [" + many("{name: A%d, value: a},", 10000, "]")), pod("env: [" + many("{name: A%d, value: b},", 10000, "]"))},
		"plain list": {pod("args: [" + many("a%d,", 10000, "]")), pod("args: [x, " + many("a%d,", 10000, "y]"))},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				diff.Compare(read(b, sides[0]), read(b, sides[1]), diff.Options{})
			}
		})
	}
}
