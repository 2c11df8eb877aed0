package jinja

import (
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Tests returns Jinja's own tests.
func Tests() []*Builtin {
	compare := func(name, operator, aliases string) *Builtin {
		return Define(name, "other", "As the operator `"+operator+"`.", func(c *Call) Value {
			return c.Holds(operator, c.Self, c.Arg(0))
		}).Alias(aliases)
	}
	remainder := func(c *Call, divisor Value, wanted int) Value {
		return c.Equal(c.Binary("%", c.Self, divisor), wanted)
	}
	return append(typeTests(),
		Define("defined", "", "Has a value.", func(c *Call) Value { return isDefined(c.Self) }).WithMarkers().
			With(SeesMarks),
		Define("undefined", "", "Has no value.", func(c *Call) Value { return !isDefined(c.Self) }).WithMarkers().
			With(SeesMarks),
		compare("eq", "==", "== equalto"),
		compare("ne", "!=", "!="),
		compare("lt", "<", "< lessthan"),
		compare("le", "<=", "<="),
		compare("gt", ">", "> greaterthan"),
		compare("ge", ">=", ">="),
		compare("in", "in", ""),
		Define("odd", "", "An odd number.", func(c *Call) Value { return remainder(c, 2, 1) }),
		Define("even", "", "An even number.", func(c *Call) Value { return remainder(c, 2, 0) }),
		Define("divisibleby", "num", "A multiple of the number.", func(c *Call) Value {
			return remainder(c, c.Arg(0), 0)
		}),
		Define("lower", "", "All in lower case.", textMethod("islower")),
		Define("upper", "", "All in upper case.", textMethod("isupper")),
		Define("filter", "", "The name of a filter.", func(c *Call) Value {
			return c.Environment.Filters.Find(c.Str(c.Self)) != nil
		}),
		Define("test", "", "The name of a test.", func(c *Call) Value {
			return c.Environment.Tests.Find(c.Str(c.Self)) != nil
		}),
	)
}

// isDefined trips a marker whose value may or may not be there in a real run.
func isDefined(v Value) bool {
	if marker, ok := v.(*py.Marker); ok && marker.Fields != nil {
		return true
	}
	return !py.IsUndefined(v) && !py.Is[py.Blank](py.Known(v))
}

func typeTests() []*Builtin {
	is := func(name, summary string, holds func(Value) bool) *Builtin {
		return Define(name, "", summary, func(c *Call) Value { return holds(py.Plain(c.Self)) }).With(SeesMarks)
	}
	tests := []*Builtin{
		is("none", "Is None.", func(v Value) bool { return v == nil }),
		Define("true", "", "Is the boolean true.", func(c *Call) Value { return c.Self == true }),
		Define("false", "", "Is the boolean false.", func(c *Call) Value { return c.Self == false }),
		is("boolean", "A boolean.", py.Is[bool]),
		is("integer", "An integer, and no boolean.", func(v Value) bool { return py.IsInteger(v) && !py.Is[bool](v) }),
		is("float", "A float.", py.Is[float64]),
		is("number", "A number or a boolean.", py.IsNumber),
		is("string", "A text.", py.Is[string]),
		is("mapping", "A dictionary.", py.Is[*py.Dict]),
		is("sequence", "Has a length and items: a list, text or dictionary.", py.IsIterable),
		is("iterable", "Can be looped over.", func(v Value) bool {
			return py.IsIterable(py.Known(v)) || py.Is[py.Blank](v) || py.Is[*loop](v)
		}),
		is("callable", "Can be called.", py.Is[py.Callable]),
		is("escaped", "Never true: there is no automatic escaping.", func(Value) bool { return false }),
		Define("sameas", "other", "The same object.", func(c *Call) Value { return c.Self == c.Arg(0) }).
			With(MovesItems),
	}
	for _, test := range tests {
		test.lenient()
	}
	return tests
}

// textMethod returns a builtin's function that calls a method of its subject as a text.
func textMethod(name string) func(*Call) Value {
	return func(c *Call) Value { return c.CallMethod(c.Str(c.Self), name, c.Given()...) }
}
