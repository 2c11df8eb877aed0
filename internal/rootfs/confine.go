package rootfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/kubeplain/kubeplain/render"
)

// confined runs an operation on a path in the first root that allows it.
func confined[T any](f *Files, path string, operation func(*os.Root, string) (T, error)) (result T, err error) {
	attempt := func(target string, folder func(*openRoot) string) bool {
		for i := range f.roots {
			root := &f.roots[i]
			name, inside := root.holds(folder(root), target)
			if !inside {
				continue
			}
			result, err = inFolder(root.folders, name, operation)
			if !escapes(err) {
				return true
			}
		}
		return false
	}
	absolute := f.Abs(path)
	if !attempt(absolute, func(root *openRoot) string { return root.path }) {
		// os.Root refuses every absolute link, and a link from one root into another. Both are fine here.
		resolved, failure := filepath.EvalSymlinks(absolute)
		if failure != nil || !attempt(resolved, func(root *openRoot) string { return root.real }) {
			const message = "cannot read %s: it lies outside the root"
			return result, render.Errorf(render.Range{}, render.CodeFile, message, f.Name(path)).
				WithHint("to allow it, name a folder that holds it with --root")
		}
	}
	if err != nil {
		return result, readError(f.Name(path), err)
	}
	return result, nil
}

// holds returns a path relative to one spelling of the root, if the root allows it.
func (r *openRoot) holds(folder, path string) (name string, inside bool) {
	name, inside = Within(folder, path)
	return name, inside && (r.allows == nil || r.allows(filepath.ToSlash(name)))
}

// escapes reports whether os.Root refused a path for leading out. That error is not exported, but it is the only
// one of a path that does not come from the system.
func escapes(err error) bool {
	var onPath *fs.PathError
	var system syscall.Errno
	return errors.As(err, &onPath) && !errors.As(err, &system) && !errors.Is(err, fs.ErrInvalid)
}

// leadsIntoGit reports whether a path is, or links to, anything in a .git folder, where checkouts leave tokens.
func (f *Files) leadsIntoGit(path string) bool {
	absolute := f.Abs(path)
	if NamesGit(absolute) {
		return true
	}
	// A revision has no .git of its own, but its links can lead to the work tree's.
	for i := range f.roots {
		root := &f.roots[i]
		name, inside := root.holds(root.path, absolute)
		if inside && root.content != root.real && f.linksIntoGit(filepath.Join(root.content, name)) {
			return true
		}
	}
	return f.linksIntoGit(absolute)
}

func (f *Files) linksIntoGit(path string) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return false
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		return NamesGit(Resolved(path))
	}
	dir := filepath.Dir(path)
	inGit, known := f.inGit.Load(dir)
	if !known {
		inGit = NamesGit(Resolved(dir))
		f.inGit.Store(dir, inGit)
	}
	return inGit.(bool)
}

// NamesGit reports whether a part of a path is .git, in any spelling that some file system takes for it.
func NamesGit(path string) bool {
	for part := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if strings.EqualFold(strings.TrimRight(part, ". "), ".git") {
			return true
		}
	}
	return false
}

// Resolved follows the links in an absolute path, as far as it exists.
func Resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolved(parent), filepath.Base(path))
	}
	return path
}
