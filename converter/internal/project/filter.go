package project

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Filter chooses sources by glob patterns. A pattern matches a path or any folder above it, and one with no slash
// matches at any depth.
type Filter struct {
	// Include, unless empty, takes only what it matches. Exclude wins over it.
	Include []string `yaml:"include" merge:"replace"`
	Exclude []string `yaml:"exclude"`
}

// Check finds a malformed pattern.
func (f Filter) Check() error {
	for _, pattern := range slices.Concat(f.Include, f.Exclude) {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%q is not a valid glob pattern", pattern)
		}
	}
	return nil
}

// Takes reports whether the filter lets a relative path with slashes pass.
func (f Filter) Takes(name string) bool {
	matches := func(pattern string) bool {
		pattern = strings.TrimSuffix(pattern, "/")
		if !strings.Contains(pattern, "/") && pattern != "." {
			pattern = "**/" + pattern
		}
		pattern = strings.TrimPrefix(path.Clean(pattern), "/")
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	}
	included := len(f.Include) == 0 || slices.ContainsFunc(f.Include, matches)
	return included && !slices.ContainsFunc(f.Exclude, matches)
}
