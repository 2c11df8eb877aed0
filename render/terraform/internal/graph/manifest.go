package graph

import (
	"bytes"
	"encoding/json"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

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

// render adds the document of a manifest resource. With guesses, the instance may not exist.
func (i *instance) render(guesses []cty.Value) {
	r := i.module.run
	var body cty.Value
	name, namespace := "manifest", cty.NullVal(cty.String)
	if i.block.Type == "kubectl_manifest" {
		name = "yaml_body"
		body, namespace = i.argumentValue(name, cty.String), i.argumentValue("override_namespace", cty.String)
	} else {
		body = i.argumentValue(name, cty.DynamicPseudoType)
	}
	r.At = i.rangeOf(name)
	if name == "manifest" {
		body = value.Force(body, render.ShapeMap)
	}
	parts, size := r.Settle(cty.TupleVal([]cty.Value{body, namespace}))
	if len(guesses) > 0 {
		r.reportNeeds(parts)
		if r.report(guesses...) || !r.Placeholders || r.failed(parts) {
			return
		}
	} else {
		for _, lifecycle := range config.Nested(i.block.Body, "lifecycle") {
			i.module.checkLater(config.Nested(lifecycle, "precondition"), i, "the precondition of "+i.place.address)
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
		i.addDocument(name, parts.AsValueSlice()[0], parts.AsValueSlice()[1])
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

func (i *instance) addDocument(name string, body, namespace cty.Value) {
	r, at := i.module.run, i.rangeOf(name)
	document := render.Document{Origin: i.block.Range, Address: i.place.address, FirstOnly: true}
	if !namespace.IsNull() {
		document.Namespace = namespace.AsString()
	}
	if name == "yaml_body" {
		document.Text = body.AsString()
	} else {
		data, err := ctyjson.Marshal(body, body.Type())
		r.Check(r.Budget.Fit(r.Measure(body).Indented()))
		var indented bytes.Buffer
		if err != nil || !value.IsMapping(body.Type()) || json.Indent(&indented, data, "", "  ") != nil {
			r.say(render.Errorf(at, render.CodeEvaluation, "manifest must be an object that JSON can hold, not %s", value.Describe(body)).
				WithHint("yamldecode() makes an object of YAML text"))
			return
		}
		document.Text = indented.String()
	}
	var located bool
	if document.Lines, located = r.Lines(document.Text); !located {
		root := origin{at: at}
		if attribute := i.block.Attributes[name]; attribute != nil {
			root = i.originOf(attribute.Expr, at)
		}
		r.Step(len(document.Text) / 4)
		document.Lines = trace(document.Text, root)
	}
	r.Alloc(len(document.Text))
	r.result.Documents = append(r.result.Documents, document)
}
