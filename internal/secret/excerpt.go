package secret

import (
	"regexp"
	"sort"
	"strings"
	"sync"

	"github.com/kubeplain/kubeplain/render"
)

// maxWidth keeps a minified file from flooding the terminal.
const maxWidth = 200

type patterns struct {
	secretKind, secretName, harmless, key, expression, literal, blockStart *regexp.Regexp
}

var looks = sync.OnceValue(func() patterns {
	return patterns{
		secretKind: regexp.MustCompile(`\bkind["']?\s*[:=].*\bSecret\b|\bstringData\b|\bsensitive\s*=\s*true`),
		secretName: regexp.MustCompile(`(?i)passw|passphrase|_pass\b|pwd|secret|token|credential|(api|access|private)_?key|vault`),
		harmless:   regexp.MustCompile(`^\s*(apiVersion|kind): [\w./]+$|^---|^\s*[\]{}]*\s*$`),
		key:        regexp.MustCompile(`^\s*(- )*(["']?[\w./-]+["']?(:(\s+|$)|\s+=\s+))?`),
		expression: regexp.MustCompile(`\{\{.*?\}\}|\{%.*?%\}|[$%]\{.*?\}`),
		literal:    regexp.MustCompile(`'[^']*('|$)|"[^"]*("|$)`),
		blockStart: regexp.MustCompile(`:\s+[|>][-+0-9]*\s*$`),
	}
})

// Excerpt is a text whose lines can be quoted. It is for one goroutine.
type Excerpt struct {
	lines []string
	// inSecret tells for each line whether its YAML document looks like a Secret.
	inSecret []bool
	// owners has for each line the one whose block scalar holds it, or 0.
	owners []int
	// quoted keeps the lines that were asked for, since many messages can be about one long line.
	quoted map[int]string
}

// NewExcerpt prepares a text for quoting.
func NewExcerpt(text string) *Excerpt {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	t := &Excerpt{lines: lines, inSecret: make([]bool, len(lines)), owners: blockOwners(lines), quoted: map[int]string{}}
	start, secret := 0, false
	for i, line := range lines {
		if strings.HasPrefix(line, "---") {
			start, secret = i, false
		}
		if !secret && mayNameSecret(line) && looks().secretKind.MatchString(line) {
			secret = true
			for earlier := start; earlier < i; earlier++ {
				t.inSecret[earlier] = true
			}
		}
		t.inSecret[i] = secret
	}
	return t
}

func mayNameSecret(line string) bool {
	return strings.Contains(line, "Secret") || strings.Contains(line, "stringData") || strings.Contains(line, "sensitive")
}

// maxSearched is the length of a line past which searching it for secrets takes longer than quoting it is worth.
const maxSearched = 256 << 10

// Line returns a line, counted from 1, fit to be shown. It is empty if the text has no such line, or a huge one.
func (t *Excerpt) Line(number int) string {
	if number < 1 || number > len(t.lines) || len(t.lines[number-1]) > maxSearched {
		return ""
	}
	if _, known := t.quoted[number]; !known {
		t.quoted[number] = t.quote(number)
	}
	return t.quoted[number]
}

func (t *Excerpt) quote(number int) string {
	line := t.lines[number-1]
	if t.IsSecret(number) && !looks().harmless.MatchString(line) {
		line = mask(line, t.owners[number-1] == 0)
	}
	if characters := []rune(line[:min(len(line), 4*maxWidth+4)]); len(characters) > maxWidth {
		return string(characters[:maxWidth]) + "…"
	}
	return line
}

// maxOwnerWidth is the length of a key's line past which its block is masked unread, as each line would search it again.
const maxOwnerWidth = 1 << 10

// IsSecret reports whether a line may hold a secret: it stands in a Secret, or it or the key above it has a name
// such as "password".
func (t *Excerpt) IsSecret(number int) bool {
	if number < 1 || number > len(t.lines) {
		return false
	}
	if t.inSecret[number-1] || looks().secretName.MatchString(t.lines[number-1]) {
		return true
	}
	if owner := t.owners[number-1]; owner > 0 {
		return len(t.lines[owner-1]) > maxOwnerWidth || looks().secretName.MatchString(t.lines[owner-1])
	}
	// An env entry names its secret on the line before the value.
	return number > 1 && strings.Contains(t.lines[number-1], "value") && looks().secretName.MatchString(t.lines[number-2])
}

// blockOwners returns for each line the nearest that encloses it and starts a block scalar, or 0.
func blockOwners(lines []string) []int {
	// above has the lines that enclose the present one, each with the owner that it gives to those under it.
	type enclosing struct{ indent, owner int }
	owners, above := make([]int, len(lines)), []enclosing{{-1, 0}}
	for i, line := range lines {
		indent := indentOf(line)
		depth := sort.Search(len(above), func(k int) bool { return above[k].indent >= indent })
		owners[i] = above[depth-1].owner
		if trimmed := strings.TrimSpace(line); trimmed == "" || strings.HasPrefix(trimmed, "{%") {
			continue
		}
		if above = append(above[:depth], enclosing{indent, owners[i]}); strings.ContainsAny(line, "|>") && looks().blockStart.MatchString(line) {
			above[depth].owner = i + 1
		}
	}
	return owners
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// mask keeps a line's key and the code of its template expressions, and hides all literal text.
func mask(line string, keepKey bool) string {
	start := indentOf(line)
	if keepKey {
		start = len(looks().key.FindString(line))
	}
	var out strings.Builder
	out.WriteString(line[:start])
	rest, done := line[start:], 0
	for _, span := range looks().expression.FindAllStringIndex(rest, -1) {
		out.WriteString(maskLiteral(rest[done:span[0]]))
		out.WriteString(looks().literal.ReplaceAllString(rest[span[0]:span[1]], "'"+Masked+"'"))
		done = span[1]
	}
	out.WriteString(maskLiteral(rest[done:]))
	return out.String()
}

func maskLiteral(text string) string {
	if strings.Trim(text, ` "'|>-`) == "" {
		return text
	}
	return Masked
}

// Around returns a line with the two before it and the one after.
func (t *Excerpt) Around(number int) []render.RenderedLine {
	var lines []render.RenderedLine
	for n := max(1, number-2); n <= min(len(t.lines), number+1); n++ {
		lines = append(lines, render.RenderedLine{Number: n, Text: t.Line(n), Culprit: n == number})
	}
	return lines
}
