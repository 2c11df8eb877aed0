package secret

import (
	"fmt"
	"strings"

	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// RemainderKey is the argument of a step that has the digest of its scripts apart from their secrets.
const RemainderKey = "(apart from secrets)"

// ProtectScripts protects each text in a map that shows a secret. The index leaves those out, so the map gets a digest
// of all else that they say. Call it after whatever else protects values.
func ProtectScripts(root *manifest.Node) {
	var remainders []string
	root.Walk(func(node *manifest.Node) {
		if !node.Marks.Has(rendered.Protected) && ShowsIn(node.Text) {
			remainders = append(remainders, Remainder(node.Text))
			node.Mark(rendered.Protected)
		}
	})
	if remainders != nil {
		digest := manifest.Digest(fmt.Sprintf("%q", remainders))
		root.Set(RemainderKey, manifest.NewString(digest).From(root))
	}
}

var (
	shellWord = lazy.Regexp(`(?:[^\s"']|"[^"]*(?:"|$)|'[^']*(?:'|$))+`)
	// beforeSecret matches the words whose next word is a secret.
	beforeSecret = lazy.Regexp(`(?i)^(-p|-u|--user|--from-literal|--[\w-]*(password|token)|bearer)$`)
)

// Remainder returns a script or a YAML text without all that may be a secret. It serves to notice other changes, and is
// not for showing.
func Remainder(text string) string {
	if strings.Contains(text, "<<") && (makesSecret().MatchString(text) || setsPassword().MatchString(text)) {
		return ""
	}
	excerpt := NewExcerpt(strings.ReplaceAll(text, "\\\n", " "))
	var remainder strings.Builder
	for i, line := range excerpt.outline.lines {
		mayBeYAML := strings.ContainsAny(line.text, "{[") || strings.Contains(line.text, ": ")
		switch {
		case len(line.text) > maxSearched:
		case mayBeYAML || excerpt.outline.holdsSecret(i):
			remainder.WriteString(withoutSecretWords(excerpt.mask(i)))
		default:
			remainder.WriteString(withoutSecretWords(line.text))
		}
		remainder.WriteByte('\n')
	}
	return remainder.String()
}

func withoutSecretWords(line string) string {
	switch {
	case !hasStem(line, secretStems...) && !hasStem(line, "-p", "-u", "literal", "bearer", "@"):
		return line
	case setsPassword().MatchString(line):
		return ""
	}
	var kept []string
	words := shellWord().FindAllString(line, -1)
	for i, word := range words {
		name, _, isPair := strings.Cut(strings.TrimLeft(word, "-"), "=")
		isFlagged := beforeSecret().MatchString(word) || i > 0 && beforeSecret().MatchString(words[i-1])
		if !isFlagged && !ShowsIn(word) && (!isPair || !IsSecretName(name)) {
			kept = append(kept, word)
		}
	}
	if rest := strings.Join(kept, " "); !ShowsIn(rest) && !strings.Contains(line, "= ") || !ShowsIn(line) {
		return rest
	}
	return ""
}
