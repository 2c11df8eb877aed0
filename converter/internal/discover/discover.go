// Package discover searches folders for the sources that may yield Kubernetes objects. It goes by looks alone;
// which candidates really count, and which are parts of others, shows only when the caller renders them.
package discover

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/operator"
	"github.com/kubeplain/kubeplain/internal/role"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
)

// Candidate is a file or folder that may be a source.
type Candidate struct {
	// Path is absolute.
	Path string
	Kind load.Kind
	// Entry is the file of a kustomization, whose folder may also be a module or a role.
	Entry string
	// Sure says that its own text is about Kubernetes. Others may only lead to such text, as a playbook does.
	Sure bool
	// Kinds has those of the objects in a template or manifest. It is nil unless all are written out.
	Kinds []string
	// Owner is the role or module that a file is meant for, if any.
	Owner     string
	OwnerKind load.Kind
	// Reason says why a Foreign candidate is not rendered. For another kind it explains a failure to render.
	Reason string
	// Calls has the playbooks, roles and modules that it names, directly or not, whether or not a run gets to them.
	Calls []string

	// names are the words by which its text may call others.
	names []string
	// unit is the text of a Terragrunt unit.
	unit string
}

// setAside makes a candidate one that belongs to another tool.
func (c *Candidate) setAside(reason string) {
	c.Kind = load.Foreign
	c.Reason = reason
}

// Search gathers the candidates of any number of folders.
type Search struct {
	Files *rootfs.Files
	// Top is the git work tree, whose ignore files apply from there down. It may be empty.
	Top string
	// Skip reports whether an absolute folder is to be left out.
	Skip func(dir string, entries []fs.DirEntry) bool

	Candidates []Candidate
	// Operators has the folders with a watches.yaml.
	Operators      []string
	Problems       render.Diagnostics
	Kustomizations sniff.Kustomizations
	// terragruntSettings has the .hcl files that units may include, by path.
	terragruntSettings map[string]string
	// modules has every folder with Terraform files.
	modules map[string]moduleLooks
	// relevant has every path that the search has looked at.
	relevant map[string]bool
}

// Relevant reports whether the text of a file that the search has read is about Kubernetes.
func (s *Search) Relevant(path string) bool { return s.relevant[path] }

// Saw reports whether the search has looked at a file or folder, whatever it made of it.
func (s *Search) Saw(path string) bool {
	_, saw := s.relevant[path]
	return saw
}

// place is what the walk knows of the folders above a file.
type place struct {
	ignores ignores
	role    *roleLooks
	modules []moduleText
	depth   int
}

type roleLooks struct {
	dir     string
	sure    bool
	mayLead bool
	names   []string
}

// Folder searches an absolute folder.
func (s *Search) Folder(dir string) {
	if s.relevant == nil {
		s.relevant = map[string]bool{}
		s.modules = map[string]moduleLooks{}
		s.terragruntSettings = map[string]string{}
	}
	s.walk(dir, place{ignores: s.ignoresAbove(dir)})
	s.resolveUnits()
	s.link()
	for i := range s.Candidates {
		if c := &s.Candidates[i]; s.Kustomizations.IsPatch(c.Path) {
			c.setAside("a kustomize patch or setting that no kustomization which is built uses")
		}
	}
}

func (s *Search) walk(dir string, at place) {
	entries, err := s.Files.ReadDir(dir)
	if err == nil {
		err = budget.Nest(at.depth)
	}
	if err != nil {
		s.warn(dir, err)
		return
	}
	if at.depth > 0 && s.Skip(dir, entries) {
		return
	}
	if isMoleculeScenario(dir, entries) {
		const reason = "a Molecule test scenario"
		s.Candidates = append(s.Candidates, Candidate{Path: dir, Kind: load.Foreign, Sure: true, Reason: reason})
		return
	}
	at.ignores = s.ignoresIn(dir, entries, at.ignores)
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return strings.HasPrefix(entry.Name(), ".") || at.ignores.hides(filepath.Join(dir, entry.Name()), entry.IsDir())
	})
	isRole := (sniff.HasEntry(entries, "tasks") || sniff.HasEntry(entries, "meta")) && role.HasEntryPoint(s.Files, dir)
	if sniff.HasEntry(entries, chartFile) {
		defer s.settleChart(dir, len(s.Candidates))
		if !isRole {
			entries = slices.DeleteFunc(entries, isChartPart)
		}
	}
	at.depth++
	s.relevant[dir] = false
	if sniff.HasEntry(entries, operator.WatchesName) {
		s.Operators = append(s.Operators, dir)
	}
	s.module(dir, entries, &at)
	if isRole {
		// A role's own modules may do anything to a cluster.
		at.role = &roleLooks{
			dir:     dir,
			mayLead: sniff.HasEntry(entries, "library") || sniff.HasEntry(entries, "action_plugins"),
		}
	}
	for _, entry := range entries {
		// A link is not followed: its target is found where it lies, and would be counted twice.
		if path := filepath.Join(dir, entry.Name()); entry.IsDir() {
			inner := at
			inner.ignores = at.ignores.below(path)
			s.walk(path, inner)
		} else if entry.Type().IsRegular() {
			s.file(path, at)
		}
	}
	if isRole && (at.role.sure || at.role.mayLead || len(at.role.names) > 0) {
		s.Candidates = append(
			s.Candidates,
			Candidate{Path: dir, Kind: load.Role, Sure: at.role.sure, names: at.role.names},
		)
	}
}

func (s *Search) read(path string) string {
	text, err := s.Files.ReadText(path)
	if err != nil {
		s.warn(path, err)
	}
	return text
}

func (s *Search) warn(path string, err error) {
	problem := render.Diagnose(err, render.Range{File: s.Files.Name(path)}, render.CodeFile)
	problem.Severity, problem.Message = render.Warning, "left out of the search: "+problem.Message
	s.Problems = append(s.Problems, problem)
}
