package eval

import (
	"errors"
	"fmt"
	"path"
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
	if name == "try" || name == "can" {
		return e.catch(name, x, in)
	}
	if name == "convert" {
		return e.convertCall(x, in)
	}
	name = withProviderType(name, in.scope)
	before := len(e.failures)
	args := e.each(x.Args, in)
	if x.ExpandFinal {
		final := len(args) - 1
		items, list := e.spread(args[final], x.Args[final])
		if !list.IsKnown() {
			return e.Derived(cty.DynamicPseudoType, append(args[:final], list)...)
		}
		args = append(args[:final], items...)
	}
	if len(e.failures) > before {
		return cty.DynamicVal
	}
	e.At = syntax.Range(x.Range())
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

// providerNames is a scope in which providers have local names.
type providerNames interface {
	ProviderSource(local string) string
}

// withProviderType spells a provider's function by the provider's own name, whatever the module calls it.
func withProviderType(name string, scope Scope) string {
	rest, isOfProvider := strings.CutPrefix(name, "provider::")
	names, hasNames := OuterScope(scope).(providerNames)
	if !isOfProvider || !hasNames {
		return name
	}
	local, function, _ := strings.Cut(rest, "::")
	source := strings.ToLower(names.ProviderSource(local))
	if strings.HasSuffix(source, "hashicorp/kubernetes") || strings.HasSuffix(source, "builtin/terraform") {
		return "provider::" + path.Base(source) + "::" + function
	}
	return name
}

// spread returns the items of an argument that ends in "...", and the list itself. If that is unknown, it has none.
func (e *Evaluator) spread(v cty.Value, x hclsyntax.Expression) (items []cty.Value, list cty.Value) {
	list = value.Force(v, render.ShapeList)
	if !list.IsKnown() {
		return nil, list
	}
	bare, marks := list.Unmark()
	if bare.IsNull() || !value.IsSequence(bare.Type()) {
		return nil, e.fail(x.Range(), "only a list can be expanded with ..., not %s", value.Describe(bare))
	}
	for _, item := range bare.Elements() {
		items = append(items, item.WithMarks(marks))
	}
	return items, list
}

func (e *Evaluator) apply(name string, args []cty.Value, scope Scope) (cty.Value, error) {
	switch {
	case name == "templatefile" || name == "templatestring":
		return e.templateFunction(name, args, scope)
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
	if near := suggest.Nearest(name, funcs.Names()); near != "" {
		problem.Hint = fmt.Sprintf("did you mean %q?", near)
	}
	return value.Failed(*problem), nil
}
