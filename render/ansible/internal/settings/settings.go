// Package settings reads what a walk needs of ansible.cfg and of the ANSIBLE_* variables.
package settings

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
)

// Settings has absolute paths.
type Settings struct {
	// File is the ansible.cfg that was read, if there is one.
	File                                string
	Inventories, RolesPath, Collections []string
	VaultPasswordFile                   string
	// Merge is hash_behaviour = merge.
	Merge bool
	// PrivateRoleVars is private_role_vars, and IgnoreMissingHandler the opposite of error_on_missing_handler.
	PrivateRoleVars, IgnoreMissingHandler bool
}

// Read returns the settings of the working folder. A variable wins over the file.
func Read(files *render.Files, env map[string]string) (Settings, error) {
	var s Settings
	path := files.Abs(cmp.Or(env["ANSIBLE_CONFIG"], "ansible.cfg"))
	if !files.IsFile(path) {
		path = files.Abs("ansible.cfg")
	}
	var text string
	if files.IsFile(path) {
		var err error
		if text, err = files.ReadText(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return s, err
		}
		s.File = path
	}
	entries := defaults(text)
	paths := func(key, separator string) (list []string) {
		value, folder := env["ANSIBLE_"+strings.ToUpper(key)], files.Dir()
		if value == "" {
			value, folder = entries[key], filepath.Dir(path)
		}
		for item := range strings.SplitSeq(value, separator) {
			if item = expand(strings.Trim(item, " \t\n\"'"), env); filepath.IsAbs(item) {
				list = append(list, filepath.Clean(item))
			} else if item != "" {
				list = append(list, filepath.Join(folder, item))
			}
		}
		return list
	}
	word := func(key string) string {
		return strings.ToLower(cmp.Or(env["ANSIBLE_"+strings.ToUpper(key)], entries[key]))
	}
	isTrue := func(text string) bool { return slices.Contains(strings.Fields("y yes on 1 true t"), text) }

	s.Inventories, s.RolesPath = paths("inventory", ","), paths("roles_path", ":")
	s.Collections = append(paths("collections_path", ":"), paths("collections_paths", ":")...)
	s.VaultPasswordFile = cmp.Or(paths("vault_password_file", "\n")...)
	s.PrivateRoleVars, s.IgnoreMissingHandler = isTrue(word("private_role_vars")), !isTrue(cmp.Or(word("error_on_missing_handler"), "yes"))
	behaviour := cmp.Or(word("hash_behaviour"), "replace")
	if s.Merge = behaviour == "merge"; !s.Merge && behaviour != "replace" {
		return s, render.Errorf(render.Range{File: files.Name(path)}, render.CodeSyntax, "hash_behaviour must be replace or merge, not %s", behaviour)
	}
	return s, nil
}

// expand puts in the home folder and the variables that are set.
func expand(path string, env map[string]string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = "${HOME}/" + rest
	}
	return os.Expand(path, func(name string) string { return cmp.Or(env[name], "$"+name) })
}

// defaults returns the section [defaults], as Python's configparser reads it.
func defaults(text string) map[string]string {
	entries := map[string]string{}
	var section, key string
	var indent int
	for line := range strings.Lines(text) {
		content, _, _ := strings.Cut(strings.ReplaceAll(line, "\t", " "), " ;")
		depth := len(content) - len(strings.TrimLeft(content, " "))
		content = strings.TrimSpace(content)
		switch end := strings.IndexAny(content, "=:"); {
		case content == "" || content[0] == '#' || content[0] == ';':
		case key != "" && depth > indent && len(entries[key]) < maxValue:
			entries[key] += "\n" + content
		case content[0] == '[':
			section, _, _ = strings.Cut(content[1:], "]")
			key = ""
		case section == "defaults" && end > 0:
			key, indent = strings.ToLower(strings.TrimSpace(content[:end])), depth
			entries[key] = strings.TrimSpace(content[end+1:])
		}
	}
	return entries
}

// maxValue keeps a value of many lines from being copied over and over.
const maxValue = 1 << 14
