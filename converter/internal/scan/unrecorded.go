package scan

import (
	"path"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/discover"
	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/revision"
	"github.com/kubeplain/kubeplain/internal/lazy"
)

// An index of version 1 says neither what kind a source is nor what it calls. This file makes up for that when such a
// source is deleted before a run has rendered it again.

// These match the lines of a patch.
var (
	playLine   = lazy.Regexp(`(?m)^.[ -]*(hosts|[\w.]*import_playbook):`)
	objectLine = lazy.Regexp(`(?m)^.apiVersion:`)
)

// HadSteps reports whether a deleted source of which the index knows no steps was a playbook, role or module.
func (s *Scan) HadSteps(name string) bool { return s.hadSteps[name] }

// guessCallers takes each role and child module that has lost its caller for a part of such a source.
func (s *Scan) guessCallers() {
	s.hadSteps = map[string]bool{}
	var names []string
	for _, file := range s.Index.Files {
		if file.StepsUnknown && !file.IsHandedOver() {
			names = append(names, file.Source)
		}
	}
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !s.IsDeleted(name) })
	if len(names) == 0 {
		return
	}
	uncalled := s.uncalledNewcomers()
	leavesRole := slices.ContainsFunc(uncalled, func(c discover.Candidate) bool { return c.Kind == load.Role })
	for _, name := range names {
		isFile := slices.Contains([]string{".yml", ".yaml", ".json", ".j2", ".jinja", ".jinja2"}, path.Ext(name))
		s.hadSteps[name] = !isFile || s.wasPlaybook(name, leavesRole)
		for _, candidate := range uncalled {
			if s.hadSteps[name] && !s.Job.Force && (!isFile || candidate.Kind == load.Role) {
				s.formerCallers[candidate.Path] = name
			}
		}
	}
}

// uncalledNewcomers returns the roles and child modules that the index does not know, and that only their like call.
func (s *Scan) uncalledNewcomers() []discover.Candidate {
	earlier := s.Index.Sources()
	isCalled := map[string]bool{}
	var newcomers []discover.Candidate
	for _, c := range s.search.Candidates {
		_, isEarlier := slices.BinarySearch(earlier, s.nameOf(c.Path))
		if calleeOf(c) == c.Path && !c.MayBeRoot && !isEarlier {
			newcomers = append(newcomers, c)
			continue
		}
		for _, path := range c.Calls {
			isCalled[path] = true
		}
	}
	return slices.DeleteFunc(newcomers, func(c discover.Candidate) bool { return isCalled[c.Path] })
}

// wasPlaybook asks git what a deleted file had. If git does not know, it goes by the usual extension.
func (s *Scan) wasPlaybook(name string, leavesRole bool) bool {
	extension := path.Ext(name)
	if extension != ".yml" && extension != ".yaml" {
		return false
	}
	patches := ""
	if project.WorkTree(s.Job.Home) != "" {
		patches = revision.ChangesOf(s.Session.Context(), s.Job.Home, ":", name)
	}
	if patches == "" {
		return extension == ".yml" || leavesRole
	}
	return playLine().MatchString(patches) && !objectLine().MatchString(patches)
}
