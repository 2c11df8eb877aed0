// Package rootfs confines what sources read to a few folders, the roots.
package rootfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/kubeplain/kubeplain/internal/budget"
)

// Root is a folder under which sources may read.
type Root struct {
	Path string
	// Content, unless empty, is another folder whose files appear at Path, such as an earlier revision.
	Content string
	// Allows, unless nil, narrows the root to some paths, which it gets relative to Path and with slashes.
	Allows func(name string) bool
}

// Files is the only way for a renderer to reach the disk. It reads under its roots alone, and symbolic links do not
// lead out of them, nor into a .git folder. Paths are absolute or relative to [Files.Dir], never to the process's
// working folder. It is safe for concurrent use.
//
// A path that does not exist gives an error that is [fs.ErrNotExist]. One outside the roots gives a diagnostic with
// [CodeFile], whether it exists or not.
type Files struct {
	dir     string
	roots   []openRoot
	maxSize int64
	// inGit tells for each folder on disk that was asked about whether links lead it into a .git folder.
	inGit sync.Map
}

type openRoot struct {
	// path is absolute, as callers spell it, and real is the same with links resolved.
	path string
	real string
	// content is the folder on disk, with links resolved.
	content string
	allows  func(name string) bool
	folders *openFolders
}

// Open returns the files under the roots, with dir as the working folder. Close it after use.
func Open(dir string, roots []Root, limits budget.Limits) (*Files, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	files := &Files{dir: dir, maxSize: limits.File}
	for _, root := range roots {
		path := files.Abs(root.Path)
		if slices.ContainsFunc(
			files.roots,
			func(open openRoot) bool { return open.path == path && open.allows == nil },
		) {
			continue
		}
		content := cmp.Or(root.Content, path)
		handle, err := os.OpenRoot(content)
		if err != nil {
			return nil, errors.Join(readError(root.Path, err), files.Close())
		}
		files.roots = append(files.roots, openRoot{
			path:    path,
			real:    Resolved(path),
			content: Resolved(content),
			allows:  root.Allows,
			folders: &openFolders{root: handle, byName: map[string]*os.Root{}},
		})
	}
	return files, nil
}

// Close releases the roots.
func (f *Files) Close() error {
	var all error
	for _, root := range f.roots {
		all = errors.Join(all, root.folders.close())
	}
	return all
}

// Dir returns the absolute working folder.
func (f *Files) Dir() string { return f.dir }

// Abs returns the path in its clean, absolute form.
func (f *Files) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(f.dir, path)
}

// Name returns the path as messages spell it: with slashes, and relative to the working folder if it lies under it.
func (f *Files) Name(path string) string {
	if relative, inside := Within(f.dir, f.Abs(path)); inside {
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(filepath.Clean(path))
}

// Within returns a clean path relative to a clean folder, if it is that folder or lies under it.
func Within(folder, path string) (relative string, inside bool) {
	if path == folder {
		return ".", true
	}
	return strings.CutPrefix(path, strings.TrimSuffix(folder, string(filepath.Separator))+string(filepath.Separator))
}

// Stat describes a file or folder, following links.
func (f *Files) Stat(path string) (fs.FileInfo, error) {
	return confined(f, path, (*os.Root).Stat)
}

// IsFile reports whether the path is a regular file under a root.
func (f *Files) IsFile(path string) bool {
	info, err := f.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsDir reports whether the path is a folder under a root.
func (f *Files) IsDir(path string) bool {
	info, err := f.Stat(path)
	return err == nil && info.IsDir()
}

// Resolve follows the symbolic links in a path that is relative to a folder, as far as they lie under the roots. As
// with [filepath.EvalSymlinks], the result is relative too, unless the path or a link is absolute.
func (f *Files) Resolve(dir, path string) string {
	const maxLinks = 40 // the system refuses a longer chain
	resolved := ""
	links := 0
	for rest := path; rest != ""; {
		if filepath.IsAbs(rest) {
			resolved = filepath.VolumeName(rest) + string(filepath.Separator)
			rest = strings.TrimLeft(filepath.ToSlash(rest[len(resolved)-1:]), "/")
		}
		var name string
		name, rest, _ = strings.Cut(filepath.ToSlash(rest), "/")
		next := filepath.Join(resolved, name)
		location := next
		if !filepath.IsAbs(next) {
			location = filepath.Join(dir, next)
		}
		switch target, err := confined(f, location, (*os.Root).Readlink); {
		case errors.Is(err, fs.ErrNotExist) || links == maxLinks:
			return filepath.Join(next, rest)
		case err != nil:
			resolved = next
			rest = strings.TrimLeft(rest, "/")
		default:
			rest = target + "/" + rest
			links++
		}
	}
	return resolved
}

func readError(name string, err error) error {
	var onPath *fs.PathError
	if errors.As(err, &onPath) {
		err = onPath.Err
	}
	if errors.Is(err, syscall.ENOTDIR) {
		err = fs.ErrNotExist
	}
	return fmt.Errorf("cannot read %s: %w", name, err)
}
