package funcs

import (
	"errors"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

func numberFunctions() table {
	return table{
		"abs":      library(stdlib.AbsoluteFunc),
		"ceil":     library(stdlib.CeilFunc),
		"floor":    library(stdlib.FloorFunc),
		"log":      library(stdlib.LogFunc),
		"max":      library(stdlib.MaxFunc),
		"min":      library(stdlib.MinFunc),
		"parseint": library(stdlib.ParseIntFunc).guarded(guardDigits),
		"pow":      library(stdlib.PowFunc),
		"signum":   library(stdlib.SignumFunc),
		"sum":      define(cty.Number, sum, cty.DynamicPseudoType).on(render.ShapeList),
	}
}

func guardDigits(c *value.Context, args []cty.Value) {
	if args[0].Type() == cty.String {
		c.CheckNumeral(args[0].AsString())
	}
}

func sum(c *value.Context, args []cty.Value) (cty.Value, error) {
	if !value.IsSequence(args[0].Type()) || args[0].LengthInt() == 0 {
		return cty.NilVal, errors.New("it needs a list or set with at least one number")
	}
	var total cty.Value
	for i, item := range args[0].AsValueSlice() {
		number, err := c.Convert(item, cty.Number)
		switch {
		case err != nil || number.IsNull():
			return cty.NilVal, errors.New("each item must be a number")
		case i == 0:
			total = number
		default:
			total = total.Add(number)
		}
	}
	return total, nil
}
