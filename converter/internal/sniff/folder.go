package sniff

import (
	"io/fs"
	"slices"
	"strings"
)

// IsModuleFile reports whether Terraform would load an entry of a folder.
func IsModuleFile(entry fs.DirEntry) bool {
	name := entry.Name()
	return !entry.IsDir() && ByName(name) == Terraform && !strings.HasPrefix(name, ".") && !IsKubectlDiffFile(name)
}

// TerragruntName is the file that makes a folder a Terragrunt unit.
const TerragruntName = "terragrunt.hcl"

// HasEntry reports whether a folder has a file or folder of this name.
func HasEntry(entries []fs.DirEntry, name string) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
}
