package manifest

import (
	"errors"
	"iter"
	"path"
	"strings"
)

// part is the text of one YAML document.
type part struct {
	text      string
	firstLine int
	// offset is where the text starts in the whole, in bytes.
	offset int
}

// split cuts a text at the lines that start with ---, as kubectl does before it parses. kubectl refuses content
// on such a line; a YAML parser, which the kubectl provider uses, takes it as the start of the document.
func split(text string, asKubectl bool) iter.Seq2[part, error] {
	return func(yield func(part, error) bool) {
		start := 0
		firstLine := 1
		line := 1
		for pos := 0; pos < len(text); line++ {
			end := len(text)
			if length := strings.IndexByte(text[pos:], '\n'); length >= 0 {
				end = pos + length + 1
			}
			if rest, marked := strings.CutPrefix(text[pos:end], "---"); marked && (asKubectl || startsBlank(rest)) {
				if !yield(part{text[start:pos], firstLine, start}, nil) {
					return
				}
				start = end
				firstLine = line + 1
				rest = strings.TrimSpace(rest)
				if rest != "" && rest[0] != '#' {
					if asKubectl {
						yield(part{}, &lineError{line, errors.New("only a comment may follow --- on its line")})
						return
					}
					start = pos
					firstLine = line
				}
			}
			pos = end
		}
		yield(part{text[start:], firstLine, start}, nil)
	}
}

func startsBlank(text string) bool { return text == "" || strings.IndexByte(" \t\r\n", text[0]) >= 0 }

// firstContent returns the number of the first line that is not blank, a comment or a directive, or 0.
func (p part) firstContent() int {
	number := p.firstLine
	for line := range strings.Lines(p.text) {
		if trimmed := strings.TrimSpace(line); trimmed != "" && trimmed[0] != '#' && line[0] != '%' {
			return number
		}
		number++
	}
	return 0
}

// CutTitle finds a file name or path that stands alone above a text, as it does in files pasted from elsewhere.
// It returns the title, its line, and the text with that line left blank.
func CutTitle(text string) (title string, line int, rest string) {
	body := strings.TrimLeft(text, " \n")
	first, below, _ := strings.Cut(body, "\n")
	title = strings.TrimSpace(first)
	if !isPath(title) || strings.TrimSpace(below) == "" {
		return "", 0, text
	}
	line = 1 + strings.Count(text[:len(text)-len(body)], "\n")
	return title, line, strings.Repeat("\n", line) + below
}

func isPath(text string) bool {
	if text == "" || strings.ContainsAny(text[:1], `#-%!&*|>'"`) || strings.ContainsAny(text, "{}[]=") {
		return false
	}
	if strings.Contains(text, ": ") || strings.HasSuffix(text, ":") || isComment(text) {
		return false
	}
	extension := strings.TrimPrefix(path.Ext(text), ".")
	if extension != "" && only(strings.ToLower(extension), "abcdefghijklmnopqrstuvwxyz0123456789") {
		return true
	}
	return strings.ContainsAny(text, `/\`) && !strings.Contains(text, " ")
}

// isComment reports whether a line starts a comment of HCL.
func isComment(line string) bool {
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*")
}
