// Package funcs has Terraform's built-in functions, in one table for each topic. Those that evaluate expressions
// (try, can, templatefile, templatestring) are left to package eval.
package funcs

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"sync"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// reach says how far into its arguments a function looks.
type reach int

const (
	// whole needs every part known. The function sees no marks.
	whole reach = iota
	// prints is whole, but writes its arguments out, so that placeholders can stand in them.
	prints
	// moves rearranges the parts of collections, which may be unknown or marked.
	moves
	// picks is moves, but costs the same however large the collection.
	picks
	// raw takes its arguments as they are.
	raw
)

type implementation func(c *value.Context, args []cty.Value) (cty.Value, error)

// Function is one built-in function.
type Function struct {
	params []function.Parameter
	rest   *function.Parameter
	// returns is the type of an unknown result, which takes part in the type of a conditional.
	returns func(args []cty.Value) cty.Type
	run     implementation
	reach   reach
	// takes is the shape of the collections that it works on, where their type is left open.
	takes render.Shape
	// guard charges ahead for a function that can cost more than its arguments.
	guard func(c *value.Context, args []cty.Value)
}

type table map[string]Function

var builtIn = sync.OnceValue(func() table {
	all := table{}
	for _, topic := range []table{
		numberFunctions(), stringFunctions(), collectionFunctions(), typeFunctions(), encodingFunctions(),
		cryptoFunctions(), fileFunctions(), networkFunctions(), timeFunctions(), providerFunctions(),
	} {
		maps.Copy(all, topic)
	}
	return all
})

// Lookup finds a function by name.
func Lookup(name string) (Function, bool) {
	f, found := builtIn()[name]
	return f, found
}

// Names returns the name of each function, in no order.
func Names() iter.Seq[string] { return maps.Keys(builtIn()) }

// library adopts a function of cty's.
func library(f function.Function) Function {
	return Function{
		params: f.Params(), rest: f.VarParam(),
		run: func(_ *value.Context, args []cty.Value) (cty.Value, error) { return f.Call(args) },
		returns: func(args []cty.Value) cty.Type {
			if ty, err := f.ReturnTypeForValues(args); err == nil {
				return ty
			}
			return cty.DynamicPseudoType
		},
	}
}

// define makes a function whose arguments cannot be null.
func define(result cty.Type, run implementation, params ...cty.Type) Function {
	f := Function{run: run, reach: whole, returns: func([]cty.Value) cty.Type { return result }}
	for _, ty := range params {
		f.params = append(f.params, function.Parameter{Type: ty})
	}
	return f
}

// unsupported is the result of a call that Terraform can answer and kubeplain cannot, so try() must not catch it.
func unsupported(c *value.Context, message string) (cty.Value, error) {
	return value.Failed(*render.Errorf(c.At, render.CodeEvaluation, "%s", message)), nil
}

// textual makes a function from one string to another.
func textual(change func(string) (string, error)) Function {
	return define(cty.String, func(_ *value.Context, args []cty.Value) (cty.Value, error) {
		text, err := change(args[0].AsString())
		return cty.StringVal(text), err
	}, cty.String)
}

func (f Function) with(r reach) Function {
	f.reach = r
	return f
}

func (f Function) on(shape render.Shape) Function {
	f.takes = shape
	return f
}

func (f Function) guarded(guard func(*value.Context, []cty.Value)) Function {
	f.guard = guard
	return f
}

// variadic adds any number of further arguments of any type, null included.
func (f Function) variadic() Function {
	f.rest = &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true}
	return f
}

// nullable lets the only argument be null.
func (f Function) nullable() Function {
	f.params = []function.Parameter{{Type: f.params[0].Type, AllowNull: true}}
	return f
}

