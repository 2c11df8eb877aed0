package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// InstanceScope is the scope of one instance of a block. Its variables and locals are those of its module.
type InstanceScope interface {
	Module() Scope
}

type splatKey struct {
	splat  *hclsyntax.SplatExpr
	module Scope
}

// sharedSplat evaluates a splat such as var.apps[*].name once for all instances of a block, each of which would
// otherwise go through the whole list.
func (e *Evaluator) sharedSplat(x *hclsyntax.SplatExpr, in *env) cty.Value {
	instance, inInstance := in.scope.(InstanceScope)
	source, isReference := x.Source.(*hclsyntax.ScopeTraversalExpr)
	if !inInstance || in.outer != nil || !isReference || len(syntax.References(x.Each)) > 0 {
		return e.splat(x, in)
	}
	if root := source.Traversal.RootName(); root != "var" && root != "local" {
		return e.splat(x, in)
	}
	key := splatKey{splat: x, module: instance.Module()}
	v, found := e.splats[key]
	if !found {
		before := len(e.failures)
		v = e.splat(x, in)
		if before == 0 && len(e.failures) == 0 {
			e.splats[key] = v
		}
	}
	return v
}

func (e *Evaluator) splat(x *hclsyntax.SplatExpr, in *env) cty.Value {
	apply := func(item cty.Value) cty.Value {
		return e.eval(x.Each, &env{scope: in.scope, outer: in, item: x.Item, value: item})
	}
	given := e.eval(x.Source, in)
	if value.IsObject(given) {
		return cty.TupleVal([]cty.Value{apply(given)})
	}
	source, item := e.items(given, render.ShapeList, x.SrcRange)
	bare, marks := source.Unmark()
	ty := bare.Type()
	switch {
	case !bare.IsKnown():
		return e.Derived(cty.DynamicPseudoType, source, apply(item))
	case bare.IsNull() && value.IsSequence(ty):
		return e.fail(x.Source.Range(), "a splat cannot be applied to a list that is null")
	case bare.IsNull():
		return cty.EmptyTupleVal.WithMarks(marks)
	case !value.IsSequence(ty):
		return cty.TupleVal([]cty.Value{apply(bare)}).WithMarks(marks)
	}
	results := make([]cty.Value, 0, bare.LengthInt())
	for _, item := range bare.Elements() {
		results = append(results, apply(item))
	}
	tuple := cty.TupleVal(results)
	switch {
	case ty.IsTupleType():
	case len(results) == 0:
		return cty.ListValEmpty(e.splatType(ty.ElementType(), x.Each)).WithMarks(marks)
	case !e.Measure(tuple).Unknown && cty.CanListVal(results):
		return cty.ListVal(results).WithMarks(marks)
	}
	return tuple.WithMarks(marks)
}

// splatType returns the type that a splat gives for items of a type, where there is no item to try.
func (e *Evaluator) splatType(item cty.Type, each hclsyntax.Expression) cty.Type {
	switch each := each.(type) {
	case *hclsyntax.AnonSymbolExpr:
		return item
	case *hclsyntax.RelativeTraversalExpr:
		for _, step := range each.Traversal {
			if index, ok := step.(hcl.TraverseIndex); ok {
				e.Measure(index.Key)
			}
		}
		v, _ := each.Traversal.TraverseRel(cty.UnknownVal(e.splatType(item, each.Source)))
		return v.Type()
	}
	return cty.DynamicPseudoType
}
