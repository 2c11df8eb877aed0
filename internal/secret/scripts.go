package secret

import (
	"regexp"
	"strings"

	"github.com/kubeplain/kubeplain/internal/lazy"
)

// A step that is not rendered has no schema to say what is secret, so these go by the usual names.
var secretObject = lazy.Regexp(`kind['"]?:\s*['"]?Secret\b`)

// These commands may have a secret in any word of their line.
var (
	makesSecret  = lazy.Regexp(`\b(create|patch)(\s+-\S+(\s+[^-\s]\S*)?)*\s+secrets?\b`)
	setsPassword = lazy.Regexp(`\b(ch|ht)passwd\b`)
)

const assigned = `['"]?[ \t]*[=:][ \t]*\S`

// secretTexts match lines in lower case. Each has a word of its matches, which spares it most lines.
var secretTexts = []struct {
	word    string
	pattern func() *regexp.Regexp
}{
	{"passw", lazy.Regexp(`passw(or)?d` + assigned)},
	{"passwd", setsPassword},
	{"mysql", lazy.Regexp(` -p\S`)},
	{"_p", lazy.Regexp(`_(pass|pwd?)` + assigned)},
	{"token", lazy.Regexp(`token` + assigned)},
	{"secret", lazy.Regexp(`secret` + assigned)},
	{"key", lazy.Regexp(`(api|access|secret|private|client)[-_]?key(-data)?` + assigned)},
	{"private key", lazy.Regexp(`private key`)},
	{"--", lazy.Regexp(`--(from-literal|[\w-]*(password|token)\s)`)},
	{"login", lazy.Regexp(`\blogin\b.* -p\b`)},
	{"bearer ", lazy.Regexp(`bearer \S`)},
	{"@", lazy.Regexp(`://[^/\s]*:[^/\s]*@`)},
	{"secret", makesSecret},
	{"curl", lazy.Regexp(`\s(-u|--user)[ =]\S+:\S`)},
}

// ShowsIn reports whether a command line or script looks as if it spelt out a secret.
func ShowsIn(text string) bool {
	if NamesKindIn(text) {
		return true
	}
	lower := strings.ToLower(text)
	for _, row := range secretTexts {
		if anyLineMatches(lower, row.word, row.pattern) {
			return true
		}
	}
	return false
}

// IsMadeBy reports whether a command makes or patches a Secret with its words, its input or the files that it names.
func IsMadeBy(words []string) bool {
	return anyLineMatches(strings.Join(words, " "), "secret", makesSecret)
}

// anyLineMatches tries a pattern on each line that has a word, with the line's end.
func anyLineMatches(text, word string, pattern func() *regexp.Regexp) bool {
	for {
		at := strings.Index(text, word)
		if at < 0 {
			return false
		}
		start := strings.LastIndexByte(text[:at], '\n') + 1
		line, _, _ := strings.Cut(text[start:], "\n")
		end := min(len(text), start+len(line)+1)
		if pattern().MatchString(text[start:end]) {
			return true
		}
		text = text[end:]
	}
}

// NamesKindIn reports whether a text gives something the kind Secret.
func NamesKindIn(text string) bool { return anyLineMatches(text, "Secret", secretObject) }
