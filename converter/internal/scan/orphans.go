package scan

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/discover"
	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
)

// A role or a child module that its caller leaves behind would yield objects with its defaults, in place of those
// that the caller has handed over. So the index records what each source calls.

// calleeOf returns the role or module that a candidate is or lies in, or "".
func calleeOf(c discover.Candidate) string {
	switch {
	case c.Kind == load.Role || c.Kind == load.Module && !c.IsRoot:
		return c.Path
	case c.OwnerKind == load.Role || c.OwnerKind == load.Module:
		return c.Owner
	}
	return ""
}

// IsDeleted reports whether a source of the index no longer exists.
func (s *Scan) IsDeleted(name string) bool {
	return s.Session.IsDeleted(project.Absolute(s.Job.Home, name))
}

// recallCallers finds the former caller of each role and module. One that the run leaves out does not count, since that
// is how its parts are converted on their own.
func (s *Scan) recallCallers() {
	s.formerCallers = map[string]string{}
	s.guessCallers()
	for _, name := range slices.Sorted(maps.Keys(s.Index.Callees)) {
		isSearched := s.search.Saw(project.Absolute(s.Job.Home, name)) && s.Job.Takes(name) && s.Job.Chosen.Takes(name)
		if !isSearched && !s.IsDeleted(name) {
			continue
		}
		for _, callee := range s.Index.Callees[name] {
			s.formerCallers[project.Absolute(s.Job.Home, callee)] = name
		}
	}
}

// settleAsOrphan reports whether a candidate was a part of a source, and is a part of none now. It accounts for it if
// so. All that may call it must have been counted.
func (s *Scan) settleAsOrphan(source *Source) bool {
	callee := calleeOf(source.Candidate)
	caller := s.formerCallers[callee]
	if caller == "" || source.earlier || source.Named || s.ownerOf(source) != nil || s.calledByIdle[callee] {
		return false
	}
	switch {
	case s.IsDeleted(caller):
		source.Reason = "it was a part of " + caller + ", which is deleted; " + howToConvertAlone
	case source.MayBeRoot:
		return false // it has been made a root module
	default:
		source.Reason = caller + " no longer calls it; " + howToConvertAlone
	}
	source.Status = Unused
	source.Outcome = nil
	if source.Sure {
		s.Sources = append(s.Sources, source)
	}
	return true
}

// Callees returns, by source, the names of the roles and modules that are its parts. One that has lost its caller stays
// with that one for as long as it exists and is no source itself.
func (s *Scan) Callees() map[string][]string {
	isCallee := map[string]bool{}
	for _, candidate := range s.search.Candidates {
		isCallee[calleeOf(candidate)] = true
	}
	callees := map[string][]string{}
	hasPlace := map[string]bool{}
	isAnswered := map[string]bool{}
	for _, source := range s.Rendered() {
		hasPlace[source.Path] = true
		isAnswered[source.Name] = true
		for path := range source.reach() {
			if isCallee[path] && !source.idle {
				hasPlace[path] = true
				callees[source.Name] = append(callees[source.Name], s.nameOf(path))
			}
		}
	}
	for caller, names := range s.earlierCallees() {
		isOpen := !isAnswered[caller] && !s.IsDeleted(caller)
		for _, name := range names {
			if (isOpen || !hasPlace[project.Absolute(s.Job.Home, name)]) && !s.isGone(name) {
				callees[caller] = append(callees[caller], name)
			}
		}
	}
	for caller, names := range callees {
		slices.Sort(names)
		callees[caller] = slices.Compact(names)
	}
	return callees
}

// earlierCallees returns those of the index, with those that are guessed.
func (s *Scan) earlierCallees() map[string][]string {
	earlier := map[string][]string{}
	for caller, names := range s.Index.Callees {
		earlier[caller] = slices.Clone(names)
	}
	for path, caller := range s.formerCallers {
		earlier[caller] = append(earlier[caller], s.nameOf(path))
	}
	return earlier
}

func (s *Scan) isGone(name string) bool {
	return !s.Session.Files.IsDir(filepath.Join(s.Job.Home, name))
}
