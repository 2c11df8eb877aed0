package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// catch is try() and can(). An argument that ends in "..." is evaluated before them, so its errors are not caught.
func (e *Evaluator) catch(name string, x *hclsyntax.FunctionCallExpr, in *env) cty.Value {
	args := x.Args
	if x.ExpandFinal {
		final := args[len(args)-1]
		items, list := e.spread(e.eval(final, in), final)
		if !list.IsKnown() {
			return e.Derived(cty.DynamicPseudoType, list)
		}
		args = slices.Clone(args[:len(args)-1])
		for _, item := range items {
			args = append(args, &hclsyntax.LiteralValueExpr{Val: item, SrcRange: final.Range()})
		}
	}
	if name == "can" {
		return e.can(args, x.Range(), in)
	}
	return e.try(args, x.Range(), in)
}

// cannotFailLater reports whether an expression that did not fail would still not fail with all values known.
func (e *Evaluator) cannotFailLater(x hclsyntax.Expression, v cty.Value) bool {
	if isPath(x) {
		return v.IsKnown() || value.IsObject(v)
	}
	return !e.Measure(v).Unknown
}

// isPath reports whether an expression only picks from a value, and so computes nothing from its unknown parts.
func isPath(x hclsyntax.Expression) bool {
	switch x := x.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return true
	case *hclsyntax.RelativeTraversalExpr:
		return isPath(x.Source)
	case *hclsyntax.IndexExpr:
		return isPath(x.Collection)
	}
	return false
}

func (e *Evaluator) try(args []hclsyntax.Expression, at hcl.Range, in *env) cty.Value {
	var reasons []render.Note
	for _, arg := range args {
		v, failures := e.attempt(arg, in)
		switch {
		case len(failures) > 0:
			reasons = append(reasons, render.Note{Message: failures[0].Message, Range: failures[0].Range})
		case !v.IsKnown() || e.cannotFailLater(arg, v):
			return v
		default:
			return e.Derived(cty.DynamicPseudoType, v)
		}
	}
	problem := render.Errorf(syntax.Range(at), render.CodeEvaluation, "no argument of try() has a value")
	problem.Notes = reasons
	return e.failWith(problem, at)
}

func (e *Evaluator) can(args []hclsyntax.Expression, at hcl.Range, in *env) cty.Value {
	if len(args) != 1 {
		return e.fail(at, "can(): it takes 1 argument, not %d", len(args))
	}
	v, failures := e.attempt(args[0], in)
	if len(failures) > 0 || e.cannotFailLater(args[0], v) {
		return cty.BoolVal(len(failures) == 0)
	}
	return e.Derived(cty.Bool, v)
}
