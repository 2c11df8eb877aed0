// Package role says which folders are Ansible roles, and which role a file belongs to. It goes by the layout alone.
package role

import (
	"io/fs"
	"path/filepath"
	"slices"
)

// Files is the part of a file system that the questions need.
type Files interface {
	IsDir(path string) bool
	Stat(path string) (fs.FileInfo, error)
}

// parts are the folders that Ansible knows in a role.
var parts = []string{
	"tasks", "handlers", "defaults", "vars", "meta", "templates", "files", "library", "action_plugins",
}

// Is reports whether a folder is a role: it has a main file or folder under tasks, defaults, vars, meta or handlers.
// In a folder named roles any part will do, since such a role may be entered by tasks_from alone.
func Is(files Files, folder string) bool {
	if filepath.Base(filepath.Dir(folder)) == "roles" {
		return slices.ContainsFunc(parts, func(part string) bool { return files.IsDir(filepath.Join(folder, part)) })
	}
	return slices.ContainsFunc([]string{"tasks", "defaults", "vars", "meta", "handlers"}, func(part string) bool {
		return hasMain(files, filepath.Join(folder, part))
	})
}

// HasEntryPoint reports whether a role can be run as it is: it has tasks/main, or dependencies in meta/main.
func HasEntryPoint(files Files, folder string) bool {
	return hasMain(files, filepath.Join(folder, "tasks")) || hasMain(files, filepath.Join(folder, "meta"))
}

func hasMain(files Files, part string) bool {
	return files.IsDir(part) &&
		slices.ContainsFunc([]string{".yml", ".yaml", ".json", ""}, func(extension string) bool {
			_, err := files.Stat(filepath.Join(part, "main"+extension))
			return err == nil
		})
}

// Holding returns the nearest role that has an absolute path in one of its parts, such as templates, or "".
func Holding(files Files, path string) string {
	for part := filepath.Dir(path); part != filepath.Dir(part); part = filepath.Dir(part) {
		if slices.Contains(parts, filepath.Base(part)) && Is(files, filepath.Dir(part)) {
			return filepath.Dir(part)
		}
	}
	return ""
}
