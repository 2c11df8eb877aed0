package graph

import (
	"bytes"
	"encoding/json"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// rangeOf returns the place of an argument's expression, or of the block if it is not written.
func (i *instance) rangeOf(name string) render.Range {
	if attribute := i.block.Attributes[name]; attribute != nil {
		return syntax.Range(attribute.Expr.Range())
	}
	return i.block.Range
}

// manifestKind says how a type of resource holds its object.
type manifestKind struct {
	// argument has the object, which read returns with the namespace that overrides its own.
	argument string
	read     func(i *instance, argument string) (body, namespace cty.Value)
	// text writes a known body as YAML or JSON.
	text func(r *run, body cty.Value) (string, error)
}

func manifestKindOf(resourceType string) (manifestKind, bool) {
	switch resourceType {
	case "kubectl_manifest":
		return manifestKind{"yaml_body", readText, func(_ *run, body cty.Value) (string, error) { return body.AsString(), nil }}, true
	case "kubernetes_manifest":
		return manifestKind{"manifest", readObject, objectText}, true
	}
	return manifestKind{}, false
}

func readText(i *instance, argument string) (body, namespace cty.Value) {
	return i.argumentValue(argument, cty.String), i.argumentValue("override_namespace", cty.String)
}

func readObject(i *instance, argument string) (body, namespace cty.Value) {
	return value.Force(i.argumentValue(argument, cty.DynamicPseudoType), render.ShapeMap), cty.NullVal(cty.String)
}

func objectText(r *run, body cty.Value) (string, error) {
	r.Check(r.Budget.Fit(r.Measure(body).Indented()))
	data, err := ctyjson.Marshal(body, body.Type())
	var indented bytes.Buffer
	if err != nil || !value.IsMapping(body.Type()) || json.Indent(&indented, data, "", "  ") != nil {
		return "", render.Errorf(render.Range{}, render.CodeEvaluation, "manifest must be an object that JSON can hold, not %s", value.Describe(body)).
			WithHint("yamldecode() makes an object of YAML text")
	}
	return indented.String(), nil
}

// render adds the document of a manifest resource. With guesses, the instance may not exist.
func (i *instance) render(kind manifestKind, guesses []cty.Value) {
	r, name := i.module.run, kind.argument
	body, namespace := kind.read(i, name)
	r.At = i.rangeOf(name)
	parts, size := r.Settle(cty.TupleVal([]cty.Value{body, namespace}))
	if len(guesses) > 0 {
		r.reportNeeds(parts)
		if r.report(guesses...) || !r.Placeholders || r.failed(parts) {
			return
		}
	} else {
		for _, lifecycle := range config.Nested(r.Context, i.block.Body, "lifecycle") {
			i.module.checkLater(config.Nested(r.Context, lifecycle, "precondition"), i, "the precondition of "+i.place.address)
		}
	}
	if size.Marked && r.report(parts) {
		return
	}
	switch {
	case size.Unknown && len(value.Causes(r.Marks(parts))) == 0:
		r.say(render.Errorf(r.At, render.CodeEvaluation, "the %s of %s cannot be known offline", name, i.place.address))
	case size.Unknown && !r.Placeholders:
	case !body.IsKnown():
		r.say(&render.Diagnostic{
			Severity: render.Warning, Code: render.CodeNotRendered, Range: i.block.Range,
			Message: i.place.address + " is not rendered: its whole " + name + " is unknown, so no placeholder can stand for it",
		})
	case body.IsNull():
		r.say(render.Errorf(r.At, render.CodeEvaluation, "%s needs the argument %s", i.place.address, name))
	default:
		if size.Marked {
			parts, _ = value.WithPlaceholders(parts).UnmarkDeep()
		}
		i.addDocument(kind, parts.AsValueSlice()[0], parts.AsValueSlice()[1])
	}
}

// reportNeeds records the missing values in something that may not be needed, and leaves its errors aside.
func (r *run) reportNeeds(v cty.Value) {
	for _, cause := range value.Causes(r.Marks(v)) {
		if len(cause.Failures) == 0 {
			r.report(cty.DynamicVal.Mark(cause))
		}
	}
}

func (i *instance) addDocument(kind manifestKind, body, namespace cty.Value) {
	r, at := i.module.run, i.rangeOf(kind.argument)
	text, err := kind.text(r, body)
	if err != nil {
		r.say(new(render.Diagnose(err, at, render.CodeEvaluation)))
		return
	}
	document := rendered.Document{Text: text, Origin: i.block.Range}
	var located bool
	if document.Lines, located = r.Lines(document.Text); !located {
		root := origin{at: at}
		if attribute := i.block.Attributes[kind.argument]; attribute != nil {
			root = i.originOf(attribute.Expr, at)
		}
		r.Step(len(document.Text) / 4)
		document.Lines = trace(document.Text, root)
	}
	r.Alloc(len(document.Text))
	if r.raw {
		r.result.Documents = append(r.result.Documents, document)
		if _, next, _ := manifest.ReadFirstValue(r.Budget, &document); next.File != "" || !namespace.IsNull() && namespace.AsString() != "" {
			r.say(new(renderer.RawTextWarning(document.Origin, "its namespace is overridden, or a further document is dropped")))
		}
		return
	}
	object, next, problems := manifest.ReadFirstObject(r.Budget, &document)
	secret.QuoteRendered(&document, problems)
	r.result.Diagnostics = append(r.result.Diagnostics, problems...)
	if next.File != "" {
		r.say(&render.Diagnostic{
			Severity: render.Warning, Code: "dropped-document", Range: next,
			Message: "dropped a further document in yaml_body, as the kubectl provider does",
			Hint:    "give each document a resource of its own, or split them with kubectl_file_documents",
		})
	}
	if object == nil {
		if !problems.HasErrors() {
			r.say(render.Errorf(document.Origin, manifest.CodeNotObject, "yaml_body is empty").
				WithHint("the provider needs an object; leave the resource out with count = 0"))
		}
		return
	}
	if !namespace.IsNull() && namespace.AsString() != "" {
		if !object.Root.Get("metadata").Is(manifest.Map) {
			object.Root.Set("metadata", manifest.NewMap())
		}
		object.Root.Get("metadata").Set("namespace", manifest.NewString(namespace.AsString()))
	}
	r.result.Steps = append(r.result.Steps, cluster.Step{
		Name: i.place.address, Type: i.block.Type, At: i.block.Range, Action: cluster.Apply{Objects: []*manifest.Object{object}},
	})
}
