// Package eval evaluates HCL's syntax tree as HCL does, but within a budget, with references resolved on demand,
// with the cause of each unknown value, and with the source of each line of text. What a name refers to is left to
// its [Scope].
package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// depthPerLevel lets expressions that refer to each other go deeper together than one of them may nest.
const depthPerLevel = 16

// Scope gives the names in an expression their meaning.
type Scope interface {
	// Resolve returns the value of a reference's first steps, and how many steps it took.
	Resolve(reference hcl.Traversal) (v cty.Value, taken int, err error)
}

// Evaluator evaluates the expressions of one input. It belongs to one goroutine.
type Evaluator struct {
	*value.Context
	constraints map[hclsyntax.Expression]Constraint
	parser      *syntax.Parser
	// failures are the errors of the expression at hand. Evaluation goes on after one, with an unknown value.
	failures render.Diagnostics
	// heldByLastLoop counts the results in the value of the for expression that ended last.
	heldByLastLoop int
	depth          int
	splats         map[splatKey]cty.Value
}

// New returns an evaluator that parses templates with the parser.
func New(context *value.Context, parser *syntax.Parser) *Evaluator {
	return &Evaluator{Context: context, parser: parser, splats: map[splatKey]cty.Value{}}
}

// env is a scope with the names that for expressions and splats have bound, innermost first.
type env struct {
	scope Scope
	outer *env
	name  string
	item  *hclsyntax.AnonSymbolExpr
	value cty.Value
	// origin is that of the value, and guard that of its pass of the loop. Both are nil unless the run is traced.
	origin *trace.Origin
	guard  *trace.Origin
}

func (in *env) bind(name string, v cty.Value) *env {
	return &env{scope: in.scope, outer: in, name: name, value: v}
}

// Value evaluates an expression. If that fails, the result is [value.Failed].
func (e *Evaluator) Value(x hclsyntax.Expression, scope Scope) cty.Value {
	at := e.At
	v, failures := e.attempt(x, &env{scope: scope})
	e.At = at
	if len(failures) > 0 {
		return value.Failed(failures...)
	}
	return v
}

// Typed is [Evaluator.Value] for an argument that must have a type.
func (e *Evaluator) Typed(argument *hclsyntax.Attribute, scope Scope, ty cty.Type) cty.Value {
	return e.AsArgument(e.Value(argument.Expr, scope), argument.Name, syntax.Range(argument.Expr.Range()), ty)
}

// AsArgument converts the value of an argument to its type. If that fails, the result is [value.Failed].
func (e *Evaluator) AsArgument(v cty.Value, name string, at render.Range, ty cty.Type) cty.Value {
	e.At = at
	v, err := e.Convert(v, ty)
	if err != nil {
		return value.Failed(*render.Errorf(at, render.CodeEvaluation, "the value does not fit %s: %v", name, err))
	}
	return v
}

// attempt evaluates an expression and hands its errors to the caller.
func (e *Evaluator) attempt(x hclsyntax.Expression, in *env) (cty.Value, render.Diagnostics) {
	outer := e.failures
	e.failures = nil
	v := e.eval(x, in)
	failures := e.failures
	e.failures = outer
	return v, failures
}

// speculate evaluates an expression that may not be needed, to learn which unknown values it would need.
func (e *Evaluator) speculate(x hclsyntax.Expression, in *env) cty.Value {
	v, _ := e.attempt(x, in)
	return v
}

func (e *Evaluator) fail(at hcl.Range, format string, args ...any) cty.Value {
	return e.failWith(render.Errorf(syntax.Range(at), render.CodeEvaluation, format, args...), at)
}

func (e *Evaluator) failWith(err error, at hcl.Range) cty.Value {
	const maxFailures = 10
	failure := render.Diagnose(e.Uncatchable(err), syntax.Range(at), render.CodeEvaluation)
	if failure.Code == render.CodeFile { // Terraform could read the file, so try() must not take another way
		return value.Failed(failure)
	}
	repeated := slices.ContainsFunc(e.failures, func(other render.Diagnostic) bool {
		return other.Range == failure.Range
	})
	if len(e.failures) < maxFailures && !repeated {
		e.failures = append(e.failures, failure)
	}
	return cty.DynamicVal
}

