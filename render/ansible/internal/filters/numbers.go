package filters

import (
	"fmt"
	"math"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// sizePrefixes are those of the powers of 1024.
const sizePrefixes = "BKMGTPEZY"

func numberFilters() []*builtin {
	return append(jinja.AllOf(render.ShapeNumber,
		jinja.Define("log", "base?", "The logarithm.", logarithm),
		jinja.Define("pow", "y", "To a power, as a float.", func(c *call) value {
			return c.Binary("**", py.AsFloat(c.Self), py.AsFloat(c.Arg(0)))
		}),
		jinja.Define("root", "base?", "The square root, or another.", func(c *call) value {
			degree, _ := py.ToFloat(c.Or(0, 2))
			return c.Binary("**", py.AsFloat(c.Self), c.Binary("/", 1, degree))
		}),
		jinja.Define("human_readable", "isbits?, unit?", "A size such as `1.50 MB`.", humanReadable),
	), jinja.Define("human_to_bytes", "default_unit?, isbits?", "The number of a size such as `1.5M`.", humanToBytes))
}

func logarithm(c *call) value {
	x := py.AsFloat(c.Self)
	base := py.AsFloat(c.Or(0, math.E))
	if base == 10 {
		return py.Log(x, true)
	}
	return c.Binary("/", py.Log(x, false), py.Log(base, false))
}

func humanReadable(c *call) value {
	size := py.AsFloat(c.Self)
	power := len(sizePrefixes) - 1
	for ; power > 0; power-- {
		if c.Arg(1) == nil && size >= math.Ldexp(1, 10*power) ||
			c.Arg(1) != nil && py.Upper(py.AsText(c.Arg(1))) == sizePrefixes[power:power+1] {
			break
		}
	}
	unit := "Bytes"
	if c.Flag(0) {
		unit = "bits"
	}
	if power > 0 {
		unit = sizePrefixes[power:power+1] + unit[:1]
	}
	return fmt.Sprintf("%.2f %s", math.Ldexp(size, -10*power), unit)
}

func humanToBytes(c *call) value {
	text := c.Str(c.Self)
	rest := strings.TrimLeft(text, "0123456789.")
	digits := text[:len(text)-len(rest)]
	unit := py.TrimSpace(rest)
	if unit == "" && c.Arg(0) != nil {
		unit = py.AsText(c.Arg(0))
	}
	number, valid := py.ParseFloat(digits)
	power := 0
	short := "B"
	long := "byte"
	if c.Flag(1) {
		short = "b"
		long = "bit"
	}
	if unit != "" {
		power = strings.Index(sizePrefixes, strings.ToUpper(unit[:1]))
	}
	if power > 0 {
		short = sizePrefixes[power:power+1] + short
		long = strings.Fields("kilo mega giga tera peta exa zetta yotta")[power-1] + long
	}
	if !valid || strings.HasSuffix(digits, ".") || power < 0 ||
		len(unit) > 1 && unit != short && strings.ToLower(unit) != long {
		py.Fail("%s is not a size such as 10K or 1.5MB", py.Quote(text))
	}
	return py.Truncate(math.RoundToEven(math.Ldexp(number, 10*power)))
}
