package convert

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

func (f *Folder) readEarlier(file *tree.File) (objects []*manifest.Object, exists bool) {
	path := filepath.Join(cmp.Or(f.Scan.Index.AdoptedFrom, f.Scan.Job.Out), file.Location())
	if _, err := os.Lstat(path); err != nil {
		return nil, false
	}
	committed, _ := f.openCommitted()
	if committed == nil {
		return nil, true
	}
	defer committed.Close()
	objects = committed.Load(load.Input{Path: path, Kind: load.Manifest, Found: true}).End.Objects
	for _, object := range objects {
		file.Describe(object)
	}
	return objects, true
}

// earlierOverlay leaves it to the comparison or the write to report an overlay that does not build.
func (f *Folder) earlierOverlay() []*manifest.Object {
	committed, _ := f.openCommitted()
	if committed == nil {
		return nil
	}
	defer committed.Close()
	objects, _ := f.builtOverlay(committed)
	return objects
}

// openCommitted returns a session for the folder. Unless that lies in a root of the sources, it is its own root.
func (f *Folder) openCommitted() (*load.Session, render.Diagnostics) {
	out := f.Scan.Job.Out
	if f.Scan.Job.Layout == project.Overlays {
		out = f.Scan.Job.TargetOut
	}
	for _, root := range f.Scan.Session.Roots {
		if project.Under(out, root) && !project.LeadsOut(out, root) {
			return f.Scan.Session.OpenFolder(root)
		}
	}
	return f.Scan.Session.OpenFolder(out)
}