func (e *Evaluator) eval(x hclsyntax.Expression, in *env) cty.Value {
	e.depth++
	e.Budget.Descend(e.depth / depthPerLevel)
	var v cty.Value
	if e.Tracing() {
		v = e.dispatchTraced(x, in)
	} else {
		v = e.dispatch(x, in)
	}
	e.depth--
	return v
}

func (e *Evaluator) dispatch(x hclsyntax.Expression, in *env) cty.Value {
	switch x := x.(type) {
	case *hclsyntax.LiteralValueExpr:
		if x.Val.Type() == cty.Number && x.Val.IsKnown() && !x.Val.IsNull() && !x.Val.IsMarked() {
			e.At = syntax.Range(x.SrcRange)
			e.CheckNumber(x.Val)
		}
		return x.Val
	case *hclsyntax.ParenthesesExpr:
		return e.eval(x.Expression, in)
	case *hclsyntax.TemplateWrapExpr:
		return e.eval(x.Wrapped, in)
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateJoinExpr, *syntax.OneLine:
		return e.template(x, in)
	case *hclsyntax.ScopeTraversalExpr:
		return e.reference(x, in)
	case *hclsyntax.RelativeTraversalExpr:
		return e.traverse(e.eval(x.Source, in), x.Traversal, x.SrcRange)
	case *hclsyntax.IndexExpr:
		return e.index(e.eval(x.Collection, in), e.eval(x.Key, in), x.SrcRange)
	case *hclsyntax.SplatExpr:
		return e.sharedSplat(x, in)
	case *hclsyntax.AnonSymbolExpr:
		for in.item != x {
			in = in.outer
		}
		return in.value
	case *hclsyntax.TupleConsExpr:
		return cty.TupleVal(e.each(x.Exprs, in))
	case *hclsyntax.ObjectConsExpr:
		return e.object(x, in)
	case *hclsyntax.ObjectConsKeyExpr:
		return e.objectKey(x, in)
	case *hclsyntax.ForExpr:
		return e.comprehension(x, in)
	case *hclsyntax.ConditionalExpr:
		return e.conditional(x, in)
	case *hclsyntax.BinaryOpExpr:
		return e.binary(x, in)
	case *hclsyntax.UnaryOpExpr:
		return e.operate(x.Op, x.SrcRange, e.operand(x.Val, in, x.Op.Type))
	case *hclsyntax.FunctionCallExpr:
		return e.call(x, in)
	}
	return e.fail(x.Range(), "this kind of expression is not supported")
}

func (e *Evaluator) each(list []hclsyntax.Expression, in *env) []cty.Value {
	values := make([]cty.Value, len(list))
	for i, x := range list {
		values[i] = e.eval(x, in)
	}
	return values
}

func (e *Evaluator) object(x *hclsyntax.ObjectConsExpr, in *env) cty.Value {
	fields := make(map[string]cty.Value, len(x.Items))
	var marks []cty.ValueMarks
	var unplaced []cty.Value
	for _, item := range x.Items {
		key, keyMarks := e.key(item.KeyExpr, in).Unmark()
		if keyMarks != nil {
			marks = append(marks, keyMarks)
		}
		if v := e.eval(item.ValueExpr, in); key.IsKnown() {
			fields[key.AsString()] = v
		} else {
			unplaced = append(unplaced, v)
		}
	}
	object := cty.ObjectVal(fields).WithMarks(marks...)
	if unplaced != nil {
		return e.Derived(cty.DynamicPseudoType, append(unplaced, object)...)
	}
	return object
}

// key evaluates the key of an object to a string.
func (e *Evaluator) key(x hclsyntax.Expression, in *env) cty.Value {
	key := e.required(x, in, cty.String, "a key")
	if !key.IsKnown() && e.Options.Placeholders && key.IsMarked() {
		return value.WithPlaceholders(key)
	}
	return key
}

func (e *Evaluator) objectKey(x *hclsyntax.ObjectConsKeyExpr, in *env) cty.Value {
	if x.ForceNonLiteral {
		return e.eval(x.Wrapped, in)
	}
	if name := hcl.ExprAsKeyword(x.Wrapped); name != "" {
		return cty.StringVal(name)
	}
	if _, isReference := x.Wrapped.(*hclsyntax.ScopeTraversalExpr); isReference {
		return e.fail(x.Range(), "the key is ambiguous: put a reference in parentheses, and a name with dots in quotes")
	}
	return e.eval(x.Wrapped, in)
}
