// Package shlex splits a line into words as Python's shlex does, which expands nothing, unlike a shell.
package shlex

import "strings"

const whiteSpace = " \t\r\n"

// Split returns the words of a line, and whether its quotes are closed.
func Split(line string) (words []string, closed bool) { return split(line, whiteSpace, false) }

// SplitAt is [Split] with other characters between words.
func SplitAt(line, separators string) (words []string, closed bool) {
	return split(line, separators, false)
}

// SplitWithComments is [Split] for a line that ends at a # outside quotes.
func SplitWithComments(line string) (words []string, closed bool) {
	return split(line, whiteSpace, true)
}

func split(line, separators string, comments bool) (words []string, closed bool) {
	var word []byte
	var quote byte
	started := false
	for i := 0; i < len(line) && (line[i] != '#' || quote != 0 || !comments); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'':
			i++
			if i == len(line) {
				return nil, false
			}
			if quote == '"' && line[i] != '"' && line[i] != '\\' {
				word = append(word, c)
			}
			word = append(word, line[i])
			started = true
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
			started = true
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0 || strings.IndexByte(separators, c) < 0:
			word = append(word, c)
			started = true
		case started:
			words = append(words, string(word))
			word = word[:0]
			started = false
		}
	}
	if started {
		words = append(words, string(word))
	}
	return words, quote == 0
}
