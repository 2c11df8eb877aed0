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
	// A file of values or objects is read wherever it is, so the folder around it can stay closed.
	readAlone := len(paths) + len(options.TemplatePaths) + len(options.Inventories)
	for i, path := range slices.Concat(paths, options.TemplatePaths, options.Inventories, options.Cluster, options.CRDs) {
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
		case info.Mode().IsRegular() && i < readAlone:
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

// resolved follows the links in an absolute path, as far as it exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

// leadsOut reports whether an absolute path is spelled under the roots, but a link takes it out of them.
func leadsOut(roots []string, path string) bool {
	target := resolved(path)
	return under(roots, path) && !slices.ContainsFunc(roots, func(root string) bool { return under([]string{resolved(root)}, target) })
}
