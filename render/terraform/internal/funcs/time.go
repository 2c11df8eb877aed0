package funcs

import (
	"fmt"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// timeFunctions has the functions of time, and the others whose result differs from run to run.
func timeFunctions() table {
	return table{
		"bcrypt":        define(cty.String, impure("bcrypt"), cty.String).variadic(),
		"formatdate":    library(stdlib.FormatDateFunc).guarded(guardScan),
		"plantimestamp": define(cty.String, impure("plantimestamp")),
		"timeadd":       library(stdlib.TimeAddFunc),
		"timecmp":       define(cty.Number, timeCompare, cty.String, cty.String),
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

func timeCompare(_ *value.Context, args []cty.Value) (cty.Value, error) {
	var times [2]time.Time
	for i, arg := range args {
		var err error
		if times[i], err = time.Parse(time.RFC3339, arg.AsString()); err != nil {
			return cty.NilVal, fmt.Errorf("%q is not an RFC 3339 timestamp, such as 2006-01-02T15:04:05Z", arg.AsString())
		}
	}
	return cty.NumberIntVal(int64(times[0].Compare(times[1]))), nil
}
