package revision

import "context"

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
