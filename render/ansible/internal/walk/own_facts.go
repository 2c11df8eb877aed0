package walk

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/lazy"
)

// This file finds in the Python of a repository's own module which facts it may set.

var (
	// factsMention also takes the start of a dictionary that is written out after it.
	factsMention = lazy.Regexp(`ansible_facts(['"]?\]?\s*[:=]\s*(\{|dict\())?`)
	// notFact finds an option's entry in an argument_spec, and a read of an option.
	notFact = lazy.Regexp(`\w+['"]?\s*[:=]\s*(dict\(|\{)\s*['"]?(type|required|default|choices|aliases|no_log)\b|` +
		`params\[['"]\w+['"]\]`)
	// keyOrKeyword finds 'name':, ['name'] and name=.
	keyOrKeyword = lazy.Regexp(`['"](\w+)['"]\s*:|\[['"](\w+)['"]\]|[(,\s](\w+)=`)
)

// noteOwnModule notes that a module of the repository has run.
func (w *walk) noteOwnModule(path string) {
	facts := &w.facts
	if facts.ownModules[path] {
		return
	}
	if facts.ownModules == nil {
		facts.ownModules = map[string]bool{}
		facts.ofOwnModules = map[string]bool{}
	}
	facts.ownModules[path] = true
	text, _ := w.files.ReadText(path) // a program that is no text tells no names
	for _, match := range keyOrKeyword().FindAllStringSubmatch(textWithFacts(text), -1) {
		facts.ofOwnModules[match[1]+match[2]+match[3]] = true
	}
}

// textWithFacts returns the dictionaries of facts if each is written out, and else all but the module's options.
func textWithFacts(text string) string {
	var literals strings.Builder
	end := 0
	for _, at := range factsMention().FindAllStringSubmatchIndex(text, -1) {
		if at[0] < end {
			continue
		}
		literal := bracketed(text[at[1]-1:])
		if at[2] < 0 || strings.Contains(literal, "**") || !keyOrKeyword().MatchString(literal) {
			return notFact().ReplaceAllString(text, " ")
		}
		literals.WriteString(literal)
		end = at[1] + len(literal) - 1
	}
	return literals.String()
}

// bracketed returns a text up to the end of the bracket that it starts with, or else all of it.
func bracketed(text string) string {
	depth := 0
	for i, char := range text {
		switch char {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		if depth == 0 {
			return text[:i+1]
		}
	}
	return text
}
