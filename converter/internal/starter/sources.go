package starter

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/phrase"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/scan"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/render"
)

// source is one that a first configuration names.
type source struct {
	// path is relative to the configuration, with slashes.
	path string
	kind load.Kind
	// remark says what it is and what it needs.
	remark string
	calls  []string
}

// repository is a searched folder. Its methods take and return paths from that folder, with slashes.
type repository struct {
	scan *scan.Scan
	// inventories are those that playbooks and roles are to run with, by the name of their environment.
	inventories map[string]string
}

func newRepository(s *scan.Scan) *repository {
	r := &repository{scan: s}
	if len(s.Job.Inventories) == 0 {
		r.inventories = r.findInventories()
	}
	return r
}

// entries returns what a folder holds, apart from hidden names.
func (r *repository) entries(dir string) []fs.DirEntry {
	entries, _ := r.scan.Session.Files.ReadDir(r.absolute(dir)) // a folder that cannot be read shows no environment
	return slices.DeleteFunc(
		slices.Clone(entries),
		func(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), ".") },
	)
}

func (r *repository) absolute(name string) string {
	return filepath.Join(r.scan.Job.Home, filepath.FromSlash(name))
}

// sources returns what the search finds, with the messages of the search that counts. Where there are inventories, it
// searches again with each, since only then does a playbook show which roles are its parts.
func (r *repository) sources(ctx context.Context, first render.Diagnostics) ([]source, render.Diagnostics) {
	scans := []*scan.Scan{r.scan}
	var jobs []*project.Job
	for _, name := range slices.Sorted(maps.Keys(r.inventories)) {
		job := *r.scan.Job
		job.Inventories = []string{r.absolute(r.inventories[name])}
		jobs = append(jobs, &job)
	}
	others, messages := scan.All(ctx, jobs)
	defer scan.CloseAll(others)
	if slices.Contains(others, nil) {
		r.inventories = nil // what only looks like an inventory
	} else if len(others) > 0 {
		scans = others
		first = project.Merge(messages...)
	}
	byPath := map[string]source{}
	for _, s := range slices.Backward(scans) {
		for _, found := range s.Having(scan.Converted, scan.Partial, scan.NeedsValues, scan.Failed) {
			if !slices.ContainsFunc(scans, func(other *scan.Scan) bool { return other.IsPart(found.Path) }) {
				byPath[found.Name] = source{
					path:   found.Name,
					kind:   found.Kind,
					remark: remarkOn(s, found),
					calls:  found.Calls,
				}
			}
		}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b source) int { return cmp.Compare(a.path, b.path) }), first
}

func remarkOn(s *scan.Scan, found *scan.Source) string {
	remark := describe(found.Kind)
	end := found.Outcome.End
	switch found.Status {
	case scan.Converted:
		return remark + " with " + phrase.Count(len(end.Objects), "object") + "."
	case scan.Partial:
		return remark + " with " + phrase.Count(
			len(end.Objects),
			"object",
		) + ". Not rendered: " + load.CountByType(
			end.NotRendered,
		) + "."
	case scan.NeedsValues:
		return remark + " that needs " + phrase.Some(s.Names(found.Outcome.Unknowns)) + `; see "kubeplain vars".`
	}
	return remark + ` that fails; see "kubeplain check".`
}

func describe(kind load.Kind) string {
	switch kind {
	case load.Terragrunt:
		return "A Terragrunt unit"
	case load.Operator:
		return "An operator"
	}
	return "A " + string(kind)
}

func (s source) takesInventory() bool { return s.kind.Language() == sniff.Ansible }

// isTrialName reports whether a name is that of tests or examples, which no cluster is meant to get.
func isTrialName(name string) bool {
	return slices.Contains(
		[]string{"example", "examples", "fixtures", "molecule", "sample", "samples", "testdata", "tests"},
		name,
	)
}

// trialFolder returns the folder of tests or examples that holds a path, or "".
func trialFolder(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		amongEnvironments := i > 0 && slices.Contains(environmentFolders, parts[i-1])
		if isTrialName(part) || part == "test" && !amongEnvironments {
			return path.Join(parts[:i+1]...)
		}
	}
	return ""
}
