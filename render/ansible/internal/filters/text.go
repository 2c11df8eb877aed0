package filters

import (
	"math"
	"strings"
	"time"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func textFilters() []*builtin {
	return jinja.AllOf(render.ShapeText,
		jinja.Define("split", "sep?, maxsplit?", "As Python's `str.split`.", func(c *call) value {
			return c.CallMethod(py.AsText(c.Self), "split", c.Given()...)
		}),
		jinja.Define("quote", "", "Quoted for a shell.", shellQuote),
		jinja.Define("comment", "style?, **options", "As a comment block.", comment),
		jinja.Define("to_datetime", "format?", "The date and time that the text spells.", func(c *call) value {
			return py.Strptime(py.AsText(c.Self), py.AsText(c.Or(0, "%Y-%m-%d %H:%M:%S")))
		}),
		jinja.Define("strftime", "second?, utc?", "A time in this format, in UTC. Not known offline without `second`.",
			formatTime),
	)
}

func shellQuote(c *call) value {
	text := ""
	if c.Self != nil {
		text = c.Text(c.Self)
	}
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"
	if text != "" && strings.Trim(text, safe) == "" {
		return text
	}
	return "'" + c.Replace(text, "'", `'"'"'`, -1) + "'"
}

func comment(c *call) value {
	style, ok := map[value][3]string{
		"plain":  {"", "# ", ""},
		"erlang": {"", "% ", ""},
		"c":      {"", "// ", ""},
		"cblock": {"/*", " * ", " */"},
		"xml":    {"<!--", " - ", "-->"},
	}[c.Or(0, "plain")]
	if !ok {
		py.Fail("the style must be plain, erlang, c, cblock or xml")
	}
	option := func(name, otherwise string) string { return c.Str(c.Option(name, otherwise)) }
	newline := option("newline", "\n")
	decoration := option("decoration", style[1])
	bare := strings.TrimRightFunc(decoration, py.IsSpace)
	var parts []value
	if beginning := option("beginning", style[0]); beginning != "" {
		parts = append(parts, beginning, newline)
	}
	if prefix := option("prefix", bare); prefix != "" {
		if prefix != newline {
			prefix += newline
		}
		parts = append(parts, c.Repeat(prefix, py.ToInt(c.Option("prefix_count", 1))))
	}
	body := decoration + c.Replace(py.AsText(c.Self), newline, newline+decoration, -1)
	parts = append(parts, c.Replace(body, decoration+newline, bare+newline, -1),
		c.Repeat(newline+option("postfix", bare), py.AsInt(c.Option("postfix_count", 1))))
	if end := option("end", style[2]); end != "" {
		parts = append(parts, newline, end)
	}
	return c.Join("", parts, py.AsText)
}

func formatTime(c *call) value {
	if c.Arg(0) == nil {
		return c.Unknowable("strftime", "it is the time of the run")
	}
	seconds, ok := py.ToFloat(c.Arg(0))
	if !ok {
		py.Expected("a number of seconds", c.Arg(0))
	}
	moment := time.Unix(int64(py.ToInt(math.Floor(seconds))), 0).UTC()
	if c.Flag(1) {
		moment = moment.In(time.FixedZone("GMT", 0))
	}
	// time.strftime has no microseconds
	format := strings.NewReplacer("%%", "%%", "%f", "%%f").Replace(py.AsText(c.Self))
	return c.Strftime(py.Time{Time: moment, Aware: true}, format)
}
