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

	"golang.org/x/sync/errgroup"
)

// scratchName is the folder in which files are written before they are moved into place. A killed run leaves it
// behind, and the next removes it.
const scratchName = ".kubeplain-tmp"

const (
	publicMode  = 0o666
	privateMode = 0o600
	folderMode  = 0o777
	// concurrentSyncs lets the disk commit many small files at once.
	concurrentSyncs = 32
)

// ErrOtherRun says that the plan is out of date, because another run has written the folder since it was made.
var ErrOtherRun = errors.New("another kubeplain run has written it meanwhile")

// Apply brings a folder to the plan's state. Every file appears whole or not at all, and nothing is touched
// outside the folder, whatever links it holds.
func (p *Plan) Apply(ctx context.Context, dir string, mode Mode) (*Changes, error) {
	if !mode.DryRun {
		release, err := p.claim(ctx, dir)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	root, err := os.OpenRoot(dir)
	if err == nil {
		defer root.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	operations, err := p.compare(root, mode)
	if err != nil {
		return nil, err
	}
	if !mode.DryRun && !operations.halted {
		w := &writer{root: root, head: p.head()}
		w.head.Version = indexVersion
		err = errors.Join(w.run(ctx, operations), root.RemoveAll(scratchName))
	}
	return &operations.Changes, err
}

// claim makes the folder and locks it, and sees that its index is still the one that the plan was made from.
func (p *Plan) claim(ctx context.Context, dir string) (release func(), err error) {
	if err := os.MkdirAll(dir, folderMode); err != nil {
		return nil, err
	}
	if release, err = lock(ctx, dir); err != nil {
		return nil, err
	}
	text, err := indexText(dir)
	if err == nil && text != p.planner.Earlier.text {
		err = ErrOtherRun
	}
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}

type writer struct {
	root *os.Root
	head Index
}

// run writes all new content to the disk first. Only then does the index name it, and are files moved and removed.
func (w *writer) run(ctx context.Context, o *operations) error {
	if err := w.root.RemoveAll(scratchName); err != nil {
		return err
	}
	// Kustomizations come last and from the bottom up, so that none names a file that is not there yet.
	files := slices.Clone(o.write)
	slices.SortStableFunc(files, func(a, b *File) int { return b.urgency() - a.urgency() })
	if len(files) > 0 {
		if err := w.stage(ctx, files); err != nil {
			return err
		}
		if err := w.index(o.during); err != nil {
			return err
		}
	}
	// On some disks a name that changes only in case is still the same file, which must then go first.
	written := map[string]bool{}
	for _, file := range files {
		written[strings.ToLower(file.Path)] = true
	}
	isRenamed := func(name string) bool { return written[strings.ToLower(name)] }
	if err := w.remove(o.Removed, isRenamed); err != nil {
		return err
	}
	if err := w.moveIntoPlace(files); err != nil {
		return err
	}
	if err := w.remove(o.Removed, func(name string) bool { return !isRenamed(name) }); err != nil {
		return err
	}
	for _, file := range o.after {
		// A checkout does not keep the mode.
		if _, unchanged := slices.BinarySearch(o.Unchanged, file.Path); unchanged && file.Private {
			if err := w.root.Chmod(file.Path, privateMode); err != nil {
				return err
			}
		}
	}
	return w.index(o.after)
}

func (f *File) urgency() int {
	if f.Source != "" {
		return 1 << 20
	}
	return strings.Count(f.Path, "/")
}

func scratchPath(number int) string { return path.Join(scratchName, strconv.Itoa(number)) }

// stage writes each file's content under its number in the scratch folder.
func (w *writer) stage(ctx context.Context, files []*File) error {
	if err := w.root.MkdirAll(scratchName, folderMode); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentSyncs)
	for number, file := range files {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return w.writeSynced(scratchPath(number), file.content, file.Private)
		})
	}
	return group.Wait()
}

func (w *writer) writeSynced(name string, content []byte, private bool) error {
	mode := fs.FileMode(publicMode)
	if private {
		mode = privateMode
	}
	file, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}

func (w *writer) moveIntoPlace(files []*File) error {
	folders := map[string]bool{}
	for number, file := range files {
		if dir := path.Dir(file.Path); !folders[dir] {
			folders[dir] = true
			if err := w.root.MkdirAll(dir, folderMode); err != nil {
				return err
			}
		}
		if err := w.root.Rename(scratchPath(number), file.Path); err != nil {
			return err
		}
	}
	for dir := range folders {
		w.syncFolder(dir)
	}
	return nil
}

// syncFolder makes the names in a folder last. Some systems cannot do that, and then there is no other way.
func (w *writer) syncFolder(dir string) {
	if folder, err := w.root.Open(dir); err == nil {
		_ = errors.Join(folder.Sync(), folder.Close())
	}
}

func (w *writer) index(files []*File) error {
	w.head.Files = files
	text := w.head.marshal()
	if present, err := onDisk(w.root, IndexName); err != nil || present.equals(text) {
		return err
	}
	scratch := path.Join(scratchName, "index")
	if err := w.root.MkdirAll(scratchName, folderMode); err != nil {
		return err
	}
	if err := w.writeSynced(scratch, text, false); err != nil {
		return err
	}
	defer w.syncFolder(".")
	return w.root.Rename(scratch, IndexName)
}

// remove deletes the chosen files, and the folders that this empties.
func (w *writer) remove(names []string, chosen func(string) bool) error {
	for _, name := range names {
		if !chosen(name) {
			continue
		}
		if err := w.root.Remove(name); err != nil {
			return err
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if info, err := w.root.Lstat(dir); err != nil || !info.IsDir() || w.root.Remove(dir) != nil {
				break
			}
		}
	}
	return nil
}
