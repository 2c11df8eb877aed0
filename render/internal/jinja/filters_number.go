package jinja

import (
	"fmt"
	"math"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func numberFilters() []*Builtin {
	return AllOf(render.ShapeNumber,
		Define("int", "default?, base?", "As an integer, or the default.", toInt),
		Define("float", "default?", "As a float, or the default.", func(c *Call) Value {
			if f, ok := py.ToFloat(c.Self); ok {
				return f
			}
			return c.Or(0, 0.0)
		}),
		Define("abs", "", "Without its sign.", func(c *Call) Value {
			if f, ok := c.Self.(float64); ok {
				return math.Abs(f)
			}
			if negated := c.Negate(c.Self); c.Compare(negated, c.Self) > 0 {
				return negated
			}
			return c.Negate(c.Negate(c.Self))
		}),
		Define("round", "precision?, method?", "Rounded: `common`, `ceil` or `floor`.", round),
		Define("filesizeformat", "binary?", "A size such as `1.5 MB`.", fileSize),
	)
}

func toInt(c *Call) Value {
	if py.IsInteger(c.Self) {
		return py.Integer(py.BigInt(c.Self))
	}
	switch text := c.Self.(type) {
	case string:
		if n, ok := py.ParseInt(text, py.AsInt(c.Or(1, 10))); ok {
			return n
		}
	case py.Bytes:
		if n, ok := py.ParseInt(string(text), 10); ok {
			return n
		}
	}
	if f, ok := py.ToFloat(c.Self); ok && !math.IsNaN(f) && (!math.IsInf(f, 0) || py.Is[float64](c.Self)) {
		return py.Truncate(f)
	}
	return c.Or(0, 0)
}

func round(c *Call) Value {
	if !py.IsNumber(c.Self) {
		py.Expected("a number", c.Self)
	}
	digits := py.AsInt(c.Or(0, 0))
	toward := math.Ceil
	switch c.Or(1, "common") {
	case "common":
		return py.Round(c.Self, digits)
	case "floor":
		toward = math.Floor
	case "ceil":
	default:
		py.Fail("the method must be common, ceil or floor")
	}
	scale := c.Binary("**", 10, digits)
	scaled := c.Binary("*", c.Self, scale)
	if f, ok := scaled.(float64); ok {
		scaled = py.Truncate(toward(f))
	}
	return c.Binary("/", scaled, scale)
}

func fileSize(c *Call) Value {
	size, ok := py.ToFloat(c.Self)
	if !ok {
		py.Expected("a number", c.Self)
	}
	base := 1000.0
	prefixes := "kMGTPEZY"
	unit := "B"
	if c.Flag(0) {
		base = 1024
		prefixes = "KMGTPEZY"
		unit = "iB"
	}
	if size == 1 {
		return "1 Byte"
	}
	if size < base {
		return c.Str(py.Truncate(size)) + " Bytes"
	}
	i := 0
	bound := base * base
	for ; size >= bound && i < len(prefixes)-1; i++ {
		bound *= base
	}
	return fmt.Sprintf("%.1f %c%s", base*size/bound, prefixes[i], unit)
}
