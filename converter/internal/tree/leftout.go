package tree

import (
	"path"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/project"
)

// under returns the files of objects in or below a folder, and that folder with its own files.
func (index *Index) under(dir string) (*folder, []*File) {
	own := &folder{path: dir}
	var all []*File
	for _, file := range index.Files {
		inside := dir == "." || strings.HasPrefix(file.Path, dir+"/")
		if !inside || file.Source == "" || !strings.HasSuffix(file.Path, yamlExtension) {
			continue
		}
		all = append(all, file)
		if path.Dir(file.Path) == dir {
			own.files = append(own.files, file)
		}
	}
	return own, all
}

// LeavesOut reports whether the kustomization that a run wrote for a folder lacks any file below it.
func (index *Index) LeavesOut(dir string) bool {
	if index.Layout == project.Overlays {
		files, folders := index.leftOutOfOverlay(dir)
		return len(files)+len(folders) > 0
	}
	own, all := index.under(dir)
	return len(own.choose(all, index.Clusters)) > 0
}

// LeftOut returns what a run could not list in the kustomization of a folder, given the files that it reaches now:
// single files, and the folders that build the objects of other clusters.
func (index *Index) LeftOut(dir string, reached map[*File]bool) (files []*File, folders []string) {
	if index.Layout == project.Overlays {
		return index.leftOutOfOverlay(dir)
	}
	own, all := index.under(dir)
	cluster := own.cluster(all, index.Clusters)
	built := map[string]bool{}
	for _, file := range all {
		for _, id := range file.Objects {
			built[id] = built[id] || reached[file]
		}
	}
	for _, file := range all {
		holdsIt := func(folder string) bool { return strings.HasPrefix(file.Path, folder+"/") }
		switch {
		case reached[file]:
		case file.Unlisted != "":
			files = append(files, file)
		case file.Cluster != cluster:
			if !slices.ContainsFunc(folders, holdsIt) {
				folders = append(folders, index.folderOfCluster(dir, file))
			}
		case slices.ContainsFunc(file.Objects, func(id string) bool { return built[id] }):
			files = append(files, file)
		}
	}
	// A folder above another finds that one by itself.
	nested := slices.Clone(folders)
	return files, slices.DeleteFunc(folders, func(inner string) bool {
		return inner == dir || slices.ContainsFunc(nested, func(outer string) bool {
			return strings.HasPrefix(inner, outer+"/")
		})
	})
}

// folderOfCluster returns the highest folder below dir whose kustomization is for the cluster of a file.
func (index *Index) folderOfCluster(dir string, file *File) string {
	highest := path.Dir(file.Path)
	for above := highest; above != dir; above = path.Dir(above) {
		own, all := index.under(above)
		if own.cluster(all, index.Clusters) == file.Cluster {
			highest = above
		}
	}
	return highest
}
