package jinja

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Filters returns Jinja's own filters.
func Filters() []*Builtin {
	return slices.Concat(textFilters(), webFilters(), numberFilters(), listFilters(), selectionFilters())
}

func textFilters() []*Builtin {
	return AllOf(render.ShapeText,
		Define("string", "", "The value as text.", func(c *Call) Value { return c.Str(c.Self) }),
		Define("lower", "", "In lower case.", func(c *Call) Value { return py.Lower(c.Str(c.Self)) }),
		Define("upper", "", "In upper case.", func(c *Call) Value { return py.Upper(c.Str(c.Self)) }),
		Define("capitalize", "", "With one capital, at the start.", textMethod("capitalize")),
		Define("title", "", "With a capital at the start of each word.", title),
		Define("trim", "chars?", "Without white space, or the characters, at both ends.", textMethod("strip")),
		Define("center", "width?", "In the middle of a width.", func(c *Call) Value {
			return c.CallMethod(c.Str(c.Self), "center", c.Or(0, 80))
		}),
		Define("replace", "old, new, count?", "With a text replaced.", func(c *Call) Value {
			count := -1
			if c.Arg(2) != nil {
				count = py.AsInt(c.Arg(2))
			}
			return c.Replace(c.Str(c.Self), c.Str(c.Arg(0)), c.Str(c.Arg(1)), count)
		}),
		Define("format", "*args, **kwargs", "As the operator `%`.", func(c *Call) Value {
			if len(c.Keywords) == 0 {
				return c.Interpolate(c.Str(c.Self), py.NewTuple(c.Rest...))
			}
			if len(c.Rest) > 0 {
				py.Fail("format takes positional or keyword arguments, not both")
			}
			return c.Interpolate(c.Str(c.Self), c.MakeDict(nil, c.Keywords))
		}),
		Define("indent", "width?, first?, blank?", "With each line but the first indented.", indent),
		Define("truncate", "length?, killwords?, end?, leeway?", "Cut to a length.", truncate),
		Define("wordcount", "", "The number of words.", func(c *Call) Value {
			return len(strings.FieldsFunc(c.Str(c.Self), func(r rune) bool { return !isWord(r) }))
		}),
		Define("wordwrap", "width?, break_long_words?, wrapstring?, break_on_hyphens?", "Wrapped to a width.",
			wordwrap),
	)
}

// AllOf sets the shape that each of the builtins takes.
func AllOf(shape render.Shape, builtins ...*Builtin) []*Builtin {
	for _, builtin := range builtins {
		builtin.Takes = shape
	}
	return builtins
}

func isWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }

func title(c *Call) Value {
	var out strings.Builder
	for text := c.Str(c.Self); text != ""; {
		end := strings.IndexFunc(text, func(r rune) bool { return py.IsSpace(r) || strings.ContainsRune("-({[<", r) })
		if end < 0 {
			end = len(text)
		}
		_, first := utf8.DecodeRuneInString(text)
		end = max(end, first)
		out.WriteString(py.Upper(text[:first]) + py.Lower(text[first:end]))
		text = text[end:]
	}
	return out.String()
}

func indent(c *Call) Value {
	text, ok := c.Self.(string)
	if !ok {
		py.Check(render.Errorf(render.Range{}, render.CodeEvaluation, "indent needs text, but the value is of type %s",
			py.TypeName(c.Self)).
			WithHint("turn it into text first, with to_nice_yaml, to_json or string"))
	}
	margin, ok := c.Arg(0).(string)
	if !ok {
		margin = c.Repeat(" ", py.AsInt(c.Or(0, 4)))
	}
	var out []byte
	first := c.Flag(1)
	blank := c.Flag(2)
	for i, line := range c.SplitLines(text+"\n", false) {
		if i > 0 {
			out = append(out, '\n')
		}
		if i == 0 && first || i > 0 && (blank || line != "") {
			out = c.Grow(out, margin)
		}
		out = c.Grow(out, line)
	}
	return string(out)
}

func truncate(c *Call) Value {
	length := py.AsInt(c.Or(0, 255))
	end := py.AsText(c.Or(2, "..."))
	leeway := 5
	if c.Arg(3) != nil {
		leeway = py.AsInt(c.Arg(3))
	}
	if length < c.Len(end) || leeway < 0 {
		py.Fail("truncate needs a length of at least %d, and a leeway of at least 0", c.Len(end))
	}
	if c.Len(c.Self)-leeway <= length {
		return c.Self
	}
	kept := py.AsText(c.Slice(c.Self, nil, length-c.Len(end), nil))
	if space := strings.LastIndexByte(kept, ' '); space >= 0 && !c.Flag(1) {
		kept = kept[:space]
	}
	return c.Binary("+", kept, end)
}
