package discover

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
)

// This file decides about hidden folders. One that git tracks, such as .infra, is a part of the repository like any
// other. The rest are caches, and copies that editors keep.

// hides reports whether the search passes over an entry of the folder.
func (f *folder) hides(entry fs.DirEntry, isKnown func(dir string) bool) bool {
	path := f.pathOf(entry)
	if strings.HasPrefix(entry.Name(), ".") {
		if !entry.IsDir() || sniff.IsDataFolder(entry.Name()) {
			return true
		}
		if (isKnown == nil || !isKnown(path)) && !f.ignores.Tracks(path) {
			return true
		}
	}
	return f.ignores.Hides(path, entry.IsDir())
}

// gatherOfTool takes what surely is about Kubernetes in and below a tool's folder, so that a report can name it.
func (s *Search) gatherOfTool(f *folder, name string) {
	reason := "it lies in " + name + ", another tool's folder; to convert it, name it in a target's sources"
	found := f.candidates
	if f.isRole && f.hasClusterTask() {
		found = append(found, Candidate{Path: f.dir, Sure: true})
	}
	for _, c := range found {
		if c.Sure && c.Owner == "" && c.Kind != load.Foreign {
			named := Candidate{Path: c.Path, Sure: true, IsOfTool: true}
			named.setAside(reason)
			s.OfTools = append(s.OfTools, named)
		}
	}
	for _, inner := range f.subfolders {
		s.gatherOfTool(inner, name)
	}
}

// hasClusterTask reports whether the files in and below a folder of a role have a task for a cluster.
func (f *folder) hasClusterTask() bool {
	return f.ofRole.sure || slices.ContainsFunc(f.subfolders, (*folder).hasClusterTask)
}
