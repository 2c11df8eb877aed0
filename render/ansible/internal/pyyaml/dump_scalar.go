package pyyaml

import (
	"fmt"
	"strconv"
	"strings"
)

func isBreak(c rune) bool { return c == '\n' || c == '\r' || c == 0x85 || c == 0x2028 || c == 0x2029 }

// isPrintable is libyaml's idea of it, which leaves out the tab and all beyond the first plane.
func isPrintable(c rune) bool {
	return c == '\n' || ' ' <= c && c <= '~' || 0xa0 <= c && c <= 0xd7ff || 0xe000 <= c && c <= 0xfffd && c != 0xfeff
}

// allowed has the styles that can hold a text.
type allowed struct {
	flowPlain    bool
	blockPlain   bool
	singleQuoted bool
	block        bool
}

func analyze(text []rune) allowed {
	if len(text) == 0 {
		return allowed{blockPlain: true, singleQuoted: true}
	}
	a := allowed{true, true, true, text[len(text)-1] != ' '}
	blank := func(i int) bool {
		return i < 0 || i >= len(text) || text[i] == ' ' || text[i] == '\t' || isBreak(text[i])
	}
	start := string(text[:min(3, len(text))])
	if start == "---" || start == "..." || strings.ContainsRune("#,[]{}&*!|>'\"%@` ", text[0]) ||
		strings.ContainsRune("-?", text[0]) && blank(1) || !a.block {
		a.blockPlain = false
	}
	for i, c := range text {
		switch {
		case !isPrintable(c) || isBreak(c) && i > 0 && text[i-1] == ' ':
			return allowed{}
		case c == ' ' && i > 0 && isBreak(text[i-1]):
			a.singleQuoted = false
		case isBreak(c) || c == ':' && blank(i+1) || c == '#' && blank(i-1):
			a.blockPlain = false
		case strings.ContainsRune(",?[]{}:", c):
			a.flowPlain = false
		}
	}
	a.flowPlain = a.flowPlain && a.blockPlain
	return a
}

// style chooses one of 0 (plain) ' " | >.
func (w *writer) style(s scalar, text []rune, simpleKey bool) byte {
	can := analyze(text)
	style := w.Style
	if s.tag == tagBinary {
		style = '|'
	}
	if style == 0 {
		fits := w.flowLevel > 0 && can.flowPlain || w.flowLevel == 0 && can.blockPlain
		if fits && resolve(s.text) == s.tag {
			return 0
		}
		style = '\''
	}
	if style == '\'' && !can.singleQuoted ||
		(style == '|' || style == '>') && (!can.block || w.flowLevel > 0 || simpleKey) {
		return '"'
	}
	return style
}

func (w *writer) scalar(s scalar, simpleKey bool) {
	text := []rune(s.text)
	outer := w.margin
	style := w.style(s, text, simpleKey)
	if s.tag == tagBinary {
		w.indicator(tagBinary, true)
	} else if style != 0 && s.tag != tagString {
		w.indicator("!", true)
	}
	w.deeper(true)
	switch style {
	case 0:
		w.indicator("", true)
		w.folding(text, 0, !simpleKey)
	case '\'':
		w.indicator("'", true)
		w.folding(text, '\'', !simpleKey)
		w.write("'")
	case '"':
		w.doubleQuoted(text, !simpleKey)
	default:
		w.block(text, style)
	}
	w.margin = outer
}

// foldsAt reports whether a line may end in place of the space at a position.
func (w *writer) foldsAt(text []rune, i int) bool {
	return text[i] == ' ' && w.column > w.Width && i > 0 && i < len(text)-1 && text[i-1] != ' '
}

// folding writes a plain or single-quoted text.
func (w *writer) folding(text []rune, quote rune, mayFold bool) {
	afterBreak := false
	for i, c := range text {
		switch {
		case isBreak(c):
			if !afterBreak && c == '\n' {
				w.lineBreak(c)
			}
			w.lineBreak(c)
		case mayFold && w.foldsAt(text, i) && text[i+1] != ' ':
			w.newLine()
		default:
			if afterBreak {
				w.newLine()
			}
			w.character(c)
			if c == quote {
				w.character(c)
			}
		}
		afterBreak = isBreak(c)
	}
	if afterBreak {
		w.newLine()
	}
}

func (w *writer) doubleQuoted(text []rune, mayFold bool) {
	w.indicator(`"`, true)
	for i, c := range text {
		switch {
		case !isPrintable(c) || isBreak(c) || c == '"' || c == '\\':
			w.write(escape(c))
		case mayFold && w.foldsAt(text, i):
			w.newLine()
			if text[i+1] == ' ' {
				w.write(`\`)
			}
		default:
			w.character(c)
		}
	}
	w.write(`"`)
}

func escape(c rune) string {
	for i, special := range []rune("\x00\a\b\t\n\v\f\r\x1b\"\\\u0085\u2028\u2029") {
		if c == special {
			return `\` + `0abtnvfre"\NLP`[i:i+1]
		}
	}
	switch {
	case c <= 0xff:
		return fmt.Sprintf(`\x%02X`, c)
	case c <= 0xffff:
		return fmt.Sprintf(`\u%04X`, c)
	}
	return fmt.Sprintf(`\U%08X`, c)
}

// block writes a literal or folded text, which is not empty.
func (w *writer) block(text []rune, style byte) {
	header := string(style)
	last := len(text) - 1
	if text[0] == ' ' || isBreak(text[0]) {
		header += strconv.Itoa(w.Indent)
	}
	keeps := isBreak(text[last]) && (last == 0 || isBreak(text[last-1]))
	if keeps {
		header += "+"
	} else if !isBreak(text[last]) {
		header += "-"
	}
	w.indicator(header, true)
	w.lineBreak('\n')
	indented := true
	for i, c := range text {
		afterBreak := i == 0 || isBreak(text[i-1])
		if isBreak(c) {
			if style == '>' && !afterBreak && !indented && c == '\n' && startsWord(text[i:]) {
				w.lineBreak(c)
			}
			w.lineBreak(c)
			continue
		}
		if afterBreak {
			w.newLine()
			indented = c == ' '
		}
		if style == '>' && !afterBreak && c == ' ' && text[i+1] != ' ' && w.column > w.Width {
			w.newLine()
		} else {
			w.character(c)
		}
	}
	w.openEnded = keeps
}

// startsWord reports whether the first character after the line breaks is there and is no space.
func startsWord(text []rune) bool {
	for _, c := range text {
		if !isBreak(c) {
			return c != ' '
		}
	}
	return false
}
