package py

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nikolalohinski/gonja/v2/builtins/methods/pystring"

	"github.com/kubeplain/kubeplain/internal/budget"
)

func addSearchMethods(table methodTable) {
	add := textAdder(table)
	for name, search := range map[string]func(string, string) int{
		"find":   strings.Index,
		"index":  strings.Index,
		"rfind":  strings.LastIndex,
		"rindex": strings.LastIndex,
	} {
		add(name, "sub, start?, end?", func(r *Runtime, s string, a *Args) Value {
			part, start, exists := window(r, s, a)
			if at := search(part, AsText(a.Arg(0))); at >= 0 && exists {
				return start + utf8.RuneCountInString(part[:at])
			}
			if strings.HasSuffix(name, "index") {
				Fail("the substring is not in the text")
			}
			return -1
		})
	}
	for name, has := range map[string]func(string, string) bool{
		"startswith": strings.HasPrefix,
		"endswith":   strings.HasSuffix,
	} {
		add(name, "affix, start?, end?", func(r *Runtime, s string, a *Args) Value {
			part, _, exists := window(r, s, a)
			if choices, ok := a.Arg(0).(*List); ok && choices.Tuple {
				return slices.ContainsFunc(r.Items(choices), func(choice Value) bool {
					return has(part, AsText(choice))
				}) && exists
			}
			return has(part, AsText(a.Arg(0))) && exists
		})
	}
	for name, cut := range map[string]func(string, string) (string, string, string){
		"partition":  pystring.Partition,
		"rpartition": pystring.RPartition,
	} {
		add(name, "sep", func(_ *Runtime, s string, a *Args) Value {
			before, separator, after := cut(s, asSeparator(a.Arg(0)))
			return NewTuple(before, separator, after)
		})
	}
	add("count", "sub, start?, end?", func(r *Runtime, s string, a *Args) Value {
		if part, _, exists := window(r, s, a); exists {
			return strings.Count(part, AsText(a.Arg(0)))
		}
		return 0
	})
	add("split", "sep?, maxsplit?", func(r *Runtime, s string, a *Args) Value {
		return ListOf(r.split(s, a.Arg(0), AsInt(a.Or(1, -1))))
	})
	add("rsplit", "sep?, maxsplit?", func(r *Runtime, s string, a *Args) Value {
		separator := a.Arg(0)
		if separator != nil {
			separator = Reverse(AsText(separator))
		}
		parts := r.split(Reverse(s), separator, AsInt(a.Or(1, -1)))
		for i, part := range parts {
			parts[i] = Reverse(part)
		}
		slices.Reverse(parts)
		return ListOf(parts)
	})
}

// window returns the part of the text between the arguments start and end, if there is such a part.
func window(r *Runtime, text string, a *Args) (part string, start int, exists bool) {
	if !a.Has(1) && !a.Has(2) {
		return text, 0, true
	}
	length := r.Len(text)
	within := sliceRange(length, a.Arg(1), a.Arg(2), nil)
	exists = within.Start <= within.Stop && (a.Arg(1) == nil || clamped(a.Arg(1)) <= length)
	return r.Slice(text, within.Start, within.Stop, nil).(string), within.Start, exists
}

func asSeparator(v Value) string {
	if v == "" {
		Fail("the separator is empty")
	}
	return AsText(v)
}

// Reverse returns the characters in reverse order.
func Reverse(text string) string {
	characters := []rune(text)
	slices.Reverse(characters)
	return string(characters)
}

func (r *Runtime) split(text string, separator Value, limit int) (parts []string) {
	if separator != nil {
		count := strings.Count(text, asSeparator(separator))
		if limit >= 0 {
			count = min(count, limit)
		}
		r.ReserveItems(count)
		return strings.SplitN(text, asSeparator(separator), count+1)
	}
	for {
		r.CheckSize(len(parts) * budget.ItemSize)
		text = strings.TrimLeftFunc(text, IsSpace)
		if text == "" {
			return parts
		}
		end := strings.IndexFunc(text, IsSpace)
		if end < 0 || len(parts) == limit {
			return append(parts, text)
		}
		parts = append(parts, text[:end])
		text = text[end:]
	}
}
