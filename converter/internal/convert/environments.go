package convert

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/overlay"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/scan"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/render"
)

// environment is the folder of one of a target's jobs, as an earlier run left it.
type environment struct {
	dir   string
	index *tree.Index
}

// environmentsOf returns those of a scan's target, also the ones that the caller did not choose.
func environmentsOf(s *scan.Scan, scans []*scan.Scan) (environments []environment) {
	for _, other := range scans {
		if other != nil && other.Job.Target == s.Job.Target {
			dir := cmp.Or(other.Index.AdoptedFrom, other.Job.Out)
			environments = append(environments, environment{dir, other.Index})
		}
	}
	for _, job := range s.Job.Others {
		switch {
		case job.Target != s.Job.Target || job.Out == "":
		case s.Index.Whole != nil:
			dir := filepath.Join(s.Job.TargetOut, overlay.Folder(job.Environment))
			environments = append(environments, environment{dir, s.Index.Whole.Environment(job.Environment)})
		default:
			if index, err := tree.ReadIndex(job.Out); err == nil { // a run that chooses it reports the error
				environments = append(environments, environment{job.Out, index})
			}
		}
	}
	return environments
}

// WarnOfStrayEnvironments names the converted folders of a target that belong to none of its environments. They stay,
// since something may still apply them.
func WarnOfStrayEnvironments(jobs []*project.Job, scans []*scan.Scan) (diagnostics render.Diagnostics) {
	all := slices.Concat(jobs, jobs[0].Others)
	seen := map[string]bool{}
	for _, s := range scans {
		if s == nil || s.Job.TargetOut == "" || seen[s.Job.TargetOut] {
			continue
		}
		seen[s.Job.TargetOut] = true
		for _, dir := range convertedFolders(s) {
			name := strings.TrimSuffix(filepath.Base(dir), gitOpsSuffix)
			owns := func(job *project.Job) bool {
				isSibling := job.Target == s.Job.Target || job.TargetOut == s.Job.TargetOut
				return isSibling && job.Environment == name || job.Out == dir || job.Out+gitOpsSuffix == dir
			}
			if slices.ContainsFunc(all, owns) {
				continue
			}
			diagnostics = append(diagnostics, render.Diagnostic{
				Severity: render.Warning,
				Code:     codeKept,
				Range:    render.Range{File: s.Job.DisplayPath(dir)},
				Message:  "the target " + s.Job.Target + " has no such environment, so this is not updated or checked",
				Hint:     "delete it once nothing applies it, or move it elsewhere if it is to stay",
			})
		}
	}
	return diagnostics
}

// convertedFolders returns those that lie in a target's folder, with its overlays.
func convertedFolders(s *scan.Scan) []string {
	var dirs []string
	entries, _ := os.ReadDir(s.Job.TargetOut) // it may not be there yet
	for _, entry := range entries {
		dir := filepath.Join(s.Job.TargetOut, entry.Name())
		if _, err := os.Lstat(filepath.Join(dir, tree.IndexName)); err == nil {
			dirs = append(dirs, dir)
		}
	}
	if s.Index.Whole == nil {
		return dirs
	}
	for _, name := range slices.Sorted(maps.Keys(s.Index.Whole.Environments)) {
		dir := filepath.Join(s.Job.TargetOut, overlay.Folder(name))
		if _, err := os.Lstat(dir); err == nil {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
