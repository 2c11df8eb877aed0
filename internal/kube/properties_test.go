package kube_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/seeded"
	"github.com/kubeplain/kubeplain/render"
)

// eachNode visits the values below a node.
func eachNode(path string, node *manifest.Node, visit func(path string, node *manifest.Node)) {
	for i, item := range node.Items {
		visit(field.Index(path, i), item)
		eachNode(field.Index(path, i), item, visit)
	}
	for _, entry := range node.Fields {
		visit(field.Join(path, entry.Key), entry.Value)
		eachNode(field.Join(path, entry.Key), entry.Value, visit)
	}
}

func checkForms(t interface{ Errorf(string, ...any) }, catalog *kube.Catalog, crds []*manifest.Object, v variant) {
	once := canonical(catalog, v.Object)
	first := asJSON(once.Root)
	second := asJSON(canonical(catalog, once).Root)
	if first != second {
		t.Errorf("%s: the canonical form is not idempotent:\n%s\n%s", v.edit, first, second)
	}
	first = asJSON(clean(v.Object).Root)
	second = asJSON(clean(clean(v.Object)).Root)
	if first != second {
		t.Errorf("%s: the clean form is not idempotent:\n%s\n%s", v.edit, first, second)
	}
	for name, form := range map[string]*manifest.Object{"itself": v.Object, "its canonical form": once} {
		if paths := differences(v.Object, form, crds); paths != nil {
			t.Errorf("%s differs from %s at %v", v.edit, name, paths)
		}
	}
}

func TestFormsAreIdempotentAndEqualTheirSource(t *testing.T) {
	objects := corpus(t)
	catalog := kube.NewCatalog(objects)
	crds := definitionsIn(objects)
	for _, object := range objects {
		checkForms(t, catalog, crds, variant{object, object.String()})
		for some := range slices.Chunk(variantsOf(object), 11) { // the test against a server takes them all
			checkForms(t, catalog, crds, some[0])
		}
	}
}

// Values of any type in any place must neither upset the forms nor the rules.
func TestFormsHoldForMalformedObjects(t *testing.T) {
	objects := slices.Concat(corpus(t), readFiles(t, "testdata/removed.yaml"))
	catalog := kube.NewCatalog(objects)
	crds := definitionsIn(objects)
	values := []string{"null", "0", "7", "true", `""`, `"text"`, "[]", "[null]", "[[1]]", "{}", `{"name": null}`}
	seeded.Check(t, func(t *rapid.T) {
		object := rapid.SampledFrom(objects).Draw(t, "object").Clone()
		for range rapid.IntRange(1, 4).Draw(t, "edits") {
			var nodes []*manifest.Node
			eachNode("", object.Root, func(path string, node *manifest.Node) {
				if path != "kind" && path != "apiVersion" {
					nodes = append(nodes, node)
				}
			})
			*nodes[rapid.IntRange(0, len(nodes)-1).Draw(t, "place")] = *field.FromJSON(rapid.SampledFrom(values).Draw(t,
				"value"))
		}
		findings(catalog, object)
		kube.Lift(object)
		checkForms(t, catalog, crds, variant{object, asJSON(object.Root)})
	})
}

func TestEveryChangeIsReported(t *testing.T) {
	objects := corpus(t)
	catalog := kube.NewCatalog(objects)
	crds := definitionsIn(objects)
	for _, object := range objects {
		original := canonical(catalog, object)
		changed := original.Clone()
		eachNode("", changed.Root, func(path string, node *manifest.Node) {
			before := *node
			switch node.Kind {
			case manifest.Bool:
				*node = *manifest.NewBool(!node.IsTrue())
			case manifest.Map:
				node.Fields = append(slices.Clone(node.Fields), manifest.Field{
					Key:   "more",
					Value: manifest.NewString("x"),
				})
			case manifest.List:
				node.Items = append(slices.Clone(node.Items), manifest.NewString("x"))
			default:
				node.Text = "7" + node.Text
			}
			if differences(original, changed, crds) == nil {
				t.Errorf("%s: a change of %s is not reported", object, path)
			}
			*node = before
		})
	}
}

func TestTheCorpusIsValid(t *testing.T) {
	objects := corpus(t)
	for _, finding := range findings(kube.NewCatalog(objects), objects...) {
		t.Error(finding.Message)
	}
}

func TestPlaceholdersAreNoFindings(t *testing.T) {
	objects := corpus(t)
	catalog := kube.NewCatalog(objects)
	placeholder := render.Unknown{Name: "some.value"}.Placeholder()
	for _, object := range objects {
		eachNode("", object.Root, func(path string, node *manifest.Node) {
			before := *node
			*node = *manifest.NewString(placeholder)
			for _, finding := range findings(catalog, object) {
				t.Errorf("with a placeholder at %s: %s", path, finding.Message)
			}
			*node = before
		})
	}
}

func TestFindingsNeverQuoteASecret(t *testing.T) {
	for _, object := range corpus(t) {
		if !object.IsSecret() {
			continue
		}
		for _, v := range variantsOf(object) {
			for _, finding := range findings(kube.NewCatalog(nil), v.Object) {
				eachNode("", v.Root, func(path string, node *manifest.Node) {
					isValue := strings.HasPrefix(path, "data") || strings.HasPrefix(path, "stringData")
					if isValue && len(node.Text) > len("key") &&
						strings.Contains(finding.Message+finding.Hint, `"`+node.Text) {
						t.Errorf("%s: %s", v.edit, finding.Message)
					}
				})
			}
		}
	}
}
