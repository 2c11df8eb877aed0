package eval

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/funcs"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

func (e *Evaluator) call(x *hclsyntax.FunctionCallExpr, in *env) cty.Value {
	name := strings.TrimPrefix(x.Name, "core::")
	if _, constant := in.scope.(Constants); constant {
		return e.fail(x.NameRange, "a function cannot be called here: the value must be written out")
	}
	switch name {
	case "try":
		return e.try(x, in)
	case "can":
		return e.can(x, in)
	}
	before := len(e.failures)
	args := e.each(x.Args, in)
	if x.ExpandFinal {
		last := value.Force(args[len(args)-1], render.ShapeList)
		if !last.IsKnown() {
			return e.Derived(cty.DynamicPseudoType, append(args[:len(args)-1], last)...)
		}
		list, marks := last.Unmark()
		if list.IsNull() || !value.IsSequence(list.Type()) {
			return e.fail(x.Args[len(args)-1].Range(), "only a list can be expanded with ..., not %s", value.Describe(list))
		}
		e.chargeIteration(list)
		args = args[:len(args)-1]
		for _, item := range list.Elements() {
			args = append(args, item.WithMarks(marks))
		}
	}
	if len(e.failures) > before {
		return cty.DynamicVal
	}
	e.At = syntax.Range(x.Range())
	e.Step(2 * value.NodeSteps)
	result, err := e.apply(name, args, in.scope)
	if err == nil {
		return result
	}
	at := x.Range()
	var ofArgument function.ArgError
	if errors.As(err, &ofArgument) && len(x.Args) > 0 {
		at = x.Args[min(ofArgument.Index, len(x.Args)-1)].Range()
		name = fmt.Sprintf("argument %d of %s", ofArgument.Index+1, name)
	}
	return e.failWith(fmt.Errorf("%s(): %w", name, err), at)
}

func (e *Evaluator) apply(name string, args []cty.Value, scope Scope) (cty.Value, error) {
	switch {
	case name == "templatefile" || name == "templatestring":
		return e.templateFunction(name, args)
	case name == "provider::terraform::decode_tfvars":
		return e.decodeTFVars(args)
	case name == "lookup" && len(args) >= 2 && len(args) <= 3 && value.IsObject(args[0]):
		if v, err := e.Index(args[0], args[1], e.At); err == nil {
			return v, nil
		}
	}
	f, found := funcs.Lookup(name)
	if variables, ok := scope.(*templateScope); ok && variables.retired && !found {
		f, found = funcs.Retired(name)
	}
	switch {
	case found:
		return f.Call(e.Context, args)
	case strings.HasPrefix(name, "provider::"):
		return funcs.Unknowable(e.Context, name, "only its provider can compute it", cty.DynamicPseudoType), nil
	}
	// A newer Terraform may have the function, so try() must not take another way.
	problem := render.Errorf(e.At, render.CodeEvaluation, "there is no function %q", name)
	e.Step(value.FileSteps * 10)
	if near := suggest.Nearest(name, funcs.Names()); near != "" {
		problem.Hint = fmt.Sprintf("did you mean %q?", near)
	}
	return value.Failed(*problem), nil
}

// settled reports whether an expression that did not fail would still not fail with all values known.
func (e *Evaluator) settled(x hclsyntax.Expression, v cty.Value) bool {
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

func (e *Evaluator) try(x *hclsyntax.FunctionCallExpr, in *env) cty.Value {
	var reasons []render.Note
	for _, arg := range x.Args {
		v, failures := e.attempt(arg, in)
		switch {
		case len(failures) > 0:
			reasons = append(reasons, render.Note{Message: failures[0].Message, Range: failures[0].Range})
		case !v.IsKnown() || e.settled(arg, v):
			return v
		default:
			return e.Derived(cty.DynamicPseudoType, v)
		}
	}
	problem := render.Errorf(syntax.Range(x.Range()), render.CodeEvaluation, "no argument of try() has a value")
	problem.Notes = reasons
	return e.failWith(problem, x.Range())
}

func (e *Evaluator) can(x *hclsyntax.FunctionCallExpr, in *env) cty.Value {
	if len(x.Args) != 1 {
		return e.fail(x.Range(), "can(): it takes 1 argument, not %d", len(x.Args))
	}
	v, failures := e.attempt(x.Args[0], in)
	if len(failures) > 0 || e.settled(x.Args[0], v) {
		return cty.BoolVal(len(failures) == 0)
	}
	return e.Derived(cty.Bool, v)
}
