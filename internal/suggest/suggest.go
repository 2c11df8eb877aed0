// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import (
	"iter"
	"strings"

	"github.com/agext/levenshtein"
)

// maxLength keeps a hostile name from making the search quadratic.
const maxLength = 100

// Nearest returns the candidate closest to the name, ties by alphabet, or "" if none is close. Case is ignored.
func Nearest(name string, candidates iter.Seq[string]) string {
	if len(name) > maxLength {
		return ""
	}
	best := ""
	bestDistance := max(2, len(name)/3) + 1
	lower := strings.ToLower(name)
	for candidate := range candidates {
		if len(candidate) > maxLength || candidate == name {
			continue
		}
		distance := levenshtein.Distance(lower, strings.ToLower(candidate), nil)
		if distance < len(name) && (distance < bestDistance || distance == bestDistance && candidate < best) {
			best = candidate
			bestDistance = distance
		}
	}
	return best
}
