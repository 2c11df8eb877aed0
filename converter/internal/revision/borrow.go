package revision

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rootfs"
)

// borrowIgnored copies from the work tree the files that git ignores and that the revision needs.
func (c *Checkout) borrowIgnored(ctx context.Context, named []string) error {
	var pathspecs []string
	for _, path := range named {
		if relative, inside := rootfs.Within(c.workTree, path); inside && relative != "." {
			pathspecs = append(pathspecs, ":(literal)"+filepath.ToSlash(relative))
		}
	}
	if len(pathspecs) > 0 {
		if err := c.borrow(ctx, pathspecs, func(string) string { return "." }); err != nil {
			return err
		}
	}
	// These load by being there, so a side without them would silently have other values.
	automatic := []string{"*.tfvars", "*.tfvars.json", ":(glob)**/group_vars/**", ":(glob)**/host_vars/**"}
	return c.borrow(ctx, automatic, servedFolder)
}

// servedFolder returns the module, inventory or playbook folder that a variables file belongs to.
func servedFolder(name string) string {
	served, _, _ := strings.Cut("./"+path.Dir(name)+"/", "/group_vars/")
	served, _, _ = strings.Cut(served, "/host_vars/")
	return served
}

// borrow copies each ignored file that matches, where the revision lacks it but has the folder that it needs.
func (c *Checkout) borrow(ctx context.Context, pathspecs []string, needs func(name string) string) error {
	listing := []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"}
	names, err := c.git(ctx, nil, append(listing, pathspecs...)...)
	if err != nil {
		return err
	}
	from, err := rootfs.Open(c.workTree, []rootfs.Root{{Path: c.workTree}}, budget.DefaultLimits())
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenRoot(c.content)
	if err != nil {
		return err
	}
	defer to.Close()
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == 0 }) {
		_, absent := to.Lstat(name)
		if _, err := to.Stat(needs(name)); err != nil || !errors.Is(absent, fs.ErrNotExist) {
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
