package funcs

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// impureFunctions are those whose result differs from run to run.
func impureFunctions() table {
	return table{
		"bcrypt":        define(cty.String, impure("bcrypt"), cty.String).variadic(),
		"plantimestamp": define(cty.String, impure("plantimestamp")),
		"timestamp":     define(cty.String, impure("timestamp")),
		"uuid":          define(cty.String, impure("uuid")),
	}
}

func impure(name string) implementation {
	return func(c *value.Context, _ []cty.Value) (cty.Value, error) {
		return Unknowable(c, name, "its result differs from run to run", cty.String), nil
	}
}

// Unknowable returns the result of a function that only a real run can call.
func Unknowable(c *value.Context, name, reason string, ty cty.Type) cty.Value {
	return c.Unknown(render.Unknown{
		Name: name + "()", Reason: reason, Range: c.At,
		Hint: "give the call a local of its own, and supply that with --var local.NAME=VALUE",
	}, ty)
}
