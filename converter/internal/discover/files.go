package discover

import (
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/clustertool"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render/kustomize"
)

func (s *Search) file(path string, at place) {
	name := filepath.Base(path)
	language := sniff.ByName(name)
	switch {
	case kustomize.IsFileName(name):
		s.kustomization(path, at)
	case filepath.Ext(name) == ".hcl" && name != sniff.TerragruntName:
		s.terragruntSettings[path] = s.read(path)
	case filepath.Ext(name) == "":
		s.bareFile(path, at)
	case name != sniff.ConfigName && (language == sniff.Jinja || language == sniff.Manifests):
		s.textFile(path, language, at)
	}
}

// kustomization takes a folder that kustomize changes. The files of one that only lists them stay sources of their own.
func (s *Search) kustomization(path string, at place) {
	text := s.read(path)
	if !s.Kustomizations.Add(path, text) {
		return
	}
	candidate := Candidate{Path: filepath.Dir(path), Entry: path, Kind: load.Kustomization, Sure: true}
	switch {
	case isComponent(text):
		candidate.Path = path
		candidate.setAside("a kustomize component that no kustomization uses")
	case strings.Contains(text, "{{"):
		candidate.Reason = "a template of a kustomization"
	}
	if at.role != nil {
		candidate.Owner = at.role.dir
		candidate.OwnerKind = load.Role
	}
	s.Candidates = append(s.Candidates, candidate)
}

func (s *Search) textFile(path string, language sniff.Language, at place) {
	text := s.read(path)
	candidate := Candidate{Path: path, Kind: load.Manifest}
	s.relevant[path] = false
	if at.role != nil {
		candidate.Owner = at.role.dir
		candidate.OwnerKind = load.Role
	}
	switch {
	case at.role != nil && s.rolePart(path, text, at.role):
	case language == sniff.Jinja:
		candidate.Kind = load.Template
		s.objectsFile(candidate, text, at)
	case sniff.ByText(text) == sniff.Ansible:
		s.playbook(path, text)
	case isTaskList(text) && clustertool.MentionedIn(text):
		s.relevant[path] = true
		if hasClusterTask(text) {
			candidate.Sure = true
			candidate.setAside("a file of tasks that no playbook or role reaches")
			s.Candidates = append(s.Candidates, candidate)
		}
	default:
		s.objectsFile(candidate, text, at)
	}
}

func (s *Search) playbook(path, text string) {
	s.relevant[path] = hasClusterTask(text)
	candidate := Candidate{Path: path, Kind: load.Playbook, Sure: s.relevant[path], names: namesIn(text)}
	if strings.Contains(text, "\n  rules:") {
		candidate.Reason = "an Event-Driven Ansible rulebook"
	}
	s.Candidates = append(s.Candidates, candidate)
}

// objectsFile takes a template or manifest if its text has objects, or may lead to some.
func (s *Search) objectsFile(candidate Candidate, text string, at place) {
	look := lookForObjects(text)
	candidate.Sure = look.atTop
	candidate.Kinds = look.kinds
	switch {
	case look.program != "":
		candidate.setAside("the configuration of " + look.program + ", not an object for a cluster")
	case look.atTop:
		s.relevant[candidate.Path] = true
		candidate.Reason = otherLanguage(text)
	case look.incomplete:
		candidate.Sure = true
		candidate.Reason = "it has metadata, but lacks apiVersion or kind"
	case candidate.Kind != load.Template || !look.nested && !includesTemplate(text):
		return
	}
	if at.role != nil {
		at.role.mayLead = at.role.mayLead || s.relevant[candidate.Path]
	} else if module := moduleThatNames(at.modules, candidate.Path, text); module != "" {
		candidate.Owner = module
		candidate.OwnerKind = load.Module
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
		s.Candidates = append(s.Candidates, Candidate{Path: path, Kind: load.Manifest, Reason: "it is not a manifest"})
	}
}

// rolePart looks at a file that only its role can make sense of, and reports whether it is one.
func (s *Search) rolePart(path, text string, role *roleLooks) bool {
	relative, _ := rootfs.Within(role.dir, path)
	switch part, _, _ := strings.Cut(filepath.ToSlash(relative), "/"); part {
	case "tasks", "handlers", "meta":
		s.relevant[path] = hasClusterTask(text)
		role.sure = role.sure || s.relevant[path]
		role.mayLead = role.mayLead || clustertool.MentionedIn(text)
		role.names = append(role.names, namesIn(text)...)
		return true
	case "defaults", "vars":
		return true
	}
	return false
}
