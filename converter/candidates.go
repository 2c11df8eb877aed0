package converter

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/discover"
	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/render"
)

// source is a candidate, and what became of it.
type source struct {
	discover.Candidate
	// name is relative to the job's home, with slashes.
	name  string
	input input
	// named says that the caller or the configuration asks for it, so it counts whatever else reads it.
	named bool
	// earlier says that the index has files of it.
	earlier bool
	// idle marks a playbook that has no host, or a role that yields nothing by default.
	idle    bool
	outcome *outcome
	status  report.Status
}

// candidates searches the job's folders, and returns the candidates that its filters let pass.
func (v *survey) candidates() (sources []*source, problems render.Diagnostics) {
	v.search = &discover.Search{Files: v.files, Top: workTree(v.job.home), Skip: func(dir string, entries []fs.DirEntry) bool {
		return slices.Contains(v.job.skipped, dir) || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == tree.IndexName })
	}}
	for _, path := range v.job.sources {
		in, _, err := v.identify(v.files.Name(path), "")
		if err == nil {
			_, err = v.files.Stat(path)
		}
		switch {
		case err != nil && v.job.name != "":
			// It fails when it is read, which spares the other sources and its own files.
			in.found = true
			sources = append(sources, &source{Candidate: discover.Candidate{Path: path, Kind: sourceKind(in), Sure: true}, input: in, named: true})
		case err != nil:
			problems = append(problems, failure(err, in.name())...)
		case in.folder && (in.kind == "" || in.kind == Terraform && v.job.searchModules):
			v.search.Folder(path)
		default:
			if !in.folder && v.options.From != "" {
				in.kind = v.options.From
			}
			sources = append(sources, &source{Candidate: discover.Candidate{Path: path, Kind: sourceKind(in), Sure: true}, input: in, named: true})
		}
	}
	for _, candidate := range v.search.Candidates {
		sources = append(sources, &source{Candidate: candidate, input: v.inputOf(candidate)})
	}
	return v.choose(v.withEarlier(sources)), append(problems, v.search.Problems...)
}

func (v *survey) inputOf(candidate discover.Candidate) input {
	in := input{path: v.files.Name(candidate.Path), found: true}
	switch candidate.Kind {
	case discover.Playbook, discover.Role:
		in.kind, in.folder = Ansible, candidate.Kind == discover.Role
	case discover.Module:
		in.kind, in.folder = Terraform, true
	case discover.Template:
		in.kind = Jinja
	}
	return in
}

func sourceKind(in input) discover.Kind {
	switch {
	case in.kind == Terraform:
		return discover.Module
	case in.kind == Ansible && in.folder:
		return discover.Role
	case in.kind == Ansible:
		return discover.Playbook
	case in.kind == Jinja:
		return discover.Template
	}
	return discover.Manifest
}

func (v *survey) nameOf(path string) string {
	if relative, err := filepath.Rel(v.job.home, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// withEarlier makes sure that each source of the index counts while it exists. One that is broken may no longer
// look like a source, and its files would pass for stale.
func (v *survey) withEarlier(sources []*source) []*source {
	earlier := map[string]bool{}
	for _, file := range v.index.Files {
		if file.Source != "" {
			earlier[absolute(v.job.home, file.Source)] = true
		}
	}
	found := map[string]bool{}
	for _, s := range sources {
		if found[s.Path] = true; earlier[s.Path] && s.Kind != discover.Foreign {
			s.Sure, s.earlier, s.Reason = true, true, ""
		}
	}
	for _, file := range v.index.Files {
		path := absolute(v.job.home, file.Source)
		if file.Source == "" || found[path] || !v.search.Saw(path) {
			continue
		}
		found[path] = true
		if in, _, err := v.identify(v.files.Name(path), ""); err == nil && (!in.folder || in.kind != "") {
			in.found = true
			sources = append(sources, &source{Candidate: discover.Candidate{Path: path, Kind: sourceKind(in), Sure: true}, input: in, earlier: true})
		}
	}
	return sources
}

// choose names the sources, and drops repeats and what the filters leave out.
func (v *survey) choose(sources []*source) (chosen []*source) {
	seen := map[[2]string]bool{}
	for _, s := range sources {
		s.name = v.nameOf(s.Path)
		key := [2]string{s.Path}
		if s.input.folder {
			key[1] = string(s.Kind) // a folder can be a role and a module
		}
		if seen[key] || !v.job.configured.Takes(s.name) {
			continue
		}
		seen[key] = true
		otherKind := v.options.From != "" && !s.named && v.options.From != s.input.kind &&
			(v.options.From != Manifests || s.Kind != discover.Manifest)
		if otherKind || !v.job.chosen.Takes(s.name) {
			v.passedOver[s.name] = true
		} else {
			chosen = append(chosen, s)
		}
	}
	return chosen
}

// keeps reports whether the files that an earlier run wrote for a source stay as they are, since this run cannot
// say what it yields.
func (v *survey) keeps(name string) bool {
	if v.passedOver[name] || !v.job.chosen.Takes(name) {
		return true
	}
	path := absolute(v.job.home, name)
	_, err := v.files.Stat(path)
	notAskedFor := v.job.name == "" && !under(v.job.sources, path)
	return errors.Is(err, fs.ErrPermission) || err == nil && notAskedFor
}
