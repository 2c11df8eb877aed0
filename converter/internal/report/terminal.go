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
	text = visible(text)
	if t.color && shade != plain {
		text = "\x1b[" + string(shade) + "m" + text + "\x1b[0m"
	}
	_, _ = t.WriteString(text)
}

func (t terminal) line(shade tone, text string) {
	t.put(shade, text)
	_ = t.WriteByte('\n')
}

func isControl(r rune) bool {
	return r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

// visible spells out control characters, so that a source cannot drive the terminal or start a line of a CI log.
func visible(text string) string {
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if isControl(r) {
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// visibleLines is [visible] for a text whose line breaks are ours.
func visibleLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = visible(line)
	}
	return strings.Join(lines, "\n")
}

// writeJSON also escapes the control characters that JSON allows bare, such as the one-byte CSI.
func writeJSON(w io.Writer, value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for _, r := range text.String() {
		if r != '\n' && isControl(r) {
			fmt.Fprintf(out, `\u%04x`, r)
		} else {
			_, _ = out.WriteRune(r) // a failed write shows at Flush
		}
	}
	return out.Flush()
}
