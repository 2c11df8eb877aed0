package tree

import (
	"path"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/overlay"
	"github.com/kubeplain/kubeplain/converter/internal/project"
)

// Environment returns the index of an environment of a folder with overlays, as if it had full copies.
func (index *Index) Environment(name string) *Index {
	view := Index{Settings: index.Settings}
	if recorded := index.Environments[name]; recorded != nil {
		view = *recorded
	}
	view.Whole = index
	return &view
}

// Adopt makes the index of a folder of full copies that of an environment which has no overlay yet.
func (index *Index) Adopt(copies *Index, dir string) *Index {
	view := *copies
	view.Layout = project.Overlays
	view.Home = ""
	view.Whole = index
	view.AdoptedFrom = dir
	return &view
}

// OverlayRoots returns the kustomizations in or below an overlay that are applied, one for each cluster.
func (index *Index) OverlayRoots(dir string) []*File {
	return slices.DeleteFunc(slices.Clone(index.Files), func(file *File) bool {
		return file.Source != "" || !strings.HasPrefix(file.Path, dir+"/") ||
			path.Base(path.Dir(file.Path)) == overlay.TrimmedFolder
	})
}

// UnlistedUnder returns the files in or below a folder that no kustomization may list.
func (index *Index) UnlistedUnder(dir string) []*File {
	_, all := index.under(dir)
	return slices.DeleteFunc(all, func(file *File) bool { return file.Unlisted == "" })
}

// leftOutOfOverlay is [Index.LeftOut] for a folder with overlays. The folders below find nothing more.
func (index *Index) leftOutOfOverlay(dir string) (files []*File, folders []string) {
	if path.Dir(dir) != overlay.OverlaysFolder {
		return nil, nil
	}
	for _, root := range index.OverlayRoots(dir) {
		if path.Dir(root.Path) != dir {
			folders = append(folders, path.Dir(root.Path))
		}
	}
	return index.UnlistedUnder(dir), folders
}

// Location returns the path, from an overlay, of the file that has the object of one of its environment's files.
func (f *File) Location() string {
	if f.Base != "" {
		return path.Join("../..", overlay.BaseFolder, f.Base)
	}
	return f.Path
}
