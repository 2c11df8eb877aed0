package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func (p *parser) number(t token) py.Value {
	if n, ok := py.ParseInt(t.text, 0); ok {
		return n
	}
	f, ok := py.ParseFloat(t.text)
	if !ok || !strings.ContainsAny(t.text, ".eE") || strings.HasSuffix(t.text, ".") {
		p.template.fail(t.Span, "for text, put it in quotes", "%s is not a valid number", t.text)
	}
	return f
}

func (p *parser) text(t token) string {
	body := strings.ReplaceAll(t.text[1:len(t.text)-1], "\n", p.Newline)
	if p.LiteralBackslashes && p.inPrint {
		// Ansible doubles each backslash, which leaves the quote after one in the text.
		return body
	}
	text, ok := Unescape(body)
	if !ok {
		p.template.fail(t.Span, `for a backslash, write \\`, "this string has an escape that is not valid")
	}
	return text
}

// Unescape resolves the backslash escapes of a Python string.
func Unescape(body string) (text string, ok bool) {
	if !strings.Contains(body, `\`) {
		return body, true
	}
	var out []byte
	for {
		literal, rest, found := strings.Cut(body, `\`)
		out = append(out, literal...)
		if !found {
			return string(out), true
		}
		if rest == "" {
			return "", false
		}
		digits := len(rest[:min(3, len(rest))]) - len(strings.TrimLeft(rest[:min(3, len(rest))], "01234567"))
		start := 0
		base := 8
		if i := strings.IndexByte("xuU", rest[0]); i >= 0 {
			start = 1
			digits = 2 << i
			base = 16
		}
		short := strings.IndexByte(`abfnrtv\'"`, rest[0])
		switch {
		case digits > 0:
			code, err := strconv.ParseUint(rest[start:min(start+digits, len(rest))], base, 32)
			if err != nil || start+digits > len(rest) || code > utf8.MaxRune {
				return "", false
			}
			out = utf8.AppendRune(out, rune(code))
			body = rest[start+digits:]
		case short >= 0:
			out = append(out, "\a\b\f\n\r\t\v\\'\""[short])
			body = rest[1:]
		case rest[0] == '\n':
			body = rest[1:]
		case rest[0] >= utf8.RuneSelf:
			// Jinja spells the character as an escape first, whose backslash this one then escapes.
			c, size := utf8.DecodeRuneInString(rest)
			out = append(out, py.EscapeRune(c)...)
			body = rest[size:]
		case rest[0] == 'N':
			return "", false
		default:
			out = append(out, '\\')
			body = rest
		}
	}
}
