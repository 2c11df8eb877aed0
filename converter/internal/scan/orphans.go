package scan

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/clustertool"
)

// formerCallers returns, by the name of a role or module call, the source of the index that had it and is deleted.
func (s *Scan) formerCallers() map[string]string {
	callers := map[string]string{}
	isDeleted := map[string]bool{}
	for _, name := range s.Index.Sources() {
		isDeleted[name] = s.Session.IsDeleted(project.Absolute(s.Job.Home, name))
	}
	for _, file := range s.Index.Files {
		if !isDeleted[file.Source] {
			continue
		}
		for _, step := range file.Steps {
			if role, _, isOfRole := strings.Cut(step, " : "); isOfRole {
				callers[filepath.Base(clustertool.WithoutCollection(role))] = file.Source
			} else if strings.HasPrefix(step, "module.") {
				callers[anyModule] = file.Source
			}
		}
	}
	return callers
}

// anyModule stands for all module calls, whose names say nothing of their folders.
const anyModule = "module.*"

// formerCallerOf names the deleted source that has left a role or a child module behind, or returns "". Alone, that
// would yield objects with its defaults beside those that the source has handed over.
func (s *Scan) formerCallerOf(source *Source) string {
	switch {
	case source.earlier:
	case source.Kind == load.Role || source.OwnerKind == load.Role:
		return s.deletedCallers[filepath.Base(cmp.Or(source.Owner, source.Path))]
	case source.Kind == load.Module && !source.IsRoot && slices.Contains(strings.Split(source.Name, "/"), "modules"):
		return s.deletedCallers[anyModule]
	}
	return ""
}
