// Package wordlist searches lists of words that are written with spaces between them, so that they can be constants.
package wordlist

import "strings"

// Has reports whether a word is in a list. It allocates nothing.
func Has(list, word string) bool {
	if word == "" || strings.Contains(word, " ") {
		return false
	}
	for start := 0; ; start++ {
		found := strings.Index(list[start:], word)
		if found < 0 {
			return false
		}
		start += found
		end := start + len(word)
		if (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
	}
}
