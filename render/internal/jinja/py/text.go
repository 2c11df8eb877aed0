package py

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nikolalohinski/gonja/v2/builtins/methods/pystring"

	"github.com/kubeplain/kubeplain/internal/budget"
)

// IsSpace reports whether Python counts the character as white space.
func IsSpace(c rune) bool { return unicode.IsSpace(c) || 0x1c <= c && c <= 0x1f }

// TrimSpace is Python's str.strip().
func TrimSpace(text string) string { return strings.TrimFunc(text, IsSpace) }

// SplitLines is Python's str.splitlines. That of pystring cuts a line break of several bytes in two.
func (r *Runtime) SplitLines(text string, keepEnds bool) (lines []string) {
	for text != "" {
		r.CheckSize(len(lines) * budget.ItemSize)
		end := strings.IndexFunc(text, func(c rune) bool {
			return '\n' <= c && c <= '\r' || 0x1c <= c && c <= 0x1e || c == 0x85 || c == 0x2028 || c == 0x2029
		})
		if end < 0 {
			return append(lines, text)
		}
		_, size := utf8.DecodeRuneInString(text[end:])
		if strings.HasPrefix(text[end:], "\r\n") {
			size = 2
		}
		next := end + size
		if keepEnds {
			end = next
		}
		lines = append(lines, text[:end])
		text = text[next:]
	}
	return lines
}

// Replace is Python's str.replace.
func (r *Runtime) Replace(text, old, replacement string, count int) string {
	found := strings.Count(text, old)
	if found == 0 {
		return text
	}
	if count >= 0 {
		found = min(found, count)
	}
	r.budget.ReserveEach(found, len(replacement))
	r.CheckSize(len(text) + found*(len(replacement)-len(old)))
	return strings.Replace(text, old, replacement, found)
}

// Join is Python's str.join, with text to turn each item into a string.
func (r *Runtime) Join(separator string, items []Value, text func(Value) string) string {
	r.budget.ReserveEach(len(items), len(separator))
	var joined strings.Builder
	joined.Grow(8 * min(len(items), 8))
	for i, item := range items {
		if i > 0 {
			joined.WriteString(separator)
		}
		part := text(item)
		r.budget.Step()
		r.CheckSize(joined.Len() + len(part))
		joined.WriteString(part)
	}
	return joined.String()
}

// pad widens text to a number of characters. The alignment is <, > or ^.
func (r *Runtime) pad(text string, width int, align byte, fill string) string {
	missing := max(width, 0) - utf8.RuneCountInString(text)
	left := 0
	switch align {
	case '>':
		left = missing
	case '^':
		left = missing / 2
	}
	return r.Repeat(fill, left) + text + r.Repeat(fill, missing-left)
}

func addTextMethods(table methodTable) {
	add := textAdder(table)
	addCaseMethods(table)
	for name, holds := range map[string]func(string) bool{
		"isalnum":      pystring.IsAlnum,
		"isalpha":      pystring.IsAlpha,
		"isascii":      pystring.IsASCII,
		"isdecimal":    pystring.IsDecimal,
		"isdigit":      pystring.IsDigit,
		"isnumeric":    pystring.IsNumeric,
		"islower":      pystring.IsLower,
		"isupper":      pystring.IsUpper,
		"isprintable":  pystring.IsPrintable,
		"isspace":      pystring.IsSpace,
		"isidentifier": IsIdentifier,
		"istitle":      func(s string) bool { return strings.ContainsFunc(s, isCased) && title(s) == s },
	} {
		add(name, "", func(_ *Runtime, s string, _ *Args) Value { return holds(s) })
	}
	for name, trim := range map[string]func(string, func(rune) bool) string{
		"strip":  strings.TrimFunc,
		"lstrip": strings.TrimLeftFunc,
		"rstrip": strings.TrimRightFunc,
	} {
		add(name, "chars?", func(r *Runtime, s string, a *Args) Value {
			if a.Arg(0) == nil {
				return trim(s, IsSpace)
			}
			characters := AsText(a.Arg(0))
			return trim(s, func(c rune) bool { return r.Contains(characters, string(c)) })
		})
	}
	addPaddingMethods(table)
	add("removeprefix", "prefix", func(_ *Runtime, s string, a *Args) Value {
		return pystring.RemovePrefix(s, AsText(a.Arg(0)))
	})
	add("removesuffix", "suffix", func(_ *Runtime, s string, a *Args) Value {
		return pystring.RemoveSuffix(s, AsText(a.Arg(0)))
	})
	add("replace", "old, new, count?", func(r *Runtime, s string, a *Args) Value {
		return r.Replace(s, AsText(a.Arg(0)), AsText(a.Arg(1)), AsInt(a.Or(2, -1)))
	})
	add("join", "iterable", func(r *Runtime, s string, a *Args) Value { return r.Join(s, r.Items(a.Arg(0)), AsText) })
	add("splitlines", "keepends?", func(r *Runtime, s string, a *Args) Value {
		return ListOf(r.SplitLines(s, a.Flag(0)))
	})
	add("format", "*args, **kwargs", func(r *Runtime, s string, a *Args) Value {
		return r.formatFields(s, a.Rest, r.MakeDict(nil, a.Keywords))
	})
	add("format_map", "mapping", func(r *Runtime, s string, a *Args) Value {
		return r.formatFields(s, nil, AsDict(a.Arg(0)))
	})
	add("encode", "encoding?, errors?", func(r *Runtime, s string, a *Args) Value {
		return r.Encode(s, AsText(a.Or(0, "utf-8")), AsText(a.Or(1, "strict")))
	})
	add("translate", "table", translate)
	add("maketrans", "x, y?, z?", makeTranslation)
}

