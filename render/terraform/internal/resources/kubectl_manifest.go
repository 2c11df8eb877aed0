package resources

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

const (
	yamlBody          = "yaml_body"
	overrideNamespace = "override_namespace"
	sensitiveFields   = "sensitive_fields"
)

// renderKubectlManifest sends what version 1.19 of the gavinbunney/kubectl provider would.
func renderKubectlManifest(i *Instance) cluster.Action {
	encoded, origin := i.encodedBody()
	given := encoded
	if encoded == cty.NilVal {
		given = i.Argument(yamlBody, cty.String)
	}
	body, hasBody := i.Require(yamlBody, given)
	namespace, hasNamespace := i.Require(overrideNamespace, i.Argument(overrideNamespace, cty.String))
	switch {
	case !hasBody || !hasNamespace:
		return nil
	case !given.IsKnown() || isOnlyPlaceholder(body):
		return unknownBody(yamlBody)
	case body.IsNull():
		i.reportAbsent(yamlBody)
		return nil
	}
	override := Tree(namespace, Origin{At: i.RangeOf(overrideNamespace)})
	if i.Raw {
		i.addRawBody(body, override.Str())
		return nil
	}
	var object *manifest.Object
	if encoded == cty.NilVal {
		object = i.readBody(body)
	} else {
		object = i.encodedObject(body, origin)
	}
	if object == nil {
		return nil
	}
	if override.Str() != "" {
		if !object.Root.Get("metadata").Is(manifest.Map) {
			object.Root.Set("metadata", manifest.NewMap())
		}
		object.Root.Get("metadata").Set("namespace", override)
	}
	i.protectFields(object.Root)
	return i.apply(object, body)
}

// isOnlyPlaceholder reports whether a text has nothing but what stands for missing values, as yamlencode(var.x) has.
func isOnlyPlaceholder(body cty.Value) bool {
	text, marks := body.Unmark()
	if text.Type() != cty.String || text.IsNull() || !value.MarksOf(marks).Has(rendered.Placeholder) {
		return false
	}
	return !strings.Contains(text.AsString(), ":")
}

// encodedBody returns the map that yaml_body encodes, if it is a call of yamlencode or jsonencode. Reading the text
// would only give that map again. Otherwise it returns cty.NilVal.
func (i *Instance) encodedBody() (cty.Value, Origin) {
	if i.Raw {
		return cty.NilVal, Origin{}
	}
	x := i.Written(yamlBody)
	for range maxHops {
		if next := i.Follow(x); next != nil {
			x = next
		}
	}
	call, isCall := x.(*hclsyntax.FunctionCallExpr)
	if !isCall || call.Name != "yamlencode" && call.Name != "jsonencode" || len(call.Args) != 1 || call.ExpandFinal {
		return cty.NilVal, Origin{}
	}
	encoded := value.Force(i.Eval.Value(call.Args[0], i.Block.Scope), render.ShapeAny)
	if encoded.IsKnown() && (encoded.IsNull() || !value.IsMapping(encoded.Type())) {
		return cty.NilVal, Origin{}
	}
	return encoded, i.OriginOf(call.Args[0], i.RangeOf(yamlBody))
}

func (i *Instance) encodedObject(body cty.Value, origin Origin) *manifest.Object {
	i.Eval.Budget.Reserve(i.Eval.Measure(body).Indented())
	root := Tree(body, origin)
	if root == nil {
		i.Report(render.Errorf(origin.At, render.CodeEvaluation,
			"yaml_body has an infinite number, which JSON cannot hold"))
		return nil
	}
	return i.object(root)
}

func (i *Instance) addRawBody(body cty.Value, namespace string) {
	document := i.document(yamlBody, body)
	i.Documents = append(i.Documents, *document)
	_, next, _ := manifest.ReadFirstValue(i.Eval.Budget, document)
	if next.File != "" {
		i.Report(new(renderer.RawTextWarning(document.Origin, "the provider drops all documents but the first")))
	}
	if namespace != "" {
		i.Report(new(renderer.RawTextWarning(document.Origin, "override_namespace replaces its namespace")))
	}
}

