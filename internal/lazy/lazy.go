// Package lazy puts off what would otherwise slow the start of every run.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles a constant pattern on its first call.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
