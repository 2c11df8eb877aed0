package jinja

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

type linkPatterns struct {
	word  *regexp.Regexp
	parts *regexp.Regexp
	web   *regexp.Regexp
	mail  *regexp.Regexp
}

var links = sync.OnceValue(func() linkPatterns {
	const (
		named   = `(https?://|www\.)([\pL\w%-]+\.)*([a-z]{2,63}|xn--[\w%]{2,59})`
		bare    = `([\pL\w%-]{2,63}\.)+(com|net|int|edu|gov|org|info|mil)`
		numeric = `https?://(\d{1,3}(\.\d{1,3}){3}|\[([\da-f]{0,4}:){2}([\da-f]{0,4}:?){1,6}\])`
	)
	return linkPatterns{
		word:  regexp.MustCompile(`\S+`),
		parts: regexp.MustCompile(`^((?:\(|&lt;)*)(.*?)((?:[).,]|&gt;)*)$`),
		web:   regexp.MustCompile(`(?i)^(` + named + `|` + bare + `|` + numeric + `)(:\d{1,5})?([/?#].*)?$`),
		mail:  regexp.MustCompile(`^.+@\w[\w.-]*\.\w+$`),
	}
})

func urlize(c *Call) Value {
	relations := append(strings.Fields(c.Str(c.Or(3, ""))), "noopener")
	if c.Flag(1) {
		relations = append(relations, "nofollow")
	}
	slices.Sort(relations)
	attributes := ` rel="` + c.escapeHTML(strings.Join(slices.Compact(relations), " ")) + `"`
	if c.Flag(2) {
		attributes += ` target="` + c.escapeHTML(c.Arg(2)) + `"`
	}
	return links().word.ReplaceAllStringFunc(c.escapeHTML(c.Self), func(word string) string {
		c.Budget().Step()
		parts := links().parts.FindStringSubmatch(word)
		middle := parts[2]
		tail := parts[3]
		for _, pair := range [][2]string{{"(", ")"}, {"&lt;", "&gt;"}} {
			if opened := strings.Count(middle, pair[0]); opened > strings.Count(middle, pair[1]) {
				pieces := strings.SplitAfterN(tail, pair[1], opened+1)
				tail = pieces[len(pieces)-1]
				middle += strings.Join(pieces[:len(pieces)-1], "")
			}
		}
		word = parts[1] + c.link(middle, attributes) + tail
		return word
	})
}

// link returns the word as an HTML link if it is an address.
func (c *Call) link(word, attributes string) string {
	target := word
	label := word
	mailbox := strings.TrimPrefix(word, "mailto:")
	switch {
	case links().web.MatchString(word):
		if !strings.HasPrefix(word, "http://") && !strings.HasPrefix(word, "https://") {
			target = "https://" + word
		}
		if c.Arg(0) != nil && c.Len(word) > py.AsInt(c.Arg(0)) {
			label = py.AsText(c.Slice(word, nil, c.Arg(0), nil)) + "..."
		}
	case links().mail.MatchString(mailbox) &&
		(mailbox != word || !strings.HasPrefix(word, "www.") && word[0] != '@' && !strings.Contains(word, ":")):
		target = "mailto:" + mailbox
		label = mailbox
		attributes = ""
	case !c.Flag(4) || !slices.ContainsFunc(c.Items(c.Arg(4)), func(scheme Value) bool {
		return scheme != word && strings.HasPrefix(word, py.AsText(scheme))
	}):
		return word
	}
	return `<a href="` + target + `"` + attributes + ">" + label + "</a>"
}