func (i *Instance) readBody(body cty.Value) *manifest.Object {
	document := i.document(yamlBody, body)
	object, next, problems := manifest.ReadFirstObject(i.Eval.Budget, document)
	if i.Block.Body.Attributes[sensitiveFields] != nil {
		// In text that cannot be read, there is no telling where those fields are.
		document.Spans = []rendered.Span{{End: len(document.Text), Marks: rendered.Protected}}
	}
	secret.QuoteRendered(document, problems)
	i.Diagnostics = append(i.Diagnostics, problems...)
	if next.File != "" {
		i.Report(&render.Diagnostic{
			Severity: render.Warning,
			Code:     "dropped-document",
			Range:    next,
			Message:  "dropped a further document in yaml_body, as the kubectl provider does" + i.listDropped(document),
			Hint:     "give each document a resource of its own, or split them with kubectl_file_documents",
		})
	}
	if object == nil && !problems.HasErrors() {
		i.Report(render.Errorf(document.Origin, manifest.CodeNotObject, "yaml_body is empty").
			WithHint("the provider needs an object; leave the resource out with count = 0"))
	}
	return object
}

// listDropped names the objects after the first of a text, as far as they can be read.
func (i *Instance) listDropped(document *rendered.Document) string {
	const most = 5
	objects, _ := manifest.Read(i.Eval.Budget, document)
	var names []string
	for _, object := range objects[min(1, len(objects)):min(1+most, len(objects))] {
		names = append(names, object.String())
	}
	switch {
	case len(names) == 0:
		return ""
	case len(objects) > 1+most:
		names = append(names, "and more")
	}
	return ": " + strings.Join(names, ", ")
}

// protectFields protects the paths of sensitive_fields. If they are not known, it protects all but the identity.
func (i *Instance) protectFields(root *manifest.Node) {
	if i.Block.Body.Attributes[sensitiveFields] == nil {
		return
	}
	paths, marks := i.Argument(sensitiveFields, cty.List(cty.String)).UnmarkDeep()
	if !paths.IsWhollyKnown() || len(value.Causes(marks)) > 0 {
		for _, field := range root.Fields {
			if field.Key != "apiVersion" && field.Key != "kind" && field.Key != "metadata" {
				field.Value.Mark(rendered.Protected)
			}
		}
		root.Get("metadata", "annotations").Mark(rendered.Protected)
		return
	}
	if paths.IsNull() {
		return
	}
	for _, path := range paths.Elements() {
		if !path.IsNull() {
			i.protectPath(root, path.AsString())
		}
	}
}

// protectPath follows a path with dots. Keys may have dots too, and a list stands for each of its items.
func (i *Instance) protectPath(node *manifest.Node, path string) {
	for _, item := range node.Items {
		i.protectPath(item, strings.TrimLeft(path, "0123456789*]."))
	}
	for _, field := range node.Fields {
		rest, found := strings.CutPrefix(path, field.Key)
		if found && rest != "" && (rest[0] == '.' || rest[0] == '[') {
			i.protectPath(field.Value, rest[1:])
		}
		if found && rest == "" {
			i.protectNode(field.Value)
		}
	}
	if path == "" {
		i.protectNode(node)
	}
}

func (i *Instance) protectNode(root *manifest.Node) {
	root.Mark(rendered.Protected)
	root.Walk(func(node *manifest.Node) {
		if !node.Marks.Has(rendered.Placeholder) {
			i.Eval.Options.Secrets.Add(node.Str())
			return
		}
		for _, cause := range i.Causes {
			cause.Unknown.Secret = cause.Unknown.Secret || strings.Contains(node.Text, cause.Unknown.Placeholder())
		}
	})
}
