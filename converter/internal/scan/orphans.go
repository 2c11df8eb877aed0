package scan

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/rootfs"
)

// A role or a child module that a deleted source leaves behind would yield objects with its defaults, beside those
// that the source has handed over. So the index records what each source calls.

// callee returns the role or module that a candidate is or lies in, or "".
func (source *Source) callee() string {
	switch {
	case source.Kind == load.Role || source.Kind == load.Module && !source.IsRoot:
		return source.Path
	case source.OwnerKind == load.Role || source.OwnerKind == load.Module:
		return source.Owner
	}
	return ""
}

// noteCallees gives each source the names of the roles and modules that it is the first to call.
func (s *Scan) noteCallees(candidates []*Source) {
	for _, candidate := range candidates {
		path := candidate.callee()
		caller := cmp.Or(s.firstTaker(path), s.calledBy[path])
		if caller == nil || caller.Path == path {
			continue
		}
		if name, inside := rootfs.Within(s.Job.Home, path); inside {
			caller.Callees = append(caller.Callees, filepath.ToSlash(name))
		}
	}
	for _, source := range s.Sources {
		slices.Sort(source.Callees)
		source.Callees = slices.Compact(source.Callees)
	}
}

// formerCallers returns, by the path of a role or module, the source of the index that called it and is deleted.
func (s *Scan) formerCallers() map[string]string {
	callers := map[string]string{}
	for _, name := range s.Index.Sources() {
		callees := s.Index.Callees[name]
		if callees == nil || !s.Session.IsDeleted(project.Absolute(s.Job.Home, name)) {
			continue
		}
		for _, callee := range callees {
			callers[project.Absolute(s.Job.Home, callee)] = name
		}
	}
	return callers
}

// formerCallerOf names the deleted source that has left a candidate behind, or returns "".
func (s *Scan) formerCallerOf(source *Source) string {
	if source.earlier {
		return ""
	}
	return s.deletedCallers[source.callee()]
}
