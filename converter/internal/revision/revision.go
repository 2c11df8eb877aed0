// Package revision lays out the files of a git revision in a temporary folder, by asking the git program.
// It changes nothing in the repository, though git fetches what a partial clone lacks.
package revision

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rootfs"
)

// Checkout is a revision on disk.
type Checkout struct {
	// Root shows it in place of the work tree.
	Root rootfs.Root
	// Submodules are empty folders in it. Their paths start from the top of the work tree.
	Submodules []string

	scratch string
}

// CheckOut writes the files of a revision of the work tree into a new folder, with the variable files that git
// ignores. It lists the submodules under one folder. Call [Checkout.Remove] after use.
func CheckOut(ctx context.Context, workTree, ref, folder string) (*Checkout, error) {
	scratch, err := os.MkdirTemp("", "kubeplain-")
	if err != nil {
		return nil, err
	}
	c := &Checkout{Root: rootfs.Root{Path: workTree, Content: filepath.Join(scratch, "files")}, scratch: scratch}
	if err := c.fill(ctx, ref, folder); err != nil {
		c.Remove()
		return nil, fmt.Errorf("git cannot give the revision %q: %w", ref, err)
	}
	return c, nil
}

// Remove deletes the files.
func (c *Checkout) Remove() { _ = os.RemoveAll(c.scratch) } // a leftover in the temporary folder harms no result

func (c *Checkout) fill(ctx context.Context, ref, folder string) error {
	// An index of our own leaves the user's alone. `git archive` would drop and rewrite files by their attributes.
	index := []string{"GIT_INDEX_FILE=" + filepath.Join(c.scratch, "index")}
	var entries, ignored string
	tree, err := c.git(ctx, index, "rev-parse", "--verify", "--end-of-options", ref+"^{tree}")
	if err == nil {
		_, err = c.git(ctx, index, "read-tree", strings.TrimSpace(tree))
	}
	if err == nil {
		_, err = c.git(ctx, index, "checkout-index", "--all", "--prefix="+c.Root.Content+"/")
	}
	if err == nil {
		entries, err = c.git(ctx, index, "ls-files", "-z", "--stage")
	}
	if err == nil {
		// These load by being there, so a side without them would silently have other values.
		ignored, err = c.git(ctx, nil, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--",
			"*.tfvars", "*.tfvars.json", ":(glob)**/group_vars/**", ":(glob)**/host_vars/**")
	}
	if err = errors.Join(err, os.MkdirAll(c.Root.Content, 0o700)); err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		if _, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			if _, inside := rootfs.Within(folder, filepath.Join(c.Root.Path, name)); inside {
				c.Submodules = append(c.Submodules, name)
			}
		}
	}
	return c.borrow(strings.FieldsFunc(ignored, func(r rune) bool { return r == 0 }))
}

func (c *Checkout) git(ctx context.Context, env []string, args ...string) (string, error) {
	settings := []string{"-C", c.Root.Path, "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"}
	command := exec.CommandContext(ctx, "git", append(settings, args...)...)
	// LFS would download every large file of the revision.
	command.Env = append(append(os.Environ(), "GIT_LFS_SKIP_SMUDGE=1"), env...)
	var complaint bytes.Buffer
	command.Stderr = &complaint
	output, err := command.Output()
	if complaint.Len() > 0 && err != nil {
		err = errors.New(strings.TrimSpace(complaint.String()))
	}
	return string(output), err
}

// borrow copies variable files from the work tree, where the revision lacks them but has the folder that they serve.
func (c *Checkout) borrow(names []string) error {
	from, err := rootfs.Open(c.Root.Path, []rootfs.Root{{Path: c.Root.Path}}, budget.DefaultLimits())
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenRoot(c.Root.Content)
	if err != nil {
		return err
	}
	defer to.Close()
	for _, name := range names {
		served, _, _ := strings.Cut("./"+path.Dir(name)+"/", "/group_vars/")
		served, _, _ = strings.Cut(served, "/host_vars/")
		_, absent := to.Lstat(name)
		if _, err := to.Stat(served); err != nil || !errors.Is(absent, fs.ErrNotExist) {
			continue
		}
		data, err := from.ReadData(name)
		if err != nil {
			continue // the work tree's side reports it, if it matters
		}
		if err := errors.Join(to.MkdirAll(path.Dir(name), 0o700), to.WriteFile(name, data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}
