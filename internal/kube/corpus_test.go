package kube_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

func read(t testing.TB, text string) []*manifest.Object {
	t.Helper()
	objects, problems := manifest.Read(budget.New(t.Context(), budget.DefaultLimits()), &rendered.Document{Text: text})
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	return objects
}

func readFiles(t testing.TB, pattern string) (objects []*manifest.Object) {
	t.Helper()
	names, err := filepath.Glob(pattern)
	if err != nil || len(names) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		objects = append(objects, read(t, string(text))...)
	}
	return objects
}

// corpus returns valid objects that use most fields of every kind that a server has by default.
func corpus(t testing.TB) []*manifest.Object { return readFiles(t, "testdata/valid/*.yaml") }

// release is the target of the helpers below: the newest, or that of the server which the tests have started.
var release kube.Version

func asJSON(node *manifest.Node) string { return string(manifest.AppendJSON(nil, node)) }

func canonical(catalog *kube.Catalog, object *manifest.Object) *manifest.Object {
	object = object.Clone()
	catalog.Canonical(object)
	return object
}

func clean(object *manifest.Object) *manifest.Object {
	object = object.Clone()
	kube.NewCatalog(nil).For(release).Clean(object)
	return object
}

func findings(catalog *kube.Catalog, objects ...*manifest.Object) render.Diagnostics {
	return slices.DeleteFunc(catalog.Validate(newBudget(), objects, release), func(d render.Diagnostic) bool {
		return d.Severity != render.Error
	})
}

func definitionsIn(objects []*manifest.Object) []*manifest.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *manifest.Object) bool {
		return o.Kind() != "CustomResourceDefinition"
	})
}

// differences returns the top-level fields in which two objects differ.
func differences(left, right *manifest.Object, crds []*manifest.Object) (paths []string) {
	if left.Group() != "example.com" && schema.Find(left.APIVersion(), left.Kind()) != nil {
		crds = nil
	}
	pair := []*manifest.Object{left.Clone(), right.Clone()}
	catalog := kube.NewCatalog(crds).For(release)
	for _, object := range pair {
		kube.Lift(object)
		if !catalog.Namespaced(object) {
			object.Root.Get("metadata").Delete("namespace")
		}
	}
	catalog.Align(pair[0], pair[1])
	for _, object := range pair {
		catalog.Complete(object)
	}
	for _, field := range slices.Concat(pair[0].Root.Fields, pair[1].Root.Fields) {
		if !pair[0].Root.Get(field.Key).Equal(pair[1].Root.Get(field.Key)) && !slices.Contains(paths, field.Key) {
			paths = append(paths, field.Key)
		}
	}
	return paths
}

// variant is an object with one edit.
type variant struct {
	*manifest.Object
	edit string
}

// editor makes the variants of one object, by changing it in place and copying it.
type editor struct {
	object   *manifest.Object
	variants []variant
	// seen has the fields of structs that were edited while absent, which is done once for each kind.
	seen map[string]bool
}

// variantsOf returns the object with each of its values removed, repeated or replaced, and with each absent field set.
func variantsOf(object *manifest.Object) []variant {
	e := editor{object: object.Clone(), seen: map[string]bool{}}
	t := &schema.Type{}
	if kind := schema.Find(object.APIVersion(), object.Kind()); kind != nil {
		t = kind.Type()
	}
	e.visit("", e.object.Root, t)
	return e.variants
}

func (e *editor) keep(path, what string) {
	e.variants = append(e.variants, variant{e.object.Clone(), fmt.Sprintf("%s: %s %s", e.object, path, what)})
}

func (e *editor) visit(path string, node *manifest.Node, t *schema.Type) {
	t = t.For(node)
	inner := t.Item
	if inner == nil {
		inner = &schema.Type{}
	}
	items := node.Items
	fields := node.Fields
	for i, item := range items {
		node.Items = append(slices.Clone(items), item.Clone())
		e.keep(field.Index(path, i), "repeated")
		node.Items = items
		e.replace(field.Index(path, i), item, inner)
	}
	for i, entry := range fields {
		if path == "" && (entry.Key == "kind" || entry.Key == "apiVersion") ||
			path == "metadata" && entry.Key == "namespace" {
			continue
		}
		node.Fields = slices.Delete(slices.Clone(fields), i, i+1)
		e.keep(field.Join(path, entry.Key), "removed")
		node.Fields = slices.Clone(fields)
		if t.Shape != schema.Struct {
			node.Fields[i].Key = "Odd Key!"
			e.keep(field.Join(path, entry.Key), "renamed")
		}
		node.Fields = fields
		if f := t.Field(entry.Key); f != nil {
			inner = f.Type
		}
		e.replace(field.Join(path, entry.Key), entry.Value, inner)
	}
	if node.Kind == manifest.Map && (!e.seen[t.Name] || t.Name == "" || t.IgnoresUnknown()) {
		e.seen[t.Name] = true
		e.addAbsent(path, node, t)
	}
}

func (e *editor) addAbsent(path string, node *manifest.Node, t *schema.Type) {
	fields := node.Fields
	node.Fields = append(slices.Clone(fields), manifest.Field{Key: "unheardOf", Value: field.FromJSON("1")})
	e.keep(field.Join(path, "unheardOf"), "= 1")
	node.Fields = fields
	for _, f := range t.Fields {
		isOwned := t == schema.Metadata() &&
			!slices.Contains([]string{"generateName", "labels", "annotations", "finalizers"}, f.Name)
		if node.Get(f.Name) != nil || isOwned || f.Name == "status" {
			continue
		}
		for _, sample := range samples(f.Type, nil) {
			node.Fields = append(slices.Clone(fields), manifest.Field{Key: f.Name, Value: field.FromJSON(sample)})
			e.keep(field.Join(path, f.Name), "= "+sample)
			node.Fields = fields
		}
	}
}

func (e *editor) replace(path string, node *manifest.Node, t *schema.Type) {
	original := *node
	for _, sample := range samples(t, node) {
		*node = *field.FromJSON(sample)
		e.keep(path, "= "+sample)
	}
	*node = original
	e.visit(path, node, t)
}

// samples returns JSON values for a field, some valid for most fields and some for few.
func samples(t *schema.Type, present *manifest.Node) []string {
	shape := t.Shape
	if shape == schema.Any && present != nil {
		shape = [...]schema.Shape{
			schema.Any,
			schema.Bool,
			schema.IntOrString,
			schema.IntOrString,
			schema.List,
			schema.Map,
		}[present.Kind]
	}
	switch shape {
	case schema.Bool:
		return []string{"true", "false"}
	case schema.Int32, schema.Int64, schema.Number:
		return []string{"0", "1", "-1", "70000"}
	case schema.String:
		return []string{`""`, `"word"`, `"Odd Text!"`, `"a.b"`, `"/a/../b"`, `"` + strings.Repeat("long", 16) + `"`}
	case schema.IntOrString:
		return []string{"0", "1", "-1", "70000", `""`, `"word"`, `"80"`, `"150%"`}
	case schema.Quantity, schema.MilliQuantity:
		return []string{"0", `"-1"`, "0.0001", `"1e3"`, `"9Ti"`, `"1GB"`}
	case schema.Bytes:
		return []string{`""`, `"AA\nAA"`, `"not base64"`}
	case schema.List:
		if t.Item != nil && t.Item.Shape == schema.String {
			return []string{"[]", `[""]`, `["word"]`, `["Odd Text!"]`}
		}
		return []string{"[]", "[null]"}
	case schema.Map:
		return []string{"{}", `{"word": "1"}`}
	case schema.Struct:
		return []string{"{}", "null"}
	}
	return nil
}
