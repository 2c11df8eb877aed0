package eval

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// traceKind tells how the result of a function relates to its arguments.
func traceKind(function string) trace.Kind {
	switch function[strings.LastIndexByte(function, ':')+1:] {
	case "merge":
		return trace.Merged
	case "base64encode", "base64decode":
		return trace.Same
	case "join":
		return trace.Concatenated
	case "length":
		return trace.Counted
	case "try", "coalesce", "coalescelist", "lookup", "element", "one", "concat", "flatten", "compact", "distinct",
		"reverse", "slice", "sort", "values", "zipmap", "setunion", "setproduct", "tolist", "toset", "tomap",
		"tostring", "tonumber", "tobool", "sensitive", "nonsensitive", "yamlencode", "jsonencode", "yamldecode",
		"jsondecode", "manifest_decode", "manifest_decode_multi", "manifest_encode", "indent", "trimspace", "chomp":
		return trace.Moved
	}
	return trace.Computed
}

func keyText(key cty.Value) string {
	bare, _ := key.Unmark()
	if !bare.IsKnown() || bare.IsNull() {
		return ""
	}
	text, _ := value.Text(bare)
	return text
}

func lineOf(x hclsyntax.Expression) render.Range {
	return render.Range{File: x.Range().Filename, Line: x.Range().Start.Line}
}

// SourceOf returns the text of an expression on one line.
func SourceOf(x hclsyntax.Expression) string {
	return strings.Join(strings.Fields(syntax.Print(x)), " ")
}

// dispatchTraced is [Evaluator.dispatch] that adds the origin of the value to the inputs of the expression around it.
func (e *Evaluator) dispatchTraced(x hclsyntax.Expression, in *env) (v cty.Value) {
	inputs := e.Isolated(func() { v = e.dispatch(x, in) })
	origin := &trace.Origin{At: lineOf(x), Inputs: inputs.Origins(), Convert: value.Converter(v)}
	switch x := x.(type) {
	case *hclsyntax.ParenthesesExpr, *hclsyntax.TemplateWrapExpr, *hclsyntax.TemplateExpr,
		*hclsyntax.TemplateJoinExpr, *syntax.OneLine:
		sameAs(origin, inputs.Last())
	case *hclsyntax.ScopeTraversalExpr:
		sameAs(origin, followSteps(inputs, nil))
		if origin.Inputs == nil && v.IsKnown() && x.Traversal.RootName() != "path" {
			sameAs(origin, &trace.Origin{
				Kind:    trace.Variable,
				Name:    SourceOf(x),
				Note:    "supplied",
				Convert: origin.Value,
			})
		}
	case *hclsyntax.RelativeTraversalExpr:
		sameAs(origin, followSteps(inputs, nil))
	case *hclsyntax.IndexExpr:
		sameAs(origin, followSteps(inputs, x.Key))
	case *hclsyntax.SplatExpr:
		origin.Kind = trace.Moved
	case *hclsyntax.TupleConsExpr:
		describeTuple(origin, inputs)
	case *hclsyntax.ObjectConsExpr:
		describeObject(origin, inputs)
	case *hclsyntax.ForExpr:
		describeFor(origin, x, inputs)
	case *hclsyntax.ConditionalExpr:
		describeConditional(origin, x, inputs)
	case *hclsyntax.FunctionCallExpr:
		e.describeCall(origin, x, inputs, v)
	}
	e.Inputs = append(e.Inputs, trace.Input{Syntax: x, Origin: origin})
	return v
}

func sameAs(origin, other *trace.Origin) {
	origin.Inputs = nil
	if other != nil {
		origin.Kind = trace.Same
		origin.Inputs = []*trace.Origin{other}
	}
}

func conditionGuard(x hclsyntax.Expression, origin *trace.Origin) *trace.Origin {
	return trace.NewCondition(SourceOf(x), lineOf(x), trace.KeyText(origin) == "true", origin)
}

func describeConditional(origin *trace.Origin, x *hclsyntax.ConditionalExpr, inputs trace.Inputs) {
	guard := conditionGuard(x.Condition, inputs.Of(x.Condition))
	origin.Guards = origin.Guards.With(guard)
	if guard.Value().IsTrue() {
		sameAs(origin, inputs.Of(x.TrueResult))
	} else {
		sameAs(origin, inputs.Of(x.FalseResult))
	}
}

func (e *Evaluator) describeCall(
	origin *trace.Origin, x *hclsyntax.FunctionCallExpr, inputs trace.Inputs, v cty.Value,
) {
	origin.Kind = traceKind(x.Name)
	bare, _ := v.Unmark()
	switch strings.TrimPrefix(x.Name, "core::") {
	case "templatefile", "templatestring":
		sameAs(origin, inputs.Last())
	case "file":
		if !bare.IsKnown() || bare.IsNull() {
			return
		}
		if lines, found := e.Lines(bare.AsString()); found {
			origin.Kind = trace.Printed
			origin.Text = &trace.Text{File: lines.Source(1).File, Content: bare.AsString(), Lines: lines}
		}
	}
}
