// Package funcs has Terraform's built-in functions, in one table for each topic. Those that evaluate expressions
// (try, can, templatefile, templatestring) are left to package eval.
package funcs

import (
	"iter"
	"maps"
	"slices"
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
	// picks is moves, but takes one part, so the collection is not walked.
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
	// copiesText says that the result repeats text of the arguments, so that only some of it may be protected.
	copiesText bool
	// isUndecided, unless nil, tells the marked arguments for which placeholders in them would decide the result.
	isUndecided func(args []cty.Value) bool
	// guard checks the size of a result that can be far larger than the arguments.
	guard func(c *value.Context, args []cty.Value)
}

type table map[string]Function

var builtIn = sync.OnceValue(func() table {
	all := table{}
	for _, topic := range []table{
		numberFunctions(), stringFunctions(), collectionFunctions(), typeFunctions(), encodingFunctions(),
		cryptoFunctions(), fileFunctions(), networkFunctions(), timeFunctions(), impureFunctions(),
		setFunctions(), providerFunctions(),
	} {
		for name, f := range topic {
			if _, taken := all[name]; taken {
				panic("two tables have the function " + name)
			}
			all[name] = f
		}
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

// by replaces the implementation of one of cty's functions, and keeps its parameters.
func (f Function) by(run implementation) Function {
	f.run = run
	return f
}

func (f Function) with(r reach) Function {
	f.reach = r
	return f
}

func (f Function) on(shape render.Shape) Function {
	f.takes = shape
	return f
}

func (f Function) copying() Function {
	f.copiesText = true
	return f
}

func (f Function) undecidedIf(test func(args []cty.Value) bool) Function {
	f.isUndecided = test
	return f
}

// exact marks a function whose result says nothing if it is computed from a placeholder.
func (f Function) exact() Function {
	return f.undecidedIf(func(args []cty.Value) bool { return slices.ContainsFunc(args, value.HoldsPlaceholder) })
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
