package eval

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// operand evaluates an expression and converts it to a type.
func (e *Evaluator) operand(x hclsyntax.Expression, in *env, ty cty.Type) cty.Value {
	v := value.Force(e.eval(x, in), value.ShapeOf(ty))
	converted, err := e.Convert(v, ty)
	if err != nil {
		return e.fail(x.Range(), "a %s is required here, not %s", ty.FriendlyName(), value.Describe(v))
	}
	return converted
}

// required is operand for a place where null will not do.
func (e *Evaluator) required(x hclsyntax.Expression, in *env, ty cty.Type, what string) cty.Value {
	v := e.operand(x, in, ty)
	if v.IsNull() {
		return e.fail(x.Range(), "%s must not be null", what)
	}
	return v
}

func (e *Evaluator) binary(x *hclsyntax.BinaryOpExpr, in *env) cty.Value {
	switch x.Op {
	case hclsyntax.OpLogicalAnd, hclsyntax.OpLogicalOr:
		return e.logical(x, in)
	case hclsyntax.OpEqual, hclsyntax.OpNotEqual:
		return e.equality(x, in)
	}
	return e.operate(x.Op, x.SrcRange, e.operand(x.LHS, in, cty.Number), e.operand(x.RHS, in, cty.Number))
}

// equality looks no deeper than it must for a comparison with null.
func (e *Evaluator) equality(x *hclsyntax.BinaryOpExpr, in *env) cty.Value {
	left := e.eval(x.LHS, in)
	right := e.eval(x.RHS, in)
	if left.IsNull() {
		left, right = right, left
	}
	if right.IsNull() && value.IsObject(left) {
		return cty.BoolVal(x.Op == hclsyntax.OpNotEqual)
	}
	leftShape := value.ShapeOf(left.Type())
	left = value.Force(left, value.ShapeOf(right.Type()))
	right = value.Force(right, leftShape)
	if value.SurelyDiffers(left, right) || value.SurelyDiffers(right, left) {
		return value.WithSecrecyOf(cty.BoolVal(x.Op == hclsyntax.OpNotEqual), left, right)
	}
	if value.HoldsPlaceholder(left) || value.HoldsPlaceholder(right) {
		return e.Derived(cty.Bool, left, right)
	}
	if right.IsNull() && left.IsKnown() {
		return cty.BoolVal(left.IsNull() == (x.Op == hclsyntax.OpEqual)).WithSameMarks(left, right)
	}
	return e.operate(x.Op, x.SrcRange, left, right)
}

// logical lets either side decide alone, whether the other is unknown or fails, as HCL does.
func (e *Evaluator) logical(x *hclsyntax.BinaryOpExpr, in *env) cty.Value {
	decisive := x.Op == hclsyntax.OpLogicalOr
	outer := e.failures
	var sides [2]cty.Value
	for i, side := range [2]hclsyntax.Expression{x.LHS, x.RHS} {
		before := len(e.failures)
		sides[i] = e.operand(side, in, cty.Bool)
		if bare, marks := sides[i].Unmark(); bare.IsKnown() && bare.True() == decisive {
			e.failures = append(outer, e.failures[before:]...)
			return cty.BoolVal(decisive).WithMarks(marks)
		}
	}
	if !sides[0].IsKnown() && sides[0].IsMarked() || !sides[1].IsKnown() && sides[1].IsMarked() {
		e.failures = outer // the unknown side may yet decide
	}
	return e.operate(x.Op, x.SrcRange, sides[:]...)
}

