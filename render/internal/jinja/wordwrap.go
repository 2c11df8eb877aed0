package jinja

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// wrapper is Python's textwrap, as Jinja sets it up.
type wrapper struct {
	width     int
	longWords bool
	atHyphens bool
}

func wordwrap(c *Call) Value {
	w := wrapper{py.AsInt(c.Or(0, 79)), py.Truth(c.Or(1, true)), py.Truth(c.Or(3, true))}
	if w.width <= 0 {
		py.Fail("the width must be above 0")
	}
	separator := c.template.Newline
	if c.Arg(2) != nil {
		separator = py.AsText(c.Arg(2))
	}
	var lines []Value
	for _, paragraph := range c.SplitLines(py.AsText(c.Self), false) {
		c.ReserveItems(len(paragraph))
		lines = append(lines, c.Join(separator, w.wrap(w.chunks([]rune(paragraph))), py.AsText))
	}
	return c.Join(separator, lines, py.AsText)
}

func isBlank(r rune) bool { return strings.ContainsRune("\t\n\v\f\r ", r) }

// chunks cuts the text at each place where a line may end.
func (w wrapper) chunks(text []rune) (chunks [][]rune) {
	at := func(i int) rune {
		if i < 0 || i >= len(text) {
			return ' '
		}
		return text[i]
	}
	letter := func(i int) bool { return isWord(at(i)) && !unicode.IsDigit(at(i)) }
	// dashEnd returns where a dash of two or more hyphens ends, if one starts here between words.
	dashEnd := func(i int) int {
		end := i
		for at(end) == '-' && (isWord(at(i-1)) || strings.ContainsRune(`!"'&.,?`, at(i-1))) {
			end++
		}
		if end-i < 2 || !isWord(at(end)) {
			return 0
		}
		return end
	}
	start := 0
	afterDash := 0
	for i := 1; i <= len(text); i++ {
		cut := i == len(text) || isBlank(at(i)) != isBlank(at(i-1)) || i == afterDash
		if w.atHyphens {
			if end := dashEnd(i); end > 0 {
				cut = true
				afterDash = end
			}
			cut = cut || at(i-1) == '-' && letter(i-2) && (letter(i-3) || at(i-3) == '-' && letter(i-4)) &&
				letter(i) && (letter(i+1) || at(i+1) == '-' && letter(i+2))
		}
		if cut {
			chunks = append(chunks, text[start:i])
			start = i
		}
	}
	return chunks
}

func (w wrapper) wrap(chunks [][]rune) (lines []Value) {
	blank := func(chunk []rune) bool {
		return !slices.ContainsFunc(chunk, func(r rune) bool { return !py.IsSpace(r) })
	}
	for len(chunks) > 0 {
		if len(lines) > 0 && blank(chunks[0]) {
			chunks = chunks[1:]
		}
		var line [][]rune
		room := w.width
		for len(chunks) > 0 && len(chunks[0]) <= room {
			line = append(line, chunks[0])
			room -= len(chunks[0])
			chunks = chunks[1:]
		}
		if len(chunks) > 0 && len(chunks[0]) > w.width {
			if w.longWords {
				end := w.cutLong(chunks[0][:room])
				line = append(line, chunks[0][:end])
				chunks[0] = chunks[0][end:]
			} else if line == nil {
				line = append(line, chunks[0])
				chunks = chunks[1:]
			}
		}
		if last := len(line) - 1; last >= 0 && blank(line[last]) {
			line = line[:last]
		}
		if len(line) > 0 {
			lines = append(lines, string(slices.Concat(line...)))
		}
	}
	return lines
}

// cutLong returns how much to keep of the part of a long word that fits.
func (w wrapper) cutLong(fits []rune) int {
	for i := len(fits) - 1; i > 0 && w.atHyphens; i-- {
		if fits[i] == '-' {
			if slices.ContainsFunc(fits[:i], func(r rune) bool { return r != '-' }) {
				return i + 1
			}
			break
		}
	}
	return len(fits)
}
