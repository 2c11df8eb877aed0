package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
)

// namesIn returns the words in the parts of a playbook or task file that name roles and other playbooks. It goes by
// lines, since a file that cannot be parsed still says what it is meant to run.
func namesIn(text string) (names []string) {
	if !strings.Contains(text, "role") && !strings.Contains(text, "dependencies") &&
		!strings.Contains(text, "import_playbook") {
		return nil
	}
	block := -1
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " -")
		if strings.TrimSpace(content) == "" || content[0] == '#' {
			continue
		}
		depth := len(line) - len(content)
		if depth <= block {
			block = -1
		}
		key, value, isEntry := strings.Cut(content, ":")
		switch key = key[strings.LastIndexByte(key, '.')+1:]; {
		case isEntry && slices.Contains([]string{"roles", "dependencies", "include_role", "import_role", "import_playbook"}, key):
			block, content = depth, value
		case block < 0 || isEntry && key != "role" && key != "name" && content[0] != '{':
			continue
		}
		content, _, _ = strings.Cut(content, " #")
		names = append(
			names,
			strings.FieldsFunc(content, func(r rune) bool { return strings.ContainsRune(" \t\n,:=[]{}'\"", r) })...)
	}
	return names
}

// link fills in each candidate's Calls. One that calls a sure candidate is sure too.
func (s *Search) link() {
	byPath, rolesByName := map[string]*Candidate{}, map[string][]*Candidate{}
	for i := range s.Candidates {
		if c := &s.Candidates[i]; c.Kind == load.Role {
			rolesByName[filepath.Base(c.Path)] = append(rolesByName[filepath.Base(c.Path)], c)
		} else {
			byPath[c.Path] = c
		}
	}
	called := map[*Candidate][]*Candidate{}
	for i := range s.Candidates {
		c, dir := &s.Candidates[i], s.Candidates[i].Path
		if c.Kind == load.Playbook {
			dir = filepath.Dir(dir)
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(c.names))) {
			if other := byPath[filepath.Join(dir, name)]; other != nil && other.Kind.Language() == c.Kind.Language() {
				called[c] = append(called[c], other)
			} else if role := nearestRole(rolesByName, dir, name); role != nil && c.Kind.Language() == sniff.Ansible {
				called[c] = append(called[c], role)
			}
		}
	}
	for i := range s.Candidates {
		c := &s.Candidates[i]
		c.Calls = nil
		for seen, next := map[*Candidate]bool{c: true}, slices.Clone(called[c]); len(next) > 0; next = next[1:] {
			if other := next[0]; !seen[other] {
				seen[other], next = true, append(next, called[other]...)
				c.Calls, c.Sure = append(c.Calls, other.Path), c.Sure || other.Sure
			}
		}
	}
}

// nearestRole returns the role that a name, a path or a collection's name may mean, with the longest way in common.
func nearestRole(rolesByName map[string][]*Candidate, dir, name string) (nearest *Candidate) {
	name = filepath.Clean(name[strings.LastIndex(name, "../")+1:])
	name = strings.TrimPrefix(name, "."+string(filepath.Separator))
	if rolesByName[filepath.Base(name)] == nil {
		name = name[strings.LastIndexByte(name, '.')+1:]
	}
	longest := -1
	for _, role := range rolesByName[filepath.Base(name)] {
		common := 0
		for common < min(len(dir), len(role.Path)) && dir[common] == role.Path[common] {
			common++
		}
		if common > longest && strings.HasSuffix(role.Path, string(filepath.Separator)+name) {
			nearest, longest = role, common
		}
	}
	return nearest
}
