package py

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Interpolate is Python's format % values.
func (r *Runtime) Interpolate(format string, values Value) string {
	args := []Value{values}
	if tuple, ok := values.(*List); ok && tuple.Tuple {
		args = tuple.Items()
	}
	next := func() Value {
		if len(args) == 0 {
			Fail("there are not enough arguments for the format")
		}
		arg := args[0]
		args = args[1:]
		return arg
	}
	var out []byte
	for c := (cursor{format}); c.rest != ""; {
		literal, rest, found := strings.Cut(c.rest, "%")
		out = r.Grow(out, literal)
		c.rest = rest
		if !found {
			break
		}
		if c.take("%") != 0 {
			out = append(out, '%')
			continue
		}
		if c.take("(") != 0 {
			var key string
			key, c.rest, _ = strings.Cut(c.rest, ")")
			args = []Value{r.field(AsDict(values), key)}
		}
		s := c.percentSpec(next)
		out = r.Grow(out, r.formatPercent(next(), s))
	}
	list, isList := values.(*List)
	if indexable := Is[*Dict](values) || isList && !list.Tuple; len(args) > 0 && !indexable {
		Known(values)
		Fail("the format does not use all of its arguments")
	}
	return string(out)
}

// Grow appends to a text that is being built, within the size limit.
func (r *Runtime) Grow(text []byte, more string) []byte {
	r.budget.Step()
	r.CheckSize(len(text) + len(more))
	return append(text, more...)
}

func (r *Runtime) field(container, key Value) Value {
	item, ok := r.Item(Known(container), key)
	if !ok {
		Fail("there is no argument %s for the format", r.Repr(key))
	}
	return item
}

func (c *cursor) percentSpec(next func() Value) spec {
	s := spec{align: '>', precision: -1}
	rest := strings.TrimLeft(c.rest, "-+ #0")
	flags := c.rest[:len(c.rest)-len(rest)]
	c.rest = rest
	number := func() int {
		if c.take("*") != 0 {
			return AsInt(next())
		}
		return c.number()
	}
	s.width = number()
	if s.width < 0 || strings.Contains(flags, "-") {
		s.align = '<'
		s.width = max(s.width, -s.width)
	} else if strings.Contains(flags, "0") {
		s.align = '='
		s.fill = "0"
	}
	for _, sign := range []byte(" +") {
		if strings.IndexByte(flags, sign) >= 0 {
			s.sign = sign
		}
	}
	s.alternate = strings.Contains(flags, "#")
	if c.take(".") != 0 {
		s.precision = max(number(), 0)
	}
	c.take("hlL")
	s.verb = c.take("sracdiuoxXeEfFgG")
	if s.verb == 0 {
		Fail("the format has a %% that starts no conversion; for a percent sign, write %%%%")
	}
	return s
}

func (r *Runtime) formatPercent(v Value, s spec) string {
	switch s.verb {
	case 's', 'r', 'a', 'c':
		if s.align == '=' {
			s.align = '>'
			s.fill = ""
		}
		if s.verb == 'c' && !Is[string](v) {
			v = string(rune(AsInt(v)))
		}
		return r.formatText(r.convert(v, s.verb), s)
	case 'd', 'i', 'u':
		if f, ok := v.(float64); ok {
			v = Truncate(f)
		}
		return r.formatInteger(BigInt(v), s)
	case 'o', 'x', 'X':
		return r.formatInteger(BigInt(v), s)
	}
	return r.formatFloat(AsFloat(v), s)
}

// convert applies str(), repr() or ascii(), named by its first letter.
func (r *Runtime) convert(v Value, conversion byte) string {
	switch conversion {
	case 'r':
		return r.Repr(v)
	case 'a':
		var out []byte
		for _, c := range r.Repr(v) {
			if c < utf8.RuneSelf {
				out = append(out, byte(c))
			} else {
				out = r.Grow(out, EscapeRune(c))
			}
		}
		return string(out)
	}
	return r.Str(v)
}

// fieldFormatter is one call of str.format.
type fieldFormatter struct {
	*Runtime
	positional *List
	named      *Dict
	automatic  int
	numbered   bool
}

func (r *Runtime) formatFields(format string, positional []Value, named *Dict) string {
	return (&fieldFormatter{Runtime: r, positional: NewList(positional...), named: named}).expand(format, 0)
}

func (f *fieldFormatter) expand(format string, depth int) string {
	var out []byte
	for {
		at := strings.IndexAny(format, "{}")
		if at < 0 {
			return string(f.Grow(out, format))
		}
		if at+1 < len(format) && format[at+1] == format[at] {
			out = f.Grow(out, format[:at+1])
			format = format[at+2:]
			continue
		}
		end := at
		open := 0
		for ; end < len(format) && (end == at || open > 0); end++ {
			open += strings.Count(format[end:end+1], "{") - strings.Count(format[end:end+1], "}")
		}
		if open != 0 || depth > 1 {
			Fail("the format has a brace without its partner; for a brace itself, write two")
		}
		out = f.Grow(f.Grow(out, format[:at]), f.replace(format[at+1:end-1], depth))
		format = format[end:]
	}
}

// fieldSteps cuts a.b[c] into a, b and [c.
func fieldSteps(field string) (steps []string) {
	for part := range strings.SplitSeq(field, "]") {
		names, item, hasItem := strings.Cut(part, "[")
		if attributes := strings.Split(names, "."); steps == nil {
			steps = attributes
		} else {
			steps = append(steps, attributes[1:]...)
		}
		if hasItem {
			steps = append(steps, "["+item)
		}
	}
	return steps
}

func (f *fieldFormatter) replace(field string, depth int) string {
	field, format, _ := strings.Cut(field, ":")
	field, conversion, converted := strings.Cut(field, "!")
	steps := fieldSteps(field)
	var v Value
	if index, err := strconv.Atoi(steps[0]); err == nil {
		v = f.field(f.positional, index)
		f.numbered = true
	} else if steps[0] == "" {
		v = f.field(f.positional, f.automatic)
		f.automatic++
	} else {
		v = f.field(f.named, steps[0])
	}
	if f.numbered && f.automatic > 0 {
		Fail("the format mixes numbered fields with {}")
	}
	for _, step := range steps[1:] {
		key, isItem := strings.CutPrefix(step, "[")
		if index, err := strconv.Atoi(key); err == nil {
			v = f.field(v, index)
		} else if object, ok := v.(hasAttrs); ok && !isItem {
			v, ok = object.Attr(f.Runtime, key)
			if !ok {
				Fail("there is no attribute %s for the format", key)
			}
		} else {
			v = f.field(v, key)
		}
	}
	if converted {
		if conversion != "s" && conversion != "r" && conversion != "a" {
			Fail("the format has an unknown conversion !%s", conversion)
		}
		v = f.convert(v, conversion[0])
	}
	return f.Format(v, f.expand(format, depth+1))
}
