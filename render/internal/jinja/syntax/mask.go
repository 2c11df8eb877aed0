package syntax

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// code copies the code of a tag up to its closer, or up to the end for a bare expression, which has none. The copy
// keeps each byte's place, and hides what gonja's lexer and Jinja's would disagree on.
func (s *scanner) code(kind kind, closer string, opener Span) {
	start := s.at
	masked := len(s.masked)
	open := make([]byte, 0, 8)
	for at := start; ; {
		for ; at < len(s.text) && (closer == "" || s.text[at] != closer[0]); at++ {
			if c := s.text[at]; isLetter(c) {
				s.masked = append(s.masked, c)
			} else if c == ' ' {
				s.masked = append(s.masked, maskSpace)
			} else {
				break
			}
		}
		control := s.control(at)
		if control == "+" && kind == kindPrint {
			control = ""
		}
		if closer == "" && at == len(s.text) && len(open) == 0 ||
			closer != "" && len(open) == 0 && strings.HasPrefix(s.text[at+len(control):], closer) {
			s.pieces = append(s.pieces, piece{span(start, at), kind, int32(masked)})
			s.masked = append(s.masked, maskClose, ',')
			s.resume(at+len(control)+len(closer), control, kind == kindBlock)
			return
		}
		if at == len(s.text) {
			s.template.fail(opener, rawHint, "this tag, or a bracket in it, is never closed")
		}
		open = s.balance(open, at)
		at += s.mask(at)
	}
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }

func (s *scanner) balance(open []byte, at int) []byte {
	s.template.nest(len(open), span(at, at+1))
	c := s.text[at]
	switch c {
	case '(':
		return append(open, ')')
	case '[', '{':
		return append(open, c+2)
	case ')', ']', '}':
		if len(open) == 0 {
			s.template.fail(span(at, at+1), "", "unexpected '%c'", c)
		} else if last := open[len(open)-1]; last != c {
			s.template.fail(span(at, at+1), "", "unexpected '%c', expected '%c'", c, last)
		}
		return open[:len(open)-1]
	}
	return open
}

// mask copies the next piece of code, and returns its length.
func (s *scanner) mask(at int) int {
	c, size := utf8.DecodeRuneInString(s.text[at:])
	switch {
	case c == '"' || c == '\'':
		for end := at + 1; end < len(s.text); end++ {
			if s.text[end] == '\\' {
				end++
			} else if s.text[end] == byte(c) {
				s.fill(maskString, end-at)
				s.masked = append(s.masked, ',')
				return end + 1 - at
			}
		}
		s.template.fail(span(at, at+1), "", "this string is never closed")
	case py.IsSpace(c):
		s.fill(maskSpace, size)
	case size > 1 && (unicode.IsLetter(c) || unicode.IsDigit(c)), // gonja steps back wrongly from a wide character
		'0' <= c && c <= '9' && s.isIndex(): // as a name, so that a.0.1 has no float in it
		s.fill('x', size)
	case isLetter(s.text[at]), strings.ContainsRune("0123456789+-*/%~[](){}=<>.:|,", c),
		strings.HasPrefix(s.text[at:], "!="):
		s.masked = append(s.masked, s.text[at])
	default:
		s.template.fail(span(at, at+size), rawHint, "unexpected character %s", py.Quote(string(c)))
	}
	return size
}

func (s *scanner) fill(mask byte, length int) {
	for range length {
		s.masked = append(s.masked, mask)
	}
}

// isIndex reports whether the next digit follows a dot that is not part of a number.
func (s *scanner) isIndex() bool {
	whole, afterDot := bytes.CutSuffix(s.masked, []byte("."))
	if !afterDot {
		return false
	}
	before := bytes.TrimRight(whole, "0123456789_")
	if len(before) == len(whole) || whole[len(before)] == '_' {
		return true
	}
	return len(before) > 0 && (before[len(before)-1] == '.' || isLetter(before[len(before)-1]))
}
