package sniff

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rootfs"
)

// Folder returns Terraform for a module, Ansible for a role, and "" for any other folder.
func Folder(files *rootfs.Files, path string, entries []fs.DirEntry) Kind {
	switch {
	case slices.ContainsFunc(entries, IsModuleFile):
		return Terraform
	case IsRole(files, path, entries):
		return Ansible
	}
	return ""
}

// IsModuleFile reports whether Terraform would load an entry of a folder.
func IsModuleFile(entry fs.DirEntry) bool {
	name := entry.Name()
	return !entry.IsDir() && ByName(name) == Terraform && !strings.HasPrefix(name, ".") && !IsKubectlDiffFile(name)
}

// IsRole reports whether a folder has a main task file.
func IsRole(files *rootfs.Files, path string, entries []fs.DirEntry) bool {
	if !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == "tasks" }) {
		return false
	}
	return slices.ContainsFunc([]string{"main.yml", "main.yaml", "main.json", "main"}, func(name string) bool {
		return files.IsFile(filepath.Join(path, "tasks", name))
	})
}

// IsKustomization reports whether kustomize reads a file of this name as a folder's instructions.
func IsKustomization(name string) bool {
	return name == "kustomization.yaml" || name == "kustomization.yml" || name == "Kustomization"
}
