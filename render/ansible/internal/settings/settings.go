// Package settings reads what a walk needs of ansible.cfg and of the ANSIBLE_* variables.
package settings

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
)

// FileName is that of the settings in a folder.
const FileName = "ansible.cfg"

// Settings has absolute paths.
type Settings struct {
	// File is the ansible.cfg that was read, if there is one.
	File        string
	Inventories []string
	RolesPath   []string
	Collections []string
	// ModulePaths are library and action_plugins.
	ModulePaths       []string
	VaultPasswordFile string
	// Native is jinja2_native.
	Native bool
	// Merge is hash_behaviour = merge.
	Merge bool
	// PrivateRoleVars is private_role_vars, and IgnoreMissingHandler the opposite of error_on_missing_handler.
	PrivateRoleVars, IgnoreMissingHandler bool
	// Tags and SkipTags are run and skip of [tags]. Those of the command line add to them.
	Tags, SkipTags []string
	// Managed is ansible_managed.
	Managed string
	// Unread has a warning for each other setting that would change the answers, and for a file that cannot be read.
	Unread render.Diagnostics
}

// Read returns the settings of a run in a folder, for the earlier dialect or the later. A variable wins over the file.
func Read(files *rootfs.Files, folder string, env map[string]string, early bool) (Settings, error) {
	var s Settings
	path := files.Abs(filepath.Join(folder, FileName))
	candidates := []string{path}
	if named := expand(env["ANSIBLE_CONFIG"], env); named != "" && files.IsDir(named) {
		candidates = []string{filepath.Join(named, FileName), path}
	} else if named != "" {
		candidates = []string{named, path}
	}
	for _, candidate := range candidates {
		if info, err := files.Stat(candidate); err == nil && info.Mode().IsRegular() {
			path = files.Abs(candidate)
			s.File = files.Abs(candidate)
			break
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) && (candidate != path || files.IsDir(".")) {
			s.Unread = append(s.Unread, templar.Absent(err, render.Range{}))
		}
	}
	var text string
	if s.File != "" {
		var err error
		if text, err = files.ReadText(path); err != nil {
			return s, err
		}
	}
	c := config{parse(text), env}
	paths := func(key, separator string) (list []string) {
		value := c.variable(strings.ToUpper(key))
		folder := files.Dir()
		if value == "" {
			value = c.entries["defaults."+key].value
			folder = filepath.Dir(path)
		}
		for item := range strings.SplitSeq(value, separator) {
			item = expand(strings.Trim(item, " \t\n\"'"), env)
			if filepath.IsAbs(item) {
				list = append(list, filepath.Clean(item))
			} else if item != "" {
				list = append(list, filepath.Join(folder, item))
			}
		}
		return list
	}
	word := func(key string) string { return strings.ToLower(c.value("defaults."+key, strings.ToUpper(key))) }

	s.Inventories = paths("inventory", ",")
	s.RolesPath = paths("roles_path", ":")
	s.Collections = append(paths("collections_path", ":"), paths("collections_paths", ":")...)
	s.ModulePaths = append(paths("library", ":"), paths("action_plugins", ":")...)
	s.VaultPasswordFile = cmp.Or(paths("vault_password_file", "\n")...)
	s.Native = isTrue(word("jinja2_native"))
	s.PrivateRoleVars = isTrue(word("private_role_vars"))
	s.IgnoreMissingHandler = !isTrue(cmp.Or(word("error_on_missing_handler"), "yes"))
	s.Tags = commaList(c.value("tags.run", "RUN_TAGS"))
	s.SkipTags = commaList(c.value("tags.skip", "SKIP_TAGS"))
	s.Managed = unquote(c.value("defaults.ansible_managed", ""))
	s.Unread = append(s.Unread, c.unread(files.Name(path), early)...)
	behaviour := cmp.Or(word("hash_behaviour"), "replace")
	s.Merge = behaviour == "merge"
	if !s.Merge && behaviour != "replace" {
		const message = "hash_behaviour must be replace or merge, not %s"
		return s, render.Errorf(render.Range{File: files.Name(path)}, render.CodeSyntax, message, behaviour)
	}
	return s, nil
}

// config has the file's entries by section.key, and the environment.
type config struct {
	entries map[string]entry
	env     map[string]string
}

type entry struct {
	value string
	line  int
}

// variable returns the variable that has this name after ANSIBLE_.
func (c config) variable(name string) string { return c.env["ANSIBLE_"+name] }

func (c config) value(key, variable string) string {
	return cmp.Or(c.variable(variable), c.entries[key].value)
}

func isTrue(text string) bool {
	truth, _ := templar.Boolean(text)
	return truth
}

func unquote(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return text[1:last]
	}
	return text
}

func commaList(text string) (list []string) {
	for item := range strings.SplitSeq(text, ",") {
		item = unquote(strings.TrimSpace(item))
		if item != "" {
			list = append(list, item)
		}
	}
	return list
}

// expand puts in the home folder and the variables that are set.
func expand(path string, env map[string]string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = "${HOME}/" + rest
	}
	return os.Expand(path, func(name string) string { return cmp.Or(env[name], "$"+name) })
}

// parse returns the entries of a file, as Python's configparser reads them.
func parse(text string) map[string]entry {
	entries := map[string]entry{}
	var section, key string
	var indent, number int
	for line := range strings.Lines(text) {
		number++
		content, _, _ := strings.Cut(strings.ReplaceAll(line, "\t", " "), " ;")
		depth := len(content) - len(strings.TrimLeft(content, " "))
		content = strings.TrimSpace(content)
		switch end := strings.IndexAny(content, "=:"); {
		case content == "" || content[0] == '#' || content[0] == ';':
		case key != "" && depth > indent && len(entries[key].value) < maxValue:
			entries[key] = entry{entries[key].value + "\n" + content, entries[key].line}
		case content[0] == '[':
			section, _, _ = strings.Cut(content[1:], "]")
			key = ""
		case end > 0:
			key = section + "." + strings.ToLower(strings.TrimSpace(content[:end]))
			indent = depth
			entries[key] = entry{strings.TrimSpace(content[end+1:]), number}
		}
	}
	return entries
}

// maxValue keeps a value of many lines from being copied over and over.
const maxValue = 1 << 14
