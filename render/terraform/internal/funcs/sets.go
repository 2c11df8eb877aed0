package funcs

import (
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// setFunctions unify their arguments through [value.Context], because cty takes quadratic time for that.
func setFunctions() table {
	anything := cty.DynamicPseudoType
	return table{
		"distinct":        define(anything, distinct, cty.List(anything)),
		"setintersection": library(stdlib.SetIntersectionFunc).by(narrowing(stdlib.SetIntersectionFunc)),
		"setproduct": library(stdlib.SetProductFunc).by(setProduct).with(moves).on(render.ShapeList).
			guarded(guardProduct),
		"setsubtract": library(stdlib.SetSubtractFunc).by(narrowing(stdlib.SetSubtractFunc)),
		"setunion":    library(stdlib.SetUnionFunc).by(setUnion),
	}
}

func distinct(c *value.Context, args []cty.Value) (cty.Value, error) {
	if args[0].LengthInt() == 0 {
		return args[0], nil
	}
	return cty.ListVal(c.Distinct(args[0].AsValueSlice())), nil
}

// unifySets converts sets to one type, in place. An empty one of no type has no say.
func unifySets(c *value.Context, sets []cty.Value) (err error) {
	var elements []cty.Value
	for _, set := range sets {
		if element := set.Type().ElementType(); set.LengthInt() > 0 || element != cty.DynamicPseudoType {
			elements = append(elements, cty.NullVal(element))
		}
	}
	if len(elements) == 0 {
		return nil
	}
	element := c.Unify(elements...)
	if element == cty.NilType {
		return errors.New("the sets must have compatible types of elements")
	}
	for i := range sets {
		if sets[i], err = c.Convert(sets[i], cty.Set(element)); err != nil {
			return function.NewArgError(i, err)
		}
	}
	return nil
}

func setUnion(c *value.Context, args []cty.Value) (cty.Value, error) {
	if err := unifySets(c, args); err != nil {
		return cty.NilVal, err
	}
	var items []cty.Value
	for _, set := range args {
		items = append(items, set.AsValueSlice()...)
	}
	if len(items) == 0 {
		return args[0], nil
	}
	return c.Set(items), nil
}

// narrowing applies an operation that only drops items to one set after the other.
func narrowing(operation function.Function) implementation {
	return func(c *value.Context, args []cty.Value) (cty.Value, error) {
		err := unifySets(c, args)
		result := args[0]
		for i := 1; i < len(args) && err == nil; i++ {
			result, err = operation.Call([]cty.Value{result, args[i]})
		}
		return result, err
	}
}

// setProduct gives cty lists, so that it has neither types to unify nor a set to make.
func setProduct(c *value.Context, args []cty.Value) (cty.Value, error) {
	lists := slices.Clone(args)
	isSet := false
	for i, arg := range args {
		isSet = isSet || arg.Type().IsSetType()
		var err error
		// Converting a tuple of resources would need the whole of each.
		staysTuple := arg.Type().IsTupleType() && c.Measure(arg).Unknown
		if !staysTuple && value.IsSequence(arg.Type()) && !arg.Type().IsListType() {
			lists[i], err = c.Convert(arg, cty.List(cty.DynamicPseudoType))
		}
		if err != nil {
			return cty.NilVal, function.NewArgError(i, err)
		}
	}
	product, err := stdlib.SetProductFunc.Call(lists)
	if err != nil || !isSet {
		return product, err
	}
	return c.Convert(product, cty.Set(cty.DynamicPseudoType))
}

func guardProduct(c *value.Context, args []cty.Value) {
	rows := 1
	bytes := 0
	for _, arg := range args {
		if !value.IsSequence(arg.Type()) || arg.IsNull() || arg.LengthInt() == 0 {
			return
		}
	}
	for _, arg := range args {
		c.Budget.Reserve(rows)
		rows *= arg.LengthInt()
		bytes += c.Measure(arg).Bytes / arg.LengthInt()
	}
	c.Budget.ReserveEach(rows, bytes)
}
