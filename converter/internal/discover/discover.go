// Package discover searches folders for the sources that may yield Kubernetes objects. It goes by looks alone;
// which candidates really count, and which are parts of others, shows only when the caller renders them.
package discover

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
)

// Kind is a kind of source.
type Kind string

// The kinds. A Foreign file or folder is about Kubernetes, but belongs to a tool that is not rendered.
const (
	Playbook Kind = "playbook"
	Module   Kind = "module"
	Role     Kind = "role"
	Template Kind = "template"
	Manifest Kind = "manifest"
	Foreign  Kind = "foreign"
)

// Candidate is a file or folder that may be a source.
type Candidate struct {
	// Path is absolute.
	Path string
	Kind Kind
	// Sure says that its own text is about Kubernetes. Others may only lead to such text, as a playbook does.
	Sure bool
	// Kinds has those of the objects in a template or manifest. It is nil unless all are written out.
	Kinds []string
	// Owner is the role or module that a file is meant for, if any.
	Owner     string
	OwnerKind Kind
	// Reason says why a Foreign candidate is not rendered. For another kind it explains a failure to render.
	Reason string
	// Calls has the playbooks, roles and modules that it names, directly or not, whether or not a run gets to them.
	Calls []string

	names []string
}

// Search gathers the candidates of any number of folders.
type Search struct {
	Files *rootfs.Files
	// Top is the git work tree, whose ignore files apply from there down. It may be empty.
	Top string
	// Skip reports whether an absolute folder is to be left out.
	Skip func(dir string, entries []fs.DirEntry) bool

	Candidates     []Candidate
	Problems       render.Diagnostics
	Kustomizations Kustomizations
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
	ignores []ignoreRule
	role    *roleLooks
	modules []moduleText
	depth   int
}

type roleLooks struct {
	dir           string
	sure, mayLead bool
	names         []string
}

