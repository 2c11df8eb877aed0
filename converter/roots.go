package converter

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/render"
)

// workTree returns the git work tree around an absolute folder, or "".
func workTree(dir string) string {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// findRoots returns the absolute folders that sources may read under.
func findRoots(dir string, paths []string, options *Options) []string {
	if options.Root != "" {
		return []string{absolute(dir, options.Root)}
	}
	roots := []string{dir}
	if tree := workTree(dir); tree != "" {
		roots[0] = tree
	}
	for _, path := range slices.Concat(paths, options.namedPaths()) {
		folder := absolute(dir, path)
		// A path under a root adds nothing, or a link planted there would lead out.
		if path == stdinPath || options.untrusted[path] || under(roots, folder) {
			continue
		}
		info, err := os.Stat(folder)
		switch {
		case err != nil:
		case info.IsDir():
			roots = append(roots, folder)
		case info.Mode().IsRegular():
			roots = append(roots, filepath.Dir(folder))
			if role := roleAround(folder); role != "" {
				roots = append(roots, role)
			}
		}
	}
	return roots
}

// roleAround returns the role whose templates folder holds the file, since the template needs the role's variables.
func roleAround(file string) string {
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) != "templates" {
			continue
		}
		for _, part := range []string{"defaults", "vars"} {
			if info, err := os.Stat(filepath.Join(dir, "..", part)); err == nil && info.IsDir() {
				return filepath.Dir(dir)
			}
		}
	}
	return ""
}

func under(roots []string, path string) bool {
	return slices.ContainsFunc(roots, func(root string) bool {
		_, inside := render.Within(root, path)
		return inside
	})
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
