package syntax

import (
	"strings"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Settings are those of a Jinja environment that bear on parsing.
type Settings struct {
	BlockStart          string
	BlockEnd            string
	VariableStart       string
	VariableEnd         string
	CommentStart        string
	CommentEnd          string
	TrimBlocks          bool
	LstripBlocks        bool
	KeepTrailingNewline bool
	Newline             string
	// LiteralBackslashes keeps the backslashes in the strings of {{ }} as they are.
	LiteralBackslashes bool
}

// DefaultSettings returns Jinja's defaults.
func DefaultSettings() Settings {
	return Settings{
		BlockStart:    "{%",
		BlockEnd:      "%}",
		VariableStart: "{{",
		VariableEnd:   "}}",
		CommentStart:  "{#",
		CommentEnd:    "#}",
		Newline:       "\n",
	}
}

// HasMarkup reports whether the text has the start of a tag.
func (s *Settings) HasMarkup(text string) bool {
	return strings.Contains(text, s.VariableStart) || strings.Contains(text, s.BlockStart) ||
		strings.Contains(text, s.CommentStart)
}

// scanner finds the tags of a template and applies whitespace control, comments and raw blocks. It leaves the code
// inside the tags to gonja's lexer, in a masked copy.
type scanner struct {
	Settings
	template *Template
	text     string
	at       int
	// starts caches where each kind of tag starts next.
	starts [3]int
	pieces []piece
	masked []byte
}

// piece is literal text, or the code of a tag between its delimiters.
type piece struct {
	Span
	kind kind
	// masked is where the code starts in the masked copy.
	masked int32
}

func span(start, end int) Span { return Span{int32(start), int32(end)} }

func (s *scanner) scan() {
	s.starts = [3]int{-1, -1, -1}
	tags := min(strings.Count(s.text, s.VariableStart)+strings.Count(s.text, s.BlockStart), 1<<20)
	s.pieces = make([]piece, 0, 2*tags+1)
	s.masked = make([]byte, 0, 24*tags)
	for {
		start, opener := s.nextTag()
		if opener == "" {
			s.addText(s.text[s.at:])
			return
		}
		data := s.text[s.at:start]
		code := start + len(opener)
		control := s.control(code)
		s.addText(s.trimBefore(data, control, opener != s.VariableStart))
		s.at = code + len(control)
		switch opener {
		case s.CommentStart:
			s.comment(span(start, code))
		case s.VariableStart:
			s.code(kindPrint, s.VariableEnd, span(start, code))
		default:
			if end, control, ok := s.wordTag(s.at, "raw"); ok && control != "+" {
				s.raw(end, control, span(start, end))
			} else {
				s.code(kindBlock, s.BlockEnd, span(start, code))
			}
		}
	}
}

func (s *scanner) nextTag() (start int, opener string) {
	start = len(s.text)
	for i, candidate := range [...]string{s.VariableStart, s.BlockStart, s.CommentStart} {
		if s.starts[i] < s.at {
			s.starts[i] = len(s.text)
			if found := strings.Index(s.text[s.at:], candidate); found >= 0 {
				s.starts[i] = s.at + found
			}
		}
		if s.starts[i] < start || s.starts[i] == start && opener != "" && len(candidate) > len(opener) {
			start = s.starts[i]
			opener = candidate
		}
	}
	return start, opener
}

// control returns the - or + at an offset, or "".
func (s *scanner) control(at int) string {
	if at < len(s.text) && (s.text[at] == '-' || s.text[at] == '+') {
		return s.text[at : at+1]
	}
	return ""
}

func (s *scanner) addText(text string) {
	if text != "" {
		s.pieces = append(s.pieces, piece{Span: span(s.at, s.at+len(text)), kind: kindText})
	}
}

func (s *scanner) trimBefore(data, control string, isBlock bool) string {
	if control == "-" {
		return strings.TrimRightFunc(data, py.IsSpace)
	}
	if control == "" && isBlock && s.LstripBlocks {
		line := strings.LastIndexByte(data, '\n') + 1
		if (line > 0 || s.at == 0 || s.text[s.at-1] == '\n') && py.TrimSpace(data[line:]) == "" {
			return data[:line]
		}
	}
	return data
}

// resume goes on after the tag that ends at an offset.
func (s *scanner) resume(end int, control string, isBlock bool) {
	s.at = end
	if control == "-" {
		s.at = s.skipSpace(end)
	} else if control == "" && isBlock && s.TrimBlocks && strings.HasPrefix(s.text[end:], "\n") {
		s.at++
	}
}

func (s *scanner) skipSpace(at int) int {
	return len(s.text) - len(strings.TrimLeftFunc(s.text[at:], py.IsSpace))
}

func (s *scanner) comment(opener Span) {
	length := strings.Index(s.text[s.at:], s.CommentEnd)
	if length < 0 {
		s.template.fail(opener, rawHint, "this comment is never closed with %s", s.CommentEnd)
	}
	control := ""
	if length > 0 {
		control = s.control(s.at + length - 1)
	}
	s.resume(s.at+length+len(s.CommentEnd), control, true)
}

// wordTag matches the rest of a block tag that holds one word.
func (s *scanner) wordTag(at int, word string) (end int, control string, ok bool) {
	at = s.skipSpace(at)
	if !strings.HasPrefix(s.text[at:], word) {
		return 0, "", false
	}
	at = s.skipSpace(at + len(word))
	control = s.control(at)
	at += len(control)
	return at + len(s.BlockEnd), control, strings.HasPrefix(s.text[at:], s.BlockEnd)
}

func (s *scanner) raw(start int, control string, opener Span) {
	s.resume(start, control, false)
	for at := s.at; ; {
		found := strings.Index(s.text[at:], s.BlockStart)
		if found < 0 {
			s.template.fail(opener, "", "this raw block is never closed with endraw")
		}
		at += found + len(s.BlockStart)
		before := s.control(at)
		if end, after, ok := s.wordTag(at+len(before), "endraw"); ok {
			s.addText(s.trimBefore(s.text[s.at:at-len(s.BlockStart)], before, true))
			s.resume(end, after, true)
			return
		}
	}
}

const rawHint = "if it is meant as text, put it between {% raw %} and {% endraw %}"
