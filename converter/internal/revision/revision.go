// Package revision lays out the files of a git revision in a temporary folder, by asking the git program.
// It changes nothing in the repository.
package revision

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Checkout writes the files of a revision of the work tree into a new folder. Call remove after use.
func Checkout(ctx context.Context, workTree, ref string) (folder string, remove func(), err error) {
	scratch, err := os.MkdirTemp("", "kubeplain-")
	if err != nil {
		return "", nil, err
	}
	remove = func() { _ = os.RemoveAll(scratch) } // a leftover in the temporary folder harms no result
	git := func(args ...string) (string, error) {
		// An index of our own leaves the user's alone. `git archive` would drop and rewrite files by their attributes.
		settings := []string{"-C", workTree, "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"}
		command := exec.CommandContext(ctx, "git", append(settings, args...)...)
		command.Env = append(os.Environ(), "GIT_INDEX_FILE="+filepath.Join(scratch, "index"))
		var complaint bytes.Buffer
		command.Stderr = &complaint
		output, err := command.Output()
		if complaint.Len() > 0 && err != nil {
			err = errors.New(strings.TrimSpace(complaint.String()))
		}
		return strings.TrimSpace(string(output)), err
	}
	folder = filepath.Join(scratch, "files")
	tree, err := git("rev-parse", "--verify", "--end-of-options", ref+"^{tree}")
	if err == nil {
		_, err = git("read-tree", tree)
	}
	if err == nil {
		_, err = git("checkout-index", "--all", "--prefix="+folder+"/")
	}
	if err = errors.Join(err, os.MkdirAll(folder, 0o700)); err != nil {
		remove()
		return "", nil, fmt.Errorf("git cannot give the revision %q: %w", ref, err)
	}
	return folder, remove, nil
}
