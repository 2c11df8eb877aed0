package project

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/role"
	"github.com/kubeplain/kubeplain/internal/rootfs"
)

// namedRoots returns the roots that the caller chose, if any.
func (j *Job) namedRoots() []string {
	if j.Root == "" {
		return j.Roots
	}
	return append([]string{j.Root}, j.Roots...)
}

// ownRoots returns the roots of the repository itself.
func (j *Job) ownRoots() []string {
	if named := j.namedRoots(); len(named) > 0 {
		return named
	}
	return []string{cmp.Or(WorkTree(j.Dir), j.Dir)}
}

// RootFolders returns the absolute folders that sources may read all of.
func (j *Job) RootFolders() []string {
	roots := j.ownRoots()
	if len(j.namedRoots()) > 0 {
		return roots
	}
	for _, path := range slices.Concat(j.Sources, j.TemplatePaths) {
		// A path under a root adds nothing, or a link planted there would lead out.
		if !j.NamedOutside(path, roots) {
			continue
		}
		info, err := os.Stat(path)
		switch {
		case err != nil:
		case info.IsDir():
			roots = append(roots, path)
		case info.Mode().IsRegular():
			roots = append(roots, cmp.Or(role.Holding(disk{}, path), filepath.Dir(path)))
		}
	}
	return roots
}

// NamedOutside reports whether the caller named a path that lies outside the roots. What a repository's configuration
// names never counts.
func (j *Job) NamedOutside(path string, roots []string) bool {
	return path != StdinPath && !j.untrusted[path] && !Under(path, roots...)
}

// IsConfigured reports whether a path comes from the configuration, and not from the caller.
func (j *Job) IsConfigured(path string) bool { return j.untrusted[path] }

// InventoryRoots opens each inventory outside the roots with its variables, and nothing else of its folder.
func (j *Job) InventoryRoots(roots []string) []rootfs.Root {
	var opened []rootfs.Root
	for _, path := range j.Inventories {
		info, err := os.Stat(path)
		switch {
		case err != nil || !j.NamedOutside(path, roots):
		case info.IsDir():
			opened = append(opened, rootfs.Root{Path: path})
		default:
			opened = append(opened, rootfs.Root{Path: filepath.Dir(path), Allows: func(name string) bool {
				top, _, _ := strings.Cut(name, "/")
				return top == filepath.Base(path) || top == "group_vars" || top == "host_vars"
			}})
		}
	}
	return opened
}

// disk is the whole file system, for finding the role around a file before any root is open.
type disk struct{}

func (disk) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

func (disk) IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