// Folder searches an absolute folder.
func (s *Search) Folder(dir string) {
	if s.relevant == nil {
		s.relevant = map[string]bool{}
	}
	s.walk(dir, place{ignores: s.ignoresAbove(dir)})
	s.link()
	for i := range s.Candidates {
		if c := &s.Candidates[i]; s.Kustomizations.patches[c.Path] {
			c.Kind, c.Reason = Foreign, "a kustomize patch or setting, not a whole object"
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
	if reason := foreignFolder(dir, entries); reason != "" {
		s.Candidates = append(s.Candidates, Candidate{Path: dir, Kind: Foreign, Sure: true, Reason: reason})
		return
	}
	if slices.ContainsFunc(entries, named(".gitignore")) {
		at.ignores = s.withIgnoreFile(at.ignores, dir, ".gitignore")
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return strings.HasPrefix(entry.Name(), ".") || ignored(at.ignores, filepath.Join(dir, entry.Name()), entry.IsDir())
	})
	at.depth++
	s.relevant[dir] = false
	s.module(dir, entries, &at)
	isRole := sniff.IsRole(s.Files, dir, entries)
	if isRole {
		at.role = &roleLooks{dir: dir}
	}
	for _, entry := range entries {
		// A link is not followed: its target is found where it lies, and would be counted twice.
		if path := filepath.Join(dir, entry.Name()); entry.IsDir() {
			s.walk(path, at)
		} else if entry.Type().IsRegular() {
			s.file(path, at)
		}
	}
	if isRole && (at.role.sure || at.role.mayLead || len(at.role.names) > 0) {
		s.Candidates = append(s.Candidates, Candidate{Path: dir, Kind: Role, Sure: at.role.sure, names: at.role.names})
	}
}

func (s *Search) module(dir string, entries []fs.DirEntry, at *place) {
	var all strings.Builder
	candidate := Candidate{Path: dir, Kind: Module}
	for _, entry := range entries {
		if !sniff.IsModuleFile(entry) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		text := s.read(path)
		all.WriteString(text)
		if hasClusterResource(text) {
			s.relevant[path], candidate.Sure = true, true
		}
		candidate.names = append(candidate.names, moduleSources(text)...)
	}
	if candidate.Sure || candidate.names != nil {
		s.Candidates = append(s.Candidates, candidate)
	}
	if all.Len() > 0 {
		at.modules = append(slices.Clip(at.modules), moduleText{dir, all.String()})
	}
}

func (s *Search) file(path string, at place) {
	name := filepath.Base(path)
	kind := sniff.ByName(name)
	switch {
	case sniff.IsKustomization(name):
		if s.Kustomizations.Add(path, s.read(path)) {
			s.Candidates = append(s.Candidates, Candidate{Path: path, Kind: Foreign, Sure: true, Reason: NotKustomized})
		}
		return
	case filepath.Ext(name) == "":
		s.bareFile(path, at)
		return
	case name == sniff.ConfigName || kind != sniff.Jinja && kind != sniff.Manifests:
		return
	}
	text, candidate := s.read(path), Candidate{Path: path, Kind: Manifest}
	s.relevant[path] = false
	if at.role != nil {
		candidate.Owner, candidate.OwnerKind = at.role.dir, Role
		if s.rolePart(path, text, at.role) {
			return
		}
	}
	if kind == sniff.Manifests && sniff.ByText(text) == sniff.Ansible {
		s.relevant[path] = hasClusterTask(text)
		candidate = Candidate{Path: path, Kind: Playbook, Sure: s.relevant[path], names: namesIn(text)}
		if strings.Contains(text, "\n  rules:") {
			candidate.Reason = "an Event-Driven Ansible rulebook"
		}
		s.Candidates = append(s.Candidates, candidate)
		return
	}
	if kind == sniff.Manifests && hasClusterTask(text) && isTaskList(text) {
		s.relevant[path] = true
		candidate.Kind, candidate.Sure, candidate.Reason = Foreign, true, "a file of tasks that no playbook or role reaches"
		s.Candidates = append(s.Candidates, candidate)
		return
	}
	look := lookForObjects(text)
	if kind == sniff.Jinja {
		candidate.Kind = Template
	}
	switch {
	case look.program != "":
		candidate.Kind, candidate.Reason = Foreign, "the configuration of "+look.program+", not an object for a cluster"
	case look.atTop:
		s.relevant[path], candidate.Reason = true, otherLanguage(text)
	case look.incomplete:
		look.atTop, candidate.Reason = true, "it has metadata, but lacks apiVersion or kind"
	case kind != sniff.Jinja || !look.nested && !includesTemplate(text):
		return
	}
	candidate.Sure, candidate.Kinds = look.atTop, look.kinds
	if at.role != nil {
		at.role.mayLead = at.role.mayLead || s.relevant[path]
	} else if module := moduleThatNames(at.modules, path, text); module != "" {
		candidate.Owner, candidate.OwnerKind = module, Module
	}
	s.Candidates = append(s.Candidates, candidate)
}

// maxBareSize spares the search the programs and data that also have no extension.
const maxBareSize = 1 << 20

// bareFile takes a file with no extension for a manifest if it starts like one.
func (s *Search) bareFile(path string, at place) {
	if info, err := s.Files.Stat(path); err != nil || info.Size() > maxBareSize || at.role != nil {
		return
	}
	text := s.read(path)
	s.relevant[path] = false
	if look := lookForObjects(text); look.atTop && look.program == "" && !strings.HasPrefix(text, "#!") {
		s.Candidates = append(s.Candidates, Candidate{Path: path, Kind: Manifest, Reason: "it is not a manifest"})
	}
}

// rolePart looks at a file that only its role can make sense of, and reports whether it is one.
func (s *Search) rolePart(path, text string, role *roleLooks) bool {
	relative, _ := rootfs.Within(role.dir, path)
	switch part, _, _ := strings.Cut(filepath.ToSlash(relative), "/"); part {
	case "tasks", "handlers", "meta":
		s.relevant[path] = hasClusterTask(text)
		role.sure, role.names = role.sure || s.relevant[path], append(role.names, namesIn(text)...)
		return true
	case "defaults", "vars":
		return true
	}
	return false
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

func named(name string) func(fs.DirEntry) bool {
	return func(entry fs.DirEntry) bool { return entry.Name() == name }
}
