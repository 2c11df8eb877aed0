package kubectl

import (
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/wordlist"
)

// The flags that are understood. Those of a verb are in its row of [verbs].
const (
	globalFlags = "namespace context kubeconfig server token user username password as as-group v request-timeout " +
		"certificate-authority client-certificate client-key insecure-skip-tls-verify cache-dir tls-server-name"
	// switchFlags take a value only after an equals sign.
	switchFlags = "all all-namespaces cascade dry-run force force-conflicts ignore-not-found " +
		"insecure-skip-tls-verify no-headers now overwrite recursive save-config server-side show-labels validate " +
		"wait watch"
)

var shorthands = map[byte]string{
	'A': "all-namespaces",
	'R': "recursive",
	'f': "filename",
	'k': "kustomize",
	'l': "selector",
	'n': "namespace",
	'o': "output",
	'p': "patch",
	's': "server",
	'v': "v",
}

// line is the arguments of one call of kubectl.
type line struct {
	operands []Word
	// flags has all values of each flag, by its long name.
	flags map[string][]Word
}

// parseLine takes a flag that it does not know to have a value. Such a flag is refused once the verb is known.
func parseLine(words []Word) line {
	parsed := line{flags: map[string][]Word{}}
	for i := 0; i < len(words); i++ {
		word := words[i]
		if len(word.Text) < 2 || word.Text[0] != '-' {
			parsed.operands = append(parsed.operands, word)
			continue
		}
		name, value, hasValue := cutFlag(word)
		switch {
		case hasValue:
		case wordlist.Has(switchFlags, name):
			value = Word{Text: "true"}
		case i+1 < len(words):
			i++
			value = words[i]
		default:
			name += " without a value"
		}
		parsed.flags[name] = append(parsed.flags[name], value)
	}
	return parsed
}

func cutFlag(word Word) (name string, value Word, hasValue bool) {
	if word.Text[1] == '-' {
		before, after, found := cut(word, "=")
		return strings.TrimPrefix(shown(before), "--"), after, found
	}
	name, isKnown := shorthands[word.Text[1]]
	if !isKnown {
		name = shown(word.Slice(1, 2))
	}
	start := 2
	if strings.HasPrefix(word.Text[start:], "=") {
		start++
	}
	return name, word.Slice(start, len(word.Text)), len(word.Text) > 2
}

// otherFlag returns the first flag, by the alphabet, that is neither global nor in a list.
func (l line) otherFlag(allowed string) (first string, found bool) {
	for name := range l.flags {
		if !wordlist.Has(globalFlags, name) && !wordlist.Has(allowed, name) && (!found || name < first) {
			first = name
			found = true
		}
	}
	return first, found
}

func (l line) has(name string) bool { return l.flags[name] != nil }

// value returns the last value of a flag, or an empty word.
func (l line) value(name string) Word {
	if values := l.flags[name]; values != nil {
		return values[len(values)-1]
	}
	return Word{}
}

// list returns the values of a flag that also takes several with commas.
func (l line) list(name string) []Word {
	var items []Word
	for _, value := range l.flags[name] {
		if strings.Contains(value.Text, `"`) {
			giveUp("it has quotes in --%s", name)
		}
		items = append(items, split(value, ",")...)
	}
	return items
}

func (l line) isOn(name string) bool {
	if !l.has(name) {
		return false
	}
	isOn, err := strconv.ParseBool(l.value(name).Text)
	if err != nil {
		giveUp("its --%s is neither true nor false", name)
	}
	return isOn
}

func (l line) isDryRun() bool {
	switch l.value("dry-run").Text {
	case "client", "server":
		return true
	case "none":
		return false
	}
	return l.isOn("dry-run")
}
