package converter

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/internal/rootfs"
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

// namedPaths lists the paths of options whose folders join the root. Those of passwords and state stay closed.
func (o *Options) namedPaths() []string {
	paths := slices.Concat(o.Defaults, o.TemplatePaths, o.Inventories, o.Cluster, o.CRDs)
	for _, file := range o.VarFiles {
		if file.Text == "" {
			paths = append(paths, file.Path)
		}
	}
	return paths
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
		_, inside := rootfs.Within(root, path)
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
