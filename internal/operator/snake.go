package operator

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// digitRuns finds a name such as ec2m5, which the operator cuts in three.
var digitRuns = lazy.Regexp(`([a-zA-Z])(\d+)([a-zA-Z]\d+)`)

// acronyms are the words that the operator sets apart before it looks at the case of letters.
var acronyms = []string{"HTTP", "URL", "IP"}

// convertKeys brings the keys of a tree to snake case, in place. Two keys may then be the same.
func convertKeys(root *manifest.Node) {
	root.Walk(func(node *manifest.Node) {
		for i := range node.Fields {
			node.Fields[i].Key = snakeCase(node.Fields[i].Key)
		}
	})
}

// snakeCase converts a key as the operator does, with its oddities: roles depend on names such as use_http_s.
func snakeCase(key string) string {
	key = strings.Trim(digitRuns().ReplaceAllString(key, "$1 $2 $3"), " ")
	if key == "" {
		return ""
	}
	startsCapital := isCapital(key[0])
	for _, acronym := range acronyms {
		key = setApart(key, acronym)
	}
	words := splitWords(key)
	name := strings.ToLower(strings.Join(words, "_"))
	if startsCapital && !slices.Contains(acronyms, strings.ToUpper(words[0])) {
		return "_" + name
	}
	return name
}

// setApart puts underscores around the first occurrence of an acronym, and takes a plural s into it.
func setApart(key, acronym string) string {
	before, after, found := strings.Cut(key, acronym)
	if !found {
		return key
	}
	if rest, isPlural := strings.CutPrefix(after, "s"); isPlural {
		acronym += "S"
		after = rest
	}
	switch {
	case after == "":
		return before + "_" + acronym
	case before == "":
		return acronym + "_" + after
	}
	return before + "_" + acronym + "_" + after
}

// splitWords cuts at separators and where the case changes. The first letter of a word never ends it.
func splitWords(key string) []string {
	var words []string
	start := 0
	for i := range len(key) {
		var next byte
		if i+1 < len(key) {
			next = key[i+1]
		}
		switch letter := key[i]; {
		case letter == '_' || letter == '-' || letter == ' ':
			words = append(words, key[start:i])
			start = i + 1
		case i == start:
		case isCapital(letter) && isSmall(next):
			words = append(words, key[start:i])
			start = i
		case isSmall(letter) && isCapital(next):
			words = append(words, key[start:i+1])
			start = i + 1
		}
	}
	return append(words, key[start:])
}

func isCapital(letter byte) bool { return 'A' <= letter && letter <= 'Z' }
func isSmall(letter byte) bool   { return 'a' <= letter && letter <= 'z' }
