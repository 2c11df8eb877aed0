package templar

import (
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// ParsePairs reads Ansible's short form of arguments, `a=1 b="x y" c={{ d | upper }}`. The values are strings.
// Free has the words that are no pairs.
func ParsePairs(text string) (pairs []py.Keyword, free string, err error) {
	words, err := splitWords(text)
	var others []string
	for _, word := range words {
		decoded, valid := syntax.Unescape(word)
		if !valid {
			decoded = word
		}
		at := separator(decoded)
		if at < 0 {
			others = append(others, strings.ReplaceAll(word, `\=`, "="))
			continue
		}
		value := strings.TrimSpace(decoded[at+1:])
		if n := len(value); n > 1 && value[0] == value[n-1] && (value[0] == '"' || value[0] == '\'') &&
			value[n-2] != '\\' {
			value = value[1 : n-1]
		}
		pairs = append(pairs, py.Keyword{Name: strings.TrimSpace(decoded[:at]), Value: value})
	}
	return pairs, strings.Join(others, " "), err
}

// separator returns the place of the first = that has a name before it and is not escaped, or -1.
func separator(word string) int {
	for i := 1; i < len(word); i++ {
		if word[i] == '=' && word[i-1] != '\\' {
			return i
		}
	}
	return -1
}

// splitWords cuts at the spaces and line breaks that are neither in quotes nor in Jinja's tags.
func splitWords(text string) (words []string, err error) {
	var quote byte
	start := 0
	depth := 0
	for i := 0; i <= len(text); i++ {
		rest := text[i:]
		switch {
		case rest == "" || (rest[0] == ' ' || rest[0] == '\n') && quote == 0 && depth == 0:
			if word := text[start:i]; word != "" && word != `\` {
				words = append(words, word)
			} else if word == "" && len(words) > 0 && strings.HasPrefix(rest, " ") && text[i-1] == ' ' {
				// A run of spaces stays with the word before it.
				spaces := len(rest) - len(strings.TrimLeft(rest, " "))
				words[len(words)-1] += rest[:spaces]
				i += spaces - 1
			}
			start = i + 1
		case (rest[0] == '"' || rest[0] == '\'') && (i == 0 || text[i-1] != '\\'):
			switch quote {
			case 0:
				quote = rest[0]
			case rest[0]:
				quote = 0
			}
		case len(rest) > 1 && rest[0] == '{' && strings.IndexByte("{%#", rest[1]) >= 0:
			depth++
			i++
		case len(rest) > 1 && rest[1] == '}' && strings.IndexByte("}%#", rest[0]) >= 0 && depth > 0:
			depth--
			i++
		}
	}
	if quote != 0 || depth != 0 {
		return nil, render.Errorf(render.Range{}, render.CodeSyntax,
			"the name=value pairs have a quote or a Jinja tag that is never closed")
	}
	return words, nil
}
