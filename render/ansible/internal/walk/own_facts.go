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
	notFact = lazy.Regexp(`\w+['"]?\s*[:=]\s*(dict\(|\{)\s*['"]?((required|default|choices|aliases|no_log)\b|` +
		`type['"]?\s*[:=]\s*['"]?(str|int|float|bool|list|dict|path|raw|json|jsonarg|bytes|bits)\b)|` +
		`params\[['"]\w+['"]\]`)
	// keyOrKeyword finds 'name':, ['name'] and name=.
	keyOrKeyword = lazy.Regexp(`['"](\w+)['"]\s*:|\[['"](\w+)['"]\]|[(,\s](\w+)=|[(,]\s*(\w+) +=\s`)
	// copiedDict finds the start of the arguments of dict(other, name=value).
	copiedDict = lazy.Regexp(`^\(\s*[\w.]+\s*[,(\[]`)
	// bracketOrText also finds strings and comments, whose brackets do not count.
	bracketOrText = lazy.Regexp(`[][(){}]|'(\\.|[^'\\\n])*'|"(\\.|[^"\\\n])*"|#.*`)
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
	for _, name := range factsIn(text) {
		facts.ofOwnModules[name] = true
	}
}

func factsIn(text string) (names []string) {
	for _, match := range keyOrKeyword().FindAllStringSubmatch(textWithFacts(text), -1) {
		names = append(names, strings.Join(match[1:], ""))
	}
	return names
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
		hasOthers := strings.Contains(literal, "**") || copiedDict().MatchString(literal)
		if at[2] < 0 || hasOthers || !keyOrKeyword().MatchString(literal) {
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
	for end := 0; ; {
		at := bracketOrText().FindStringIndex(text[end:])
		if at == nil {
			return text
		}
		switch text[end+at[0]] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		end += at[1]
		if depth == 0 {
			return text[:end]
		}
	}
}
