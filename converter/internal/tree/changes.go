package tree

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"syscall"
)

// Mode says how far a run may go.
type Mode struct {
	DryRun bool
	// OverwriteEdited also replaces or removes files that a run wrote and a person changed.
	OverwriteEdited bool
	// OverwriteForeign also replaces files that no run wrote.
	OverwriteForeign bool
}

// Changes is what a run did to a folder, or would do.
type Changes struct {
	Written   []string `json:"written"`
	Removed   []string `json:"removed"`
	Unchanged []string `json:"unchanged"`
	// Blocked files could not be written, and Spared ones not removed, because a person made or edited them.
	Blocked []string `json:"blocked"`
	Spared  []string `json:"spared"`
	// Overwritten has a person's files that the mode let go.
	Overwritten []string `json:"overwritten"`
}

// steps are the changes with what it takes to make them.
type steps struct {
	Changes
	write []*File
	// during lists every file that is ours at any moment of the run, and after those at its end.
	during, after []*File
}

// onDisk returns the digest of a file, "" if there is none, and a text that is no digest for anything else.
func onDisk(root *os.Root, name string) (string, error) {
	if root == nil {
		return "", nil
	}
	content, err := readRegular(root, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case errors.Is(err, errIrregular) || errors.Is(err, syscall.ENOTDIR):
		return "irregular", nil
	}
	return digest(content), err
}

func (f *File) has(digest string) bool {
	return f != nil && (digest == f.Digest || digest == f.Replaces)
}

// compare finds the steps from the folder as it is, which is nil if it does not exist, to the plan.
func (p *Plan) compare(root *os.Root, mode Mode) (*steps, error) {
	s := &steps{}
	earlier := make(map[string]*File, len(p.planner.Earlier.Files))
	for _, file := range p.planner.Earlier.Files {
		earlier[file.Path] = file
	}
	for _, file := range p.Files {
		before := earlier[file.Path]
		delete(earlier, file.Path)
		if file.Stays() {
			s.hold(file)
			continue
		}
		present, err := onDisk(root, file.Path)
		if err != nil {
			return nil, err
		}
		s.planned(file, before, present, mode)
	}
	for _, file := range p.planner.Earlier.Files {
		if earlier[file.Path] == nil {
			continue
		}
		present, err := onDisk(root, file.Path)
		if err != nil {
			return nil, err
		}
		s.stale(file, present, mode)
	}
	slices.SortFunc(s.during, byPath)
	slices.SortFunc(s.after, byPath)
	return s, nil
}

func (s *steps) hold(file *File) { s.during, s.after = append(s.during, file), append(s.after, file) }

func (s *steps) planned(file, before *File, present string, mode Mode) {
	switch {
	case present == file.Digest:
		s.Unchanged = append(s.Unchanged, file.Path)
		s.hold(file)
		return
	case present == "" || before.has(present):
	case before != nil && mode.OverwriteEdited || mode.OverwriteForeign:
		s.Overwritten = append(s.Overwritten, file.Path)
		present = "" // should the run be killed, the file is still the person's
	default:
		if s.Blocked = append(s.Blocked, file.Path); before != nil {
			s.hold(before)
		}
		return
	}
	changing := *file
	changing.Replaces = present
	s.write, s.Written = append(s.write, file), append(s.Written, file.Path)
	s.during, s.after = append(s.during, &changing), append(s.after, file)
}

func (s *steps) stale(file *File, present string, mode Mode) {
	switch {
	case present == "":
		return
	case file.has(present):
	case mode.OverwriteEdited:
		s.Overwritten = append(s.Overwritten, file.Path)
	default:
		s.Spared = append(s.Spared, file.Path)
		s.hold(file)
		return
	}
	s.Removed, s.during = append(s.Removed, file.Path), append(s.during, file)
}