// Call converts the arguments, which it may overwrite, passes unknown values and marks through, and charges the
// budget. An error about one argument is a [function.ArgError].
func (f Function) Call(c *value.Context, args []cty.Value) (cty.Value, error) {
	if err := f.bind(c, args); err != nil {
		return cty.DynamicVal, err
	}
	if f.reach == raw {
		return f.run(c, args)
	}
	marks := cty.ValueMarks{}
	unknown, partial := false, false
	for i := range args {
		var size value.Size
		var found cty.ValueMarks
		switch f.reach {
		case picks:
			if i >= len(f.params) {
				continue // a default matters only if it is picked
			}
		case moves:
			size = c.Measure(args[i])
		default:
			args[i], size = c.Settle(args[i])
			if size.Unknown && f.reach == prints && c.Placeholders && (args[i].IsKnown() || !f.param(i).Type.IsCollectionType()) {
				args[i], size.Unknown = value.WithPlaceholders(args[i]), false
			}
		}
		if size.Marked && f.reach < moves {
			args[i], found = args[i].UnmarkDeep()
		} else {
			args[i], found = args[i].Unmark()
		}
		maps.Copy(marks, found)
		partial = partial || size.Unknown
		unknown = unknown || size.Unknown && f.reach < moves || !args[i].IsKnown()
	}
	if unknown {
		return c.Derived(f.returns(args), args...).WithMarks(marks), nil
	}
	return f.finish(c, args, marks, partial)
}

func (f Function) finish(c *value.Context, args []cty.Value, marks cty.ValueMarks, partial bool) (cty.Value, error) {
	if f.guard != nil {
		f.guard(c, args)
	}
	result, err := value.Safely(func() (cty.Value, error) { return f.run(c, args) })
	var crash function.PanicError
	switch {
	case err != nil && partial:
		return c.Derived(cty.DynamicPseudoType, args...).WithMarks(marks), nil
	case err != nil && (marks.Has(value.Sensitive) || marks.Has(value.Ephemeral)):
		// The code says whether try() may catch the error.
		code := render.Diagnose(err, c.At, render.CodeEvaluation).Code
		return cty.DynamicVal, render.Errorf(render.Range{}, code, "the arguments do not fit, and the reason is not shown because one is sensitive")
	case errors.As(err, &crash):
		return cty.DynamicVal, fmt.Errorf("%v", crash.Value)
	case err != nil:
		return cty.DynamicVal, err
	case f.reach == picks:
		return result.WithMarks(marks), nil
	}
	c.Alloc(c.Measure(result).Bytes)
	if partial {
		result = c.Explain(result, args...)
	}
	for _, arg := range args {
		if arg.Type() == cty.String && arg.IsKnown() && !arg.IsNull() {
			c.Inherit(result, arg.AsString())
		}
	}
	if marks.Has(value.Sensitive) {
		c.ConcealDerived(result)
	}
	return result.WithMarks(marks), nil
}

func (f Function) param(i int) *function.Parameter {
	if i < len(f.params) {
		return &f.params[i]
	}
	return f.rest
}

func (f Function) bind(c *value.Context, args []cty.Value) (err error) {
	if wanted := len(f.params); len(args) < wanted && f.rest != nil {
		return fmt.Errorf("it takes at least %s, not %d", arguments(wanted), len(args))
	} else if len(args) != wanted && f.rest == nil {
		return fmt.Errorf("it takes %s, not %d", arguments(wanted), len(args))
	}
	for i := range args {
		param := f.param(i)
		if f.reach != raw && (f.reach != picks || i < len(f.params)) {
			shape := value.ShapeOf(param.Type)
			if param.Type == cty.DynamicPseudoType && (i == 0 || len(f.params) == 0) {
				shape = f.takes
			}
			args[i] = value.Force(args[i], shape)
		}
		if args[i].IsNull() && !param.AllowNull {
			return function.NewArgErrorf(i, "it must not be null")
		}
		if args[i], err = c.Convert(args[i], param.Type); err != nil {
			return function.NewArgError(i, err)
		}
	}
	return nil
}

func arguments(n int) string {
	if n == 1 {
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", n)
}
