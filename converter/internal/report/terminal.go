// Package report prints diagnostics, comparisons, findings and conversions, one file a format. What it is given has
// been masked already; its own care is that no text of a user's can break out of the format.
package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
)

// tone is the parameter of an ANSI colour sequence.
type tone string

const (
	plain  tone = ""
	bold   tone = "1"
	faint  tone = "2"
	red    tone = "31"
	green  tone = "32"
	yellow tone = "33"
	cyan   tone = "36"
)

// terminal writes text for people. A failed write shows at Flush.
type terminal struct {
	*bufio.Writer
	color bool
}

func newTerminal(w io.Writer, color bool) terminal { return terminal{bufio.NewWriter(w), color} }

func (t terminal) put(shade tone, text string) {
	// A GitHub runner takes an indented ::name:: for a command too.
	if rest, marked := strings.CutPrefix(strings.TrimSpace(text), "::"); marked && strings.Contains(rest, "::") {
		text = strings.Replace(text, ":", `\x3a`, 1)
	}
	if text = visible(text); t.color && shade != plain {
		text = "\x1b[" + string(shade) + "m" + text + "\x1b[0m"
	}
	_, _ = t.WriteString(text)
}

func (t terminal) line(shade tone, text string) {
	t.put(shade, text)
	_ = t.WriteByte('\n')
}

// visible spells out control characters, so that a source cannot drive the terminal or start a line of a CI log.
func visible(text string) string {
	hidden := func(r rune) bool { return r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if hidden(r) {
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Count returns a number with its noun, as in "1 file" and "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
