package py

import "strings"

const prettyWidth = 80

type prettyPrinter struct {
	*Runtime
	out []byte
}

// Pretty is Python's pprint.pformat.
func (r *Runtime) Pretty(v Value) string {
	sorted := r.Transform(v, func(v Value) (Value, bool) {
		dict, ok := v.(*Dict)
		if !ok {
			return v, true
		}
		// Keys of types that have no common order go by the name of the type.
		pairs := r.Sorted(r.Pairs(dict), func(pair Value) Value {
			key := AsList(pair).At(0)
			if IsNumber(key) {
				return NewTuple("int", key)
			}
			return NewTuple(TypeName(key), key)
		}, false)
		return r.MakeDict([]Value{NewList(pairs...)}, nil), true
	})
	p := prettyPrinter{Runtime: r}
	p.value(sorted, 0, 0)
	return string(p.out)
}

func (p *prettyPrinter) write(text string) { p.out = p.Grow(p.out, text) }

// value writes at a column, and leaves room for the closing brackets that follow on its last line.
func (p *prettyPrinter) value(v Value, column, room int) {
	line := p.Repr(v)
	if p.Len(line) <= prettyWidth-column-room {
		p.write(line)
		return
	}
	switch v := v.(type) {
	case string:
		p.longText(v, column, room)
	case *List:
		closing := line[len(line)-1:]
		if v.Tuple && v.Len() == 1 {
			closing = ",)"
		}
		p.items(line[:1], closing, v.Len(), column, room, func(i, room int) { p.value(v.At(i), column+1, room) })
	case *Dict:
		p.items("{", "}", v.Len(), column, room, func(i, room int) {
			key := p.Repr(v.keys[i]) + ": "
			p.write(key)
			p.value(v.At(i), column+1+p.Len(key), room)
		})
	default:
		p.write(line)
	}
}

func (p *prettyPrinter) items(opening, closing string, count, column, room int, item func(i, room int)) {
	p.write(opening)
	for i := range count {
		if i < count-1 {
			item(i, 1)
			p.write(",\n" + p.Repeat(" ", column+1))
		} else {
			item(i, room+len(closing))
		}
	}
	p.write(closing)
}

func (p *prettyPrinter) longText(text string, column, room int) {
	outermost := column == 0
	if outermost {
		column = 1
		room++
	}
	var chunks []string
	lines := p.SplitLines(text, true)
	for i, rest := range lines {
		current := ""
		for rest != "" {
			after := strings.TrimLeftFunc(strings.TrimLeftFunc(rest, func(c rune) bool { return !IsSpace(c) }), IsSpace)
			word := rest[:len(rest)-len(after)]
			width := prettyWidth - column
			rest = after
			if rest == "" && i == len(lines)-1 {
				width -= room
			}
			if current != "" && p.Len(Quote(current+word)) > width {
				chunks = append(chunks, Quote(current))
				current = ""
			}
			current += word
		}
		chunks = append(chunks, Quote(current))
	}
	joined := p.Join("\n"+p.Repeat(" ", column), ListOf(chunks).Items(), AsText)
	switch {
	case len(chunks) <= 1:
		p.write(Quote(text))
	case outermost:
		p.write("(" + joined + ")")
	default:
		p.write(joined)
	}
}
