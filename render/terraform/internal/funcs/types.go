package funcs

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

func typeFunctions() table {
	anything := cty.DynamicPseudoType
	return table{
		"ephemeralasnull": unary(ephemeralAsNull),
		"issensitive":     unary(isSensitive),
		"nonsensitive":    unary(nonSensitive),
		"sensitive":       unary((*value.Context).Conceal),
		"tobool":          conversion(cty.Bool),
		"tolist":          conversion(cty.List(anything)),
		"tomap":           conversion(cty.Map(anything)),
		"tonumber":        conversion(cty.Number),
		"toset":           conversion(cty.Set(anything)),
		"tostring":        conversion(cty.String),
	}
}

// unary makes a function that takes any one value as it is.
func unary(change func(*value.Context, cty.Value) cty.Value) Function {
	return define(cty.DynamicPseudoType, func(c *value.Context, args []cty.Value) (cty.Value, error) {
		return change(c, args[0]), nil
	}, cty.DynamicPseudoType).nullable().with(raw)
}

func conversion(ty cty.Type) Function {
	return define(ty, func(c *value.Context, args []cty.Value) (cty.Value, error) {
		result, err := c.Convert(args[0], ty)
		switch {
		case err == nil:
			return result, nil
		case args[0].Type() == cty.String && !args[0].IsMarked() && args[0].IsKnown() && !args[0].IsNull():
			return cty.DynamicVal, fmt.Errorf("%.80q cannot be converted to %s", args[0].AsString(),
				ty.FriendlyNameForConstraint())
		}
		return cty.DynamicVal, fmt.Errorf("%s cannot be converted to %s: %w", value.Describe(args[0]),
			ty.FriendlyNameForConstraint(), err)
	}, cty.DynamicPseudoType).nullable().with(raw)
}

func ephemeralAsNull(c *value.Context, v cty.Value) cty.Value {
	c.Measure(v)
	return value.Rewrite(v, func(part cty.Value) cty.Value {
		if part.HasMark(value.Ephemeral) {
			return cty.NullVal(part.Type())
		}
		return part
	})
}

func isSensitive(c *value.Context, v cty.Value) cty.Value {
	if !v.IsKnown() && !v.HasMark(value.Sensitive) {
		return c.Derived(cty.Bool, v)
	}
	return cty.BoolVal(v.HasMark(value.Sensitive))
}

func nonSensitive(_ *value.Context, v cty.Value) cty.Value {
	bare, marks := v.Unmark()
	delete(marks, value.Sensitive)
	return bare.WithMarks(marks)
}
