package tree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// scratchName is the folder in which files are written before they are moved into place. A killed run leaves it
// behind, and the next removes it.
const scratchName = ".kubeplain-tmp"

const (
	publicMode  = 0o666
	privateMode = 0o600
	folderMode  = 0o777
)

// Apply brings a folder to the plan's state. Every file appears whole or not at all, and nothing is touched
// outside the folder, whatever links it holds.
func (p *Plan) Apply(ctx context.Context, dir string, mode Mode) (*Changes, error) {
	if !mode.DryRun {
		if err := os.MkdirAll(dir, folderMode); err != nil {
			return nil, err
		}
	}
	root, err := os.OpenRoot(dir)
	if err == nil {
		defer root.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	steps, err := p.compare(root, mode)
	if err != nil {
		return nil, err
	}
	if !mode.DryRun {
		w := &writer{root: root, head: Index{Version: indexVersion, Settings: p.planner.Settings, Home: p.planner.Home}}
		err = errors.Join(w.run(ctx, steps), root.RemoveAll(scratchName))
	}
	return &steps.Changes, err
}

type writer struct {
	root *os.Root
	head Index
	// lastFolder spares most calls to make a folder, since files come in order of path.
	lastFolder string
}

func (w *writer) run(ctx context.Context, s *steps) error {
	if err := w.root.RemoveAll(scratchName); err != nil {
		return err
	}
	if len(s.write) > 0 {
		if err := w.index(s.during); err != nil {
			return err
		}
	}
	// Stale files go first, because on some disks a name that changes only in case is still the same file.
	for _, name := range s.Removed {
		if err := w.remove(name); err != nil {
			return err
		}
	}
	// Kustomizations come last and from the bottom up, so that none names a file that is not there yet.
	ordered := slices.Clone(s.write)
	slices.SortStableFunc(ordered, func(a, b *File) int { return b.urgency() - a.urgency() })
	for _, file := range ordered {
		if err := errors.Join(ctx.Err(), w.put(file.Path, file.content, file.Private)); err != nil {
			return err
		}
	}
	for _, file := range s.after {
		// A checkout does not keep the mode.
		if _, unchanged := slices.BinarySearch(s.Unchanged, file.Path); unchanged && file.Private {
			if err := w.root.Chmod(file.Path, privateMode); err != nil {
				return err
			}
		}
	}
	return w.index(s.after)
}

func (f *File) urgency() int {
	if f.Source != "" {
		return 1 << 20
	}
	return strings.Count(f.Path, "/")
}

func (w *writer) index(files []*File) error {
	w.head.Files = files
	text := w.head.text()
	if present, err := onDisk(w.root, IndexName); err != nil || present == digest(text) {
		return err
	}
	return w.put(IndexName, text, false)
}

func (w *writer) put(name string, content []byte, private bool) error {
	if w.lastFolder == "" {
		if err := w.root.MkdirAll(scratchName, folderMode); err != nil {
			return err
		}
	}
	if dir := path.Dir(name); dir != w.lastFolder {
		if err := w.root.MkdirAll(dir, folderMode); err != nil {
			return err
		}
		w.lastFolder = dir
	}
	scratch, mode := path.Join(scratchName, strconv.Itoa(os.Getpid())), fs.FileMode(publicMode)
	if private {
		mode = privateMode
	}
	if err := w.root.WriteFile(scratch, content, mode); err != nil {
		return err
	}
	return w.root.Rename(scratch, name)
}

// remove deletes a file, and the folders that this empties.
func (w *writer) remove(name string) error {
	if err := w.root.Remove(name); err != nil {
		return err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := w.root.Lstat(dir); err != nil || !info.IsDir() || w.root.Remove(dir) != nil {
			break
		}
	}
	return nil
}
