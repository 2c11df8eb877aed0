package tree

import (
	"os"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Mode says how far a run may go.
type Mode struct {
	DryRun bool
	// Force also replaces and removes files that a person made or edited.
	Force bool
	// Accepts, unless nil, reports whether a file that a person has edited can stand for the planned one.
	Accepts func(planned *File, edited string) bool
}

// Changes is what a run did to a folder, or would do.
type Changes struct {
	Written   []string `json:"written"`
	Removed   []string `json:"removed"`
	Unchanged []string `json:"unchanged"`
	// Blocked files could not be written, and Spared ones not removed, because of a file that a person made or edited.
	Blocked []string `json:"blocked"`
	Spared  []string `json:"spared"`
	// Overwritten has a person's files that the mode let go.
	Overwritten []string `json:"overwritten"`
	// Halting has a person's files that keep the run from changing any file of a base or its overlays.
	Halting []string `json:"-"`
}

// operations are the changes with what it takes to make them.
type operations struct {
	Changes
	write []*File
	// during lists every file that is ours at any moment of the run, and after those at its end.
	during []*File
	after  []*File
	// halted says that not even the index may change.
	halted bool
}

// slot is a path with what the plan, the index and the disk have there. Planned or earlier may be nil.
type slot struct {
	planned *File
	earlier *File
	present diskFile
}

func (s slot) isEdited() bool { return s.present.exists && !s.present.isUntouched(s.earlier) }

func (m Mode) accepts(s slot) bool {
	return m.Accepts != nil && !m.Force && s.earlier != nil && s.isEdited() && !s.present.equals(s.planned.content) &&
		m.Accepts(s.planned, string(s.present.content))
}

// compare finds the operations from the folder as it is, which is nil if it does not exist, to the plan.
func (p *Plan) compare(root *os.Root, mode Mode) (*operations, error) {
	slots, err := p.slots(root)
	if err != nil {
		return nil, err
	}
	if p.environments != nil && !mode.Force && wouldMixLayers(slots) {
		return halted(slots), nil
	}
	frozen := !mode.Force && wouldBreakEditedKustomization(slots)
	o := &operations{}
	for _, s := range slots {
		switch {
		case s.planned == nil:
			o.stale(s, mode.Force, frozen)
		case s.planned.Stays():
			o.hold(s.planned)
		case mode.accepts(s):
			o.Unchanged = append(o.Unchanged, s.planned.Path)
			o.hold(s.earlier)
		default:
			o.planned(s, mode.Force, frozen)
		}
	}
	slices.SortFunc(o.during, byPath)
	slices.SortFunc(o.after, byPath)
	return o, nil
}

func (p *Plan) slots(root *os.Root) ([]slot, error) {
	earlier := make(map[string]*File, len(p.planner.Earlier.Files))
	for _, file := range p.planner.Earlier.Files {
		earlier[file.Path] = file
	}
	var slots []slot
	for _, file := range p.Files {
		slots = append(slots, slot{planned: file, earlier: earlier[file.Path]})
		delete(earlier, file.Path)
	}
	for _, file := range p.planner.Earlier.Files {
		if earlier[file.Path] != nil {
			slots = append(slots, slot{earlier: file})
			delete(earlier, file.Path)
		}
	}
	for i := range slots {
		var err error
		if slots[i].present, err = onDisk(root, slots[i].path()); err != nil {
			return nil, err
		}
	}
	return slots, nil
}

func (s slot) path() string {
	if s.planned != nil {
		return s.planned.Path
	}
	return s.earlier.Path
}

// wouldBreakEditedKustomization reports whether a kustomization that a person has edited, and that therefore stays,
// names something that the run would remove. The run must then leave every listing and every listed file in place.
func wouldBreakEditedKustomization(slots []slot) bool {
	going := map[string]bool{}
	for _, s := range slots {
		if s.planned == nil && s.present.exists && !s.isEdited() {
			going[s.earlier.Path] = true
		}
	}
	for _, s := range slots {
		if path.Base(s.path()) != kustomizationName || s.planned == nil || !s.isEdited() {
			continue
		}
		var listing struct{ Resources []string }
		_ = yaml.Unmarshal(s.present.content, &listing) // one that cannot be read did not build before either
		for _, name := range listing.Resources {
			listed := path.Join(path.Dir(s.path()), name)
			if going[listed] || going[path.Join(listed, kustomizationName)] {
				return true
			}
		}
	}
	return false
}

func (o *operations) hold(file *File) {
	o.during = append(o.during, file)
	o.after = append(o.after, file)
}

func (o *operations) planned(s slot, force, frozen bool) {
	file := s.planned
	if s.present.equals(file.content) {
		o.Unchanged = append(o.Unchanged, file.Path)
		o.hold(file)
		return
	}
	changesListing := s.present.exists &&
		(s.earlier == nil || file.Source == "" || !slices.Equal(s.earlier.Objects, file.Objects))
	if s.isEdited() && !force || frozen && changesListing {
		o.Blocked = append(o.Blocked, file.Path)
		if s.earlier != nil {
			o.hold(s.earlier)
		}
		return
	}
	changing := *file
	if s.isEdited() {
		o.Overwritten = append(o.Overwritten, file.Path) // should the run be killed, the file is still the person's
	} else if s.present.exists && !s.present.isSealed() {
		changing.Replaces = digest(s.present.content)
	}
	o.write = append(o.write, file)
	o.Written = append(o.Written, file.Path)
	o.during = append(o.during, &changing)
	o.after = append(o.after, file)
}

func (o *operations) stale(s slot, force, frozen bool) {
	file := s.earlier
	switch {
	case !s.present.exists:
		return
	case s.isEdited() && force:
		o.Overwritten = append(o.Overwritten, file.Path)
	case s.isEdited() || frozen:
		o.Spared = append(o.Spared, file.Path)
		o.hold(file)
		return
	}
	o.Removed = append(o.Removed, file.Path)
	o.during = append(o.during, file)
}
