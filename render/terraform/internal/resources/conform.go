package resources

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// ConformManifests does to the objects of kubernetes_manifest what the provider does before it sends them: it drops
// nulls, and converts scalars to the types of the kind's schema. That of a custom kind comes from a CRD among the
// steps' objects or the others.
func ConformManifests(steps []cluster.Step, others []*manifest.Object) {
	definitions := map[versionedKind]*manifest.Node{}
	addDefinitions(definitions, others)
	var objects []*manifest.Object
	for _, step := range steps {
		apply, _ := step.Action.(cluster.Apply)
		addDefinitions(definitions, apply.Objects)
		if step.Type == "kubernetes_manifest" {
			objects = append(objects, apply.Objects...)
		}
	}
	for _, object := range objects {
		object.Root.Walk(dropNulls)
		if kind := schema.Find(object.APIVersion(), object.Kind()); kind != nil {
			conform(object.Root, kind.Type())
			continue
		}
		if metadata := object.Root.Get("metadata"); metadata != nil {
			conform(metadata, schema.Metadata())
		}
		conformCustom(object.Root, definitions[versionedKind{object.APIVersion(), object.Kind()}])
	}
}

type versionedKind struct{ apiVersion, kind string }

// addDefinitions adds the OpenAPI schema of each version that a CRD among the objects defines.
func addDefinitions(definitions map[versionedKind]*manifest.Node, objects []*manifest.Object) {
	for _, object := range objects {
		if object.Kind() != "CustomResourceDefinition" {
			continue
		}
		spec := object.Root.Get("spec")
		for _, version := range spec.Get("versions").Elements() {
			apiVersion := spec.Get("group").Str() + "/" + version.Get("name").Str()
			key := versionedKind{apiVersion, spec.Get("names", "kind").Str()}
			definitions[key] = version.Get("schema", "openAPIV3Schema")
		}
	}
}

func dropNulls(node *manifest.Node) {
	node.Fields = slices.DeleteFunc(node.Fields, func(f manifest.Field) bool { return f.Value.Kind == manifest.Null })
	node.Items = slices.DeleteFunc(node.Items, func(item *manifest.Node) bool { return item.Kind == manifest.Null })
}

func conform(node *manifest.Node, ty *schema.Type) {
	switch ty.Shape {
	case schema.String, schema.Bytes:
		convertScalar(node, manifest.String)
	case schema.Bool:
		convertScalar(node, manifest.Bool)
	case schema.Int32, schema.Int64, schema.Number, schema.IntOrString:
		convertScalar(node, manifest.Number)
	}
	ty.EachChild(node, conform)
}

var openAPIKinds = map[string]manifest.Kind{
	"string":  manifest.String,
	"boolean": manifest.Bool,
	"integer": manifest.Number,
	"number":  manifest.Number,
}

func conformCustom(node, openAPI *manifest.Node) {
	if !openAPI.Is(manifest.Map) {
		return
	}
	if kind, isScalar := openAPIKinds[openAPI.Get("type").Str()]; isScalar {
		convertScalar(node, kind)
	} else if openAPI.Get("x-kubernetes-int-or-string").IsTrue() {
		convertScalar(node, manifest.Number)
	}
	for _, item := range node.Items {
		conformCustom(item, openAPI.Get("items"))
	}
	for _, field := range node.Fields {
		inner := openAPI.Get("properties", field.Key)
		if inner == nil {
			inner = openAPI.Get("additionalProperties")
		}
		conformCustom(field.Value, inner)
	}
}

// convertScalar leaves a value that cannot be converted as it is, for `check` to find.
func convertScalar(node *manifest.Node, kind manifest.Kind) {
	switch {
	case kind == manifest.String && (node.Kind == manifest.Number || node.Kind == manifest.Bool):
		node.Kind = kind
	case node.Kind != manifest.String:
	case kind == manifest.Bool && (node.Text == "true" || node.Text == "false"):
		node.Kind = kind
	case kind == manifest.Number:
		if number := manifest.NewNumber(node.Text); number != nil {
			node.Kind = kind
			node.Text = number.Text
		}
	}
}
