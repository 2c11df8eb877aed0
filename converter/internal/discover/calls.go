package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/clustertool"
	"github.com/kubeplain/kubeplain/internal/wordlist"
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
		key = clustertool.WithoutCollection(key)
		switch {
		case isEntry && wordlist.Has("roles dependencies include_role import_role import_playbook", key):
			block = depth
			content = value
		case block < 0 || isEntry && key != "role" && key != "name" && content[0] != '{':
			continue
		}
		content, _, _ = strings.Cut(content, " #")
		names = append(names, strings.FieldsFunc(content, separatesNames)...)
	}
	return names
}

func separatesNames(r rune) bool { return strings.ContainsRune(" \t\n,:=[]{}'\"", r) }

// link fills in each candidate's Calls. One that calls a sure candidate is sure too.
func (s *Search) link() {
	called := s.directCalls()
	for i := range s.Candidates {
		c := &s.Candidates[i]
		c.Calls = nil
		seen := map[*Candidate]bool{c: true}
		for queue := slices.Clone(called[c]); len(queue) > 0; queue = queue[1:] {
			other := queue[0]
			if seen[other] {
				continue
			}
			seen[other] = true
			queue = append(queue, called[other]...)
			c.Calls = append(c.Calls, other.Path)
			c.Sure = c.Sure || other.Sure
		}
	}
}

// Called returns the paths that any candidate calls.
func (s *Search) Called() map[string]bool {
	called := map[string]bool{}
	for _, c := range s.Candidates {
		for _, path := range c.Calls {
			called[path] = true
		}
	}
	return called
}

func (s *Search) directCalls() map[*Candidate][]*Candidate {
	byPath := map[string]*Candidate{}
	rolesByName := map[string][]*Candidate{}
	for i := range s.Candidates {
		if c := &s.Candidates[i]; c.Kind == load.Role {
			rolesByName[filepath.Base(c.Path)] = append(rolesByName[filepath.Base(c.Path)], c)
		} else {
			byPath[c.Path] = c
		}
	}
	called := map[*Candidate][]*Candidate{}
	for i := range s.Candidates {
		c := &s.Candidates[i]
		dir := c.Path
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
	return called
}

// nearestRole returns the role that a name, a path or a collection's name may mean, with the longest way in common.
func nearestRole(rolesByName map[string][]*Candidate, dir, name string) (nearest *Candidate) {
	name = filepath.Clean(name[strings.LastIndex(name, "../")+1:])
	name = strings.TrimPrefix(name, "."+string(filepath.Separator))
	if rolesByName[filepath.Base(name)] == nil {
		name = clustertool.WithoutCollection(name)
	}
	longest := -1
	for _, role := range rolesByName[filepath.Base(name)] {
		common := 0
		for common < min(len(dir), len(role.Path)) && dir[common] == role.Path[common] {
			common++
		}
		if common > longest && strings.HasSuffix(role.Path, string(filepath.Separator)+name) {
			nearest = role
			longest = common
		}
	}
	return nearest
}