// textAdder is methodAdder for methods that read their whole string.
func textAdder(table methodTable) func(name, parameters string, run func(*Runtime, string, *Args) Value) {
	return func(name, parameters string, run func(*Runtime, string, *Args) Value) {
		methodAdder[string](table)(name, parameters, func(r *Runtime, text string, a *Args) Value {
			return run(r, text, a)
		})
	}
}

func addPaddingMethods(table methodTable) {
	add := textAdder(table)
	for name, align := range map[string]byte{"ljust": '<', "rjust": '>', "center": '^'} {
		add(name, "width, fillchar?", func(r *Runtime, s string, a *Args) Value {
			width := AsInt(a.Arg(0))
			fill := AsText(a.Or(1, " "))
			if r.Len(fill) != 1 {
				Fail("the fill must be one character")
			}
			if missing := width - r.Len(s); align == '^' && missing > 0 && missing&width&1 == 1 {
				s = fill + s // Python puts the odd one on the left only for an odd width
			}
			return r.pad(s, width, align, fill)
		})
	}
	add("zfill", "width", func(r *Runtime, s string, a *Args) Value {
		digits, sign := cutSign(s)
		return sign + r.pad(digits, max(AsInt(a.Arg(0)), 0)-len(sign), '>', "0")
	})
	add("expandtabs", "tabsize?", func(r *Runtime, s string, a *Args) Value {
		size := AsInt(a.Or(0, 8))
		if size <= 0 {
			return strings.ReplaceAll(s, "\t", "")
		}
		r.budget.ReserveEach(strings.Count(s, "\t"), size)
		return pystring.ExpandTabs(s, &size)
	})
}

// IsIdentifier is Python's str.isidentifier.
func IsIdentifier(text string) bool {
	for i, c := range text {
		if c != '_' && !unicode.IsLetter(c) && (i == 0 || !unicode.IsDigit(c)) {
			return false
		}
	}
	return text != ""
}

func translate(r *Runtime, s string, a *Args) Value {
	return r.Join("", r.Items(s), func(character Value) string {
		replacement, found := r.Item(a.Arg(0), codePoint(character))
		code, isCode := replacement.(int)
		switch {
		case !found:
			return AsText(character)
		case isCode:
			return string(rune(code))
		case replacement == nil:
			return ""
		}
		return AsText(replacement)
	})
}

func codePoint(character Value) Value {
	if text, ok := character.(string); ok {
		c, _ := utf8.DecodeRuneInString(text)
		return int(c)
	}
	return character
}

func makeTranslation(r *Runtime, _ string, a *Args) Value {
	table := &Dict{}
	if !a.Has(1) {
		for key, replacement := range AsDict(a.Arg(0)).All() {
			table.Set(codePoint(key), replacement)
		}
		return table
	}
	from := r.Items(AsText(a.Arg(0)))
	to := r.Items(AsText(a.Arg(1)))
	if len(from) != len(to) {
		Fail("the first two arguments of maketrans must have the same length")
	}
	for i := range from {
		table.Set(codePoint(from[i]), codePoint(to[i]))
	}
	for _, dropped := range r.Items(a.Or(2, "")) {
		table.Set(codePoint(dropped), nil)
	}
	return table
}
