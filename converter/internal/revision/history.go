package revision

import (
	"context"
	"strings"
)

// ChangesOf returns, as patches that show whole files, each commit's change to how often a word stands in some files of
// a folder. It is empty if git knows none. Nothing is fetched.
func ChangesOf(ctx context.Context, dir, word string, patterns ...string) string {
	args := []string{
		"log", "--format=", "--patch", "--unified=1000000", "-S" + word,
		"--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-show-signature", "--",
	}
	for _, pattern := range patterns {
		args = append(args, ":(glob)"+pattern)
	}
	c := &Checkout{workTree: dir}
	patches, _ := c.git(ctx, []string{"GIT_NO_LAZY_FETCH=1"}, args...)
	return patches
}

// IsShallow reports whether a folder lies in a clone that lacks its earlier commits.
func IsShallow(ctx context.Context, dir string) bool {
	c := &Checkout{workTree: dir}
	answer, _ := c.git(ctx, nil, "rev-parse", "--is-shallow-repository")
	return strings.TrimSpace(answer) == "true"
}