func (e *Evaluator) operate(op *hclsyntax.Operation, at hcl.Range, operands ...cty.Value) cty.Value {
	e.At = syntax.Range(at)
	if result, ok := plainArithmetic(op, operands); ok {
		e.Measure(result)
		return result
	}
	equality := op == hclsyntax.OpEqual || op == hclsyntax.OpNotEqual
	unknown := false
	for i := range operands {
		var size value.Size
		operands[i], size = e.Settle(operands[i])
		unknown = unknown || size.Unknown
	}
	if unknown && (!equality || !differInLength(operands[0], operands[1])) {
		return e.Derived(op.Type, operands...)
	} else if unknown {
		return cty.BoolVal(op == hclsyntax.OpNotEqual)
	}
	if equality && !operands[0].IsNull() && !operands[1].IsNull() {
		result := e.Equals(operands[0], operands[1])
		if op == hclsyntax.OpNotEqual {
			return result.Not()
		}
		return result
	}
	result, err := op.Impl.Call(operands)
	if errors.As(err, new(function.PanicError)) {
		return e.fail(at, "the operation has no result for these numbers")
	} else if err != nil {
		return e.fail(at, "the operation failed: %v", err)
	}
	e.Measure(result)
	return result
}

// plainArithmetic does the commonest operations on plain values without the checks of a call in cty.
func plainArithmetic(op *hclsyntax.Operation, operands []cty.Value) (cty.Value, bool) {
	if op != hclsyntax.OpAdd && op != hclsyntax.OpSubtract {
		return cty.NilVal, false
	}
	for _, v := range operands {
		if v.IsMarked() || !v.IsKnown() || v.IsNull() || v.Type() != cty.Number || v.AsBigFloat().IsInf() {
			return cty.NilVal, false
		}
	}
	if op == hclsyntax.OpAdd {
		return operands[0].Add(operands[1]), true
	}
	return operands[0].Subtract(operands[1]), true
}

// differInLength tells two values apart without their items, as in `local.tags == {}`.
func differInLength(a, b cty.Value) bool {
	a, _ = a.Unmark()
	b, _ = b.Unmark()
	return a.IsKnown() && b.IsKnown() &&
		(!a.CanIterateElements() || !b.CanIterateElements() || a.LengthInt() != b.LengthInt())
}

// conditional evaluates the branch that is not taken too, because its type converts the result.
func (e *Evaluator) conditional(x *hclsyntax.ConditionalExpr, in *env) cty.Value {
	condition := e.required(x.Condition, in, cty.Bool, "a condition")
	if !condition.IsKnown() {
		yes := e.speculate(x.TrueResult, in)
		no := e.speculate(x.FalseResult, in)
		ty := cty.DynamicPseudoType
		if yes.Type().IsPrimitiveType() && yes.Type() == no.Type() {
			ty = yes.Type()
		}
		return e.Derived(ty, condition, yes, no)
	}
	bare, marks := condition.Unmark()
	taken := x.TrueResult
	other := x.FalseResult
	if bare.False() {
		taken = x.FalseResult
		other = x.TrueResult
	}
	result := e.eval(taken, in)
	untaken := e.speculate(other, in)
	e.At = syntax.Range(x.SrcRange)
	if untaken.HasMark(value.Sensitive) {
		result = result.Mark(value.Sensitive)
	}
	var ty cty.Type
	switch {
	case untaken.Type() == cty.DynamicPseudoType, !result.IsKnown():
		return result.WithMarks(marks)
	case result.Type() == cty.DynamicPseudoType:
		ty = untaken.Type()
	case bare.True():
		ty = e.Unify(result, untaken)
	default:
		ty = e.Unify(untaken, result)
	}
	if ty != cty.NilType {
		if ty.Equals(result.Type()) {
			return result.WithMarks(marks)
		}
		if converted, err := e.convertBranch(result, ty); err == nil {
			return converted.WithMarks(marks)
		}
	}
	if e.Measure(result).Unknown || len(value.Causes(e.Marks(untaken))) > 0 {
		return result.WithMarks(marks) // the types may well agree once all is known
	}
	return e.fail(x.SrcRange, "the two results of the conditional must have consistent types, but they are %s and %s",
		value.Describe(result), value.Describe(untaken))
}

// convertBranch converts a result unless that would lose what is known of it.
func (e *Evaluator) convertBranch(result cty.Value, ty cty.Type) (cty.Value, error) {
	if e.Measure(result).Unknown && result.Type().HasDynamicTypes() {
		return result, nil
	}
	return e.Convert(result, ty)
}
