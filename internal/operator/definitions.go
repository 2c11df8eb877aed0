package operator

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/kube/crd"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

const definitionKind = "CustomResourceDefinition"

// definitionFolders are where the layouts of the SDK keep CRDs, the current one first.
var definitionFolders = []string{"config/crd/bases", "config/crd", "deploy/crds", "crds", "deploy", "bundle"}

// searchDepth is enough for a bundle under deploy/olm-catalog.
const searchDepth = 4

func definitionsAmong(objects []*manifest.Object) []*manifest.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool {
		// A kustomize patch of a CRD has no names.
		return object.Kind() != definitionKind || object.Root.Get("spec", "names", "kind") == nil
	})
}

// definitionOf returns the last of the CRDs that defines an object's kind, or nil.
func definitionOf(object *manifest.Object, definitions []*manifest.Object) *manifest.Object {
	for _, definition := range slices.Backward(definitions) {
		spec := definition.Root.Get("spec")
		if spec.Get("group").Str() == object.Group() && spec.Get("names", "kind").Str() == object.Kind() {
			return definition
		}
	}
	return nil
}

// definitions returns the CRDs of the first folder that defines the resource's kind.
func (o *Operator) definitions(resource *manifest.Object) ([]*manifest.Object, render.Diagnostics) {
	var unread render.Diagnostics
	for _, folder := range definitionFolders {
		var found []*manifest.Object
		for _, path := range o.manifestsIn(o.resolve(folder), searchDepth) {
			text, err := o.files.ReadText(path)
			if err != nil {
				unread = append(unread, render.Diagnose(err, render.Range{File: o.files.Name(path)}, render.CodeFile))
			}
			if !strings.Contains(text, definitionKind) {
				continue
			}
			objects, problems := o.readObjects(o.files.Name(path), text)
			found = append(found, definitionsAmong(objects)...)
			if problems.HasErrors() && strings.Contains(text, resource.Kind()) {
				unread = append(unread, problems...)
			}
		}
		if definitionOf(resource, found) != nil {
			return found, nil
		}
		if unread.HasErrors() {
			break // the CRD may be in that file, and a copy elsewhere may be out of date
		}
	}
	return nil, unread
}

// admit does to the resource what the server does before the operator sees it.
func (o *Operator) admit(run *Reconcile) (problems render.Diagnostics) {
	resource := run.Resource
	catalog := kube.NewCatalog(run.Definitions)
	if definition := definitionOf(resource, run.Definitions); definition != nil {
		problems = o.applySchema(run, definition, catalog)
	} else if schema.Find(resource.APIVersion(), resource.Kind()) == nil {
		problems = render.Diagnostics{{
			Severity: render.Warning,
			Code:     Code,
			Range:    resource.Root.Get("kind").Range(),
			Message:  "no CRD was found for " + resource.Kind() + ", so its defaults are not applied",
			Hint:     "put it in " + definitionFolders[0] + ", or name it with --crds",
		}}
	}
	kube.Decode(resource)
	catalog.Default(resource)
	placeDefaults(resource.Root, catalog.CustomSchema(resource))
	metadata := resource.Root.Get("metadata")
	if !catalog.Namespaced(resource) {
		metadata.Delete("namespace")
	} else if resource.Namespace() == "" {
		metadata.Set("namespace", manifest.NewString("default"))
	}
	return problems
}

// placeDefaults gives what a schema, which may be nil, has filled in the line of its default. That is the one to edit.
func placeDefaults(node, schema *manifest.Node) {
	if given := schema.Get("default"); given != nil && node.Range().File == "" {
		node.Walk(func(part *manifest.Node) { part.At(given.Range()) })
		return
	}
	property := crd.Properties(schema)
	for _, field := range node.Fields {
		placeDefaults(field.Value, property(field.Key))
	}
	for _, item := range node.Items {
		placeDefaults(item, schema.Get("items"))
	}
}

// applySchema prunes the resource, and warns of what the server would drop or refuse.
func (o *Operator) applySchema(run *Reconcile, written *manifest.Object, catalog *kube.Catalog) render.Diagnostics {
	resource := run.Resource
	lifted := written.Clone()
	kube.Lift(lifted)
	definition := crd.Read(lifted.Root)
	if !slices.Contains(definition.Served(), resource.APIVersion()) {
		at := resource.Root.Get("apiVersion").Range()
		problem := render.Errorf(at, Code, "the CRD of %s does not serve %s", resource.Kind(), resource.APIVersion())
		return render.Diagnostics{*problem.WithHint("it serves %s", strings.Join(definition.Served(), ", "))}
	}
	// Before v1, a CRD keeps unknown fields unless it says otherwise.
	preserves := written.Root.Get("spec", "preserveUnknownFields")
	if preserves.IsTrue() || preserves == nil && written.APIVersion() != lifted.APIVersion() {
		return nil
	}
	findings := catalog.Validate(o.budget, []*manifest.Object{resource}, run.Release)
	for i := range findings {
		if findings[i].Code != render.CodeLimit {
			findings[i].Severity = render.Warning
		}
	}
	prune(resource.Root, definition.Schema(resource.APIVersion()), true)
	return findings
}

// prune drops the fields that a schema does not name. A whole object keeps its apiVersion, kind and metadata.
func prune(node, openAPI *manifest.Node, isObject bool) {
	if !openAPI.Is(manifest.Map) {
		return
	}
	keepsUnknown := openAPI.Get("x-kubernetes-preserve-unknown-fields").IsTrue() ||
		openAPI.Get("additionalProperties").IsTrue()
	isObject = isObject || openAPI.Get("x-kubernetes-embedded-resource").IsTrue()
	for _, item := range node.Items {
		items := openAPI.Get("items")
		if keepsUnknown && items.Is(manifest.Map) { // a list hands that on to its items
			items = manifest.NewMap(slices.Clone(items.Fields)...)
			items.Set("x-kubernetes-preserve-unknown-fields", manifest.NewBool(true))
		}
		prune(item, items, false)
	}
	property := crd.Properties(openAPI)
	node.Fields = slices.DeleteFunc(node.Fields, func(field manifest.Field) bool {
		if isObject && slices.Contains([]string{"apiVersion", "kind", "metadata"}, field.Key) {
			return false
		}
		prune(field.Value, property(field.Key), false)
		return property(field.Key) == nil && !keepsUnknown
	})
}
