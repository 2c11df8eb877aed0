package scan

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/discover"
	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/render"
)

const (
	codeNoTarget = "no-target"
	// maxUncovered ends the search early in a large repository of which a configuration covers little.
	maxUncovered = 3
)

// Uncovered names the playbooks, roles and modules that no target of a configuration has, as those that were added
// after it was written. It says nothing unless the scans are those of all its targets.
func Uncovered(scans []*Scan) render.Diagnostics {
	isPartial := func(s *Scan) bool {
		return s == nil || s.Job.Target == "" || len(s.Job.Others) > 0 || s.Job.SearchModules
	}
	if len(scans) == 0 || slices.ContainsFunc(scans, isPartial) {
		return nil
	}
	first := scans[0]
	search := newSearch(first.Session)
	search.Folder(first.Job.Home)
	isCalled := search.Called()
	var names []string
	for _, candidate := range search.Candidates {
		name := first.nameOf(candidate.Path)
		covers := func(s *Scan) bool { return s.covers(candidate.Path, name) }
		isPart := isCalled[candidate.Path] && !candidate.IsRoot || candidate.IsUncalled
		if isPart || sniff.TrialFolder(name) != "" || slices.ContainsFunc(scans, covers) {
			continue
		}
		if first.hasSteps(candidate) {
			names = append(names, first.Job.DisplayPath(candidate.Path))
		}
		if len(names) > maxUncovered {
			names[maxUncovered] = "and more"
			break
		}
	}
	if names == nil {
		return nil
	}
	return render.Diagnostics{{
		Severity: render.Notice,
		Code:     codeNoTarget,
		Message:  "no target of " + project.ConfigName + " has these sources: " + strings.Join(names, ", "),
		Hint:     "add each to the sources of a target, or to its exclude if it is to be left out",
	}}
}

func (s *Scan) covers(path, name string) bool {
	job := s.Job
	isOperatorPart := job.OperatorResource != "" && project.Under(path, job.Sources...)
	isExcluded := !project.Filter{Exclude: job.Exclude}.Takes(name) || !job.Chosen.Takes(name)
	return slices.Contains(job.Sources, path) || s.Saw(path) || s.takenBy[path] != nil || s.readByIdle[path] ||
		isOperatorPart || isExcluded
}

// hasSteps reports whether a candidate that is a run of its own changes a cluster, or may once it has its values.
func (s *Scan) hasSteps(candidate discover.Candidate) bool {
	isAnsible := candidate.Kind == load.Playbook || candidate.Kind == load.Role
	if !candidate.Kind.HasSteps() || !candidate.Sure && (!isAnsible || !s.Session.MayChangeCluster(candidate.Path)) {
		return false
	}
	outcome := s.Session.Load(s.inputOf(candidate))
	return len(outcome.Steps)+len(outcome.Unknowns) > 0 || outcome.Diagnostics.HasErrors()
}
