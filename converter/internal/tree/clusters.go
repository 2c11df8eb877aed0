package tree

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// noCluster is the cluster of a folder that only holds the folders of several.
const noCluster = "(none)"

// DefaultCluster names the default cluster where it is not the one at the top.
const DefaultCluster = "default"

// bindFolders settles the cluster of each folder of the earlier run, once there are several. A folder stays with its
// cluster, because whatever applies it would send another's objects to the wrong place. A lone cluster may change
// its name freely.
func (p *Plan) bindFolders(before *Index, sources []Source, carried map[string][]entry) {
	clusters := map[string]bool{}
	for _, content := range p.inFolder {
		clusters[content.cluster] = true
	}
	for _, source := range sources {
		for _, object := range source.Objects {
			clusters[object.Cluster] = true
		}
		for _, e := range carried[source.Name] {
			clusters[e.Cluster] = true
		}
	}
	if len(clusters) < 2 && len(before.Clusters) == 0 && !before.hasSeveralClusters() {
		return
	}
	p.bound = map[string]string{}
	maps.Copy(p.bound, before.Clusters) // a folder that is gone may still be applied
	if before.Version == 1 {
		return // it names no clusters
	}
	now := map[*File]string{}
	for i, file := range before.Files {
		now[file] = p.planner.Earlier.Files[i].Cluster
	}
	var bind func(dir *folder) []*File
	bind = func(dir *folder) []*File {
		all := slices.Clone(dir.files)
		for _, child := range dir.children {
			all = append(all, bind(child)...)
		}
		if name := dir.cluster(all, before.Clusters); len(all) > 0 {
			p.bound[dir.path] = followRenames(name, all, now)
		}
		return all
	}
	bind(foldersOf(before.Files))
}

// followRenames returns the name that the files of a folder's cluster have for it now.
func followRenames(name string, files []*File, now map[*File]string) string {
	var names []string
	for _, file := range files {
		if file.Cluster == name {
			names = append(names, now[file])
		}
	}
	switch {
	case len(names) == 0 || slices.Contains(names, name):
		return name
	case len(slices.Compact(names)) == 1:
		return names[0]
	}
	return noCluster
}

func (index *Index) hasSeveralClusters() bool {
	_, all := index.under(".")
	return slices.ContainsFunc(all, func(file *File) bool { return file.Cluster != all[0].Cluster })
}

// foldersOf returns the top of the folders on the way to files of objects.
func foldersOf(files []*File) *folder {
	top := &folder{path: "."}
	for _, file := range files {
		if file.Source != "" && strings.HasSuffix(file.Path, yamlExtension) {
			dir := top.descend(path.Dir(file.Path))
			dir.files = append(dir.files, file)
		}
	}
	return top
}

// cluster returns the one that the folder is for: that which it is bound to, else that of its own files, else the
// default one, else the only one.
func (f *folder) cluster(all []*File, bound map[string]string) string {
	name, isBound := bound[f.path]
	switch {
	case isBound:
		return name
	case len(f.files) > 0:
		return f.files[0].Cluster
	case len(all) == 0 || slices.ContainsFunc(all, func(file *File) bool { return file.Cluster == "" }):
		return ""
	case slices.ContainsFunc(all, func(file *File) bool { return file.Cluster != all[0].Cluster }):
		return noCluster
	}
	return all[0].Cluster
}

// clusterAt returns the cluster that a folder is for, if that is settled yet.
func (p *Plan) clusterAt(dir string) (name string, isSettled bool) {
	dir = cmp.Or(dir, ".")
	if content := p.inFolder[dir]; content != nil {
		return content.cluster, true
	}
	name, isSettled = p.bound[dir]
	return name, isSettled
}

// ownCluster returns the cluster whose files lie in a source's folder itself. The others get folders in it.
func (p *Plan) ownCluster(source *Source, place string, byCluster map[string][]entry) string {
	if name, isSettled := p.clusterAt(p.names.folder(place)); isSettled {
		return name
	}
	if len(byCluster) == 1 {
		for only := range byCluster {
			return only
		}
	}
	return p.planner.Endpoints.ClusterOf(source.Name, "")
}
