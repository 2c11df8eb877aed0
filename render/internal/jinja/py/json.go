package py

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// JSONOptions are the parameters of Python's json.dumps.
type JSONOptions struct {
	// Indent is None, a number of spaces or a text.
	Indent Value
	// Separators is None or a pair.
	Separators Value
	SortKeys   bool
	Unicode    bool
	RefusesNaN bool
}

type jsonWriter struct {
	*Runtime
	JSONOptions
	out    []byte
	indent string
	comma  string
	colon  string
}

// JSON is Python's json.dumps, with dates and bytes as Ansible writes them.
func (r *Runtime) JSON(v Value, options JSONOptions) string {
	w := jsonWriter{Runtime: r, JSONOptions: options, comma: ", ", colon: ": "}
	if options.Indent != nil {
		var isText bool
		w.comma = ","
		w.indent, isText = options.Indent.(string)
		if !isText {
			w.indent = r.Repeat(" ", AsInt(options.Indent))
		}
	}
	if options.Separators != nil {
		pair := r.Items(options.Separators)
		if len(pair) != 2 {
			Fail("the separators must be a pair")
		}
		w.comma = AsText(pair[0])
		w.colon = AsText(pair[1])
	}
	w.value(v, 0)
	return string(w.out)
}

func (w *jsonWriter) value(v Value, depth int) {
	w.budget.Descend(depth)
	switch v := v.(type) {
	case string:
		w.text(v)
	case Bytes:
		w.text(string(v))
	case Time:
		w.text(v.ISO("T"))
	case *List, *Range:
		w.collection("[]", w.Items(v), depth, func(item Value) { w.value(item, depth+1) })
	case *Dict:
		keys := v.Keys()
		if w.SortKeys {
			keys = w.Sorted(keys, nil, false)
		}
		w.collection("{}", keys, depth, func(key Value) {
			if Is[string](key) || Is[Time](key) {
				w.value(key, depth)
			} else {
				w.text(w.scalar(key))
			}
			item, _ := v.Get(key)
			w.out = w.Grow(w.out, w.colon)
			w.value(item, depth+1)
		})
	default:
		w.out = w.Grow(w.out, w.scalar(v))
	}
}

func (w *jsonWriter) scalar(v Value) string {
	f, _ := v.(float64)
	switch {
	case v == nil:
		return "null"
	case !IsNumber(v):
		Fail("a value of type %s cannot be written as JSON", TypeName(Known(v)))
	case (math.IsNaN(f) || isInf(f)) && w.RefusesNaN:
		Fail("JSON has no %s", FormatFloat(f))
	case math.IsNaN(f):
		return "NaN"
	case isInf(f):
		return strings.Replace(FormatFloat(f), "inf", "Infinity", 1)
	}
	return strings.ToLower(w.Str(v))
}

func (w *jsonWriter) collection(brackets string, items []Value, depth int, write func(Value)) {
	newLine := func(depth int) {
		if w.Indent != nil {
			w.out = w.Grow(append(w.out, '\n'), w.Repeat(w.indent, depth))
		}
	}
	w.out = append(w.out, brackets[0])
	for i, item := range items {
		if i > 0 {
			w.out = w.Grow(w.out, w.comma)
		}
		newLine(depth + 1)
		write(item)
	}
	if len(items) > 0 {
		newLine(depth)
	}
	w.out = w.Grow(w.out, brackets[1:])
}

func (w *jsonWriter) text(text string) {
	w.budget.Step()
	w.out = append(w.out, '"')
	for _, c := range text {
		if c >= ' ' && c != '"' && c != '\\' && (c < 0x7f || w.Unicode) {
			w.out = utf8.AppendRune(w.out, c)
		} else if short := strings.IndexRune("\"\\\n\r\t\b\f", c); short >= 0 {
			w.out = append(w.out, '\\', `"\nrtbf`[short])
		} else {
			for _, unit := range utf16.AppendRune(nil, c) {
				w.out = w.Grow(w.out, fmt.Sprintf(`\u%04x`, unit))
			}
		}
	}
	w.out = w.Grow(w.out, `"`)
}
