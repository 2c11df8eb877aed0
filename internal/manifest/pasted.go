package manifest

import (
	"iter"
	"strings"

	"github.com/kubeplain/kubeplain/render"
)

// This file names the faults that text picks up when it is copied from a web page or a chat.

const codeNoBreakSpace = "no-break-space"

// noBreakSpaces look like a space, and are text to YAML.
const noBreakSpaces = "\u00a0\u2007\u202f"

const (
	noBreakSpaceCause = "the line has a no-break space where YAML needs an ordinary one"
	noBreakSpaceHint  = "replace each no-break space (U+00A0) with a space; text copied from a web page often has them"
)

// refusePasted reports what pasting did to a document that cannot be parsed at a line, and whether it did anything.
func (r *reader) refusePasted(broken part, errorLine int) bool {
	for number, line := range structureLines(broken) {
		if isFence(line) {
			r.refuse(number, codeInvalidYAML, "not valid YAML: the line is a Markdown code fence",
				"remove the fence lines, and any text outside them")
			return true
		}
	}
	if number := noBreakSpaceLine(broken); number != 0 && number <= errorLine {
		r.refuse(number, codeInvalidYAML, "not valid YAML: "+noBreakSpaceCause, noBreakSpaceHint)
		return true
	}
	return false
}

// warnOfNoBreakSpace looks at a document that was parsed, though hardly as it was meant.
func (r *reader) warnOfNoBreakSpace(parsed part) {
	if number := noBreakSpaceLine(parsed); number != 0 {
		r.diagnostics = append(r.diagnostics, render.Diagnostic{
			Severity: render.Warning,
			Code:     codeNoBreakSpace,
			Range:    r.document.Source(number),
			Message:  noBreakSpaceCause + ", so it is read as part of a key or a text",
			Hint:     noBreakSpaceHint,
		})
	}
}

func isFence(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") && !strings.Contains(line, ":")
}

// noBreakSpaceLine returns the first line with a no-break space in its indentation, after the dash of an item, or
// beside the colon of a key. It returns 0 if there is none.
func noBreakSpaceLine(p part) int {
	if !strings.Contains(p.text, "\xc2\xa0") && !strings.Contains(p.text, "\xe2\x80") {
		return 0
	}
	for number, line := range structureLines(p) {
		if strings.ContainsAny(syntaxOf(line), noBreakSpaces) {
			return number
		}
	}
	return 0
}

// syntaxOf returns the start of a line, up to its value or comment.
func syntaxOf(line string) string {
	const spaces = " " + noBreakSpaces
	content := strings.TrimLeft(line, spaces+"-")
	key, value, hasColon := strings.Cut(content, ":")
	key = strings.TrimRight(key, spaces)
	if isQuoted := len(key) > 1 && strings.ContainsAny(key[:1], `"'`) && key[len(key)-1] == key[0]; isQuoted {
		key = key[1 : len(key)-1]
	}
	switch {
	case !hasColon || key == "" || strings.ContainsAny(key, spaces+`#"'{[`):
		return line[:len(line)-len(content)]
	case strings.HasPrefix(value, " ") && strings.Trim(value, spaces+"\n") != "":
		// After an ordinary space, a no-break one may be meant as the start of the text.
		return line[:len(line)-len(value)]
	}
	return line[:len(line)-len(strings.TrimLeft(value, spaces))]
}

// structureLines yields the lines of a document with their numbers, apart from the text of block scalars.
func structureLines(p part) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := p.firstLine - 1
		blockIndent := -1
		for line := range strings.Lines(p.text) {
			number++
			content := strings.TrimLeft(line, " ")
			indent := len(line) - len(content)
			if blockIndent >= 0 && (indent > blockIndent || content == "\n") {
				continue
			}
			blockIndent = -1
			if startsBlockScalar(content) {
				blockIndent = indent
			}
			if !yield(number, line) {
				return
			}
		}
	}
}

func startsBlockScalar(line string) bool {
	line, _, _ = strings.Cut(line, " #")
	line = strings.TrimRight(strings.TrimSpace(line), "+-123456789")
	return strings.HasSuffix(line, " |") || strings.HasSuffix(line, " >") || line == "|" || line == ">"
}
