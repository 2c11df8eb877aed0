package convert

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/scan"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// nameClusters gives the clusters of all sources their names in the folder.
func nameClusters(s *scan.Scan) tree.Endpoints {
	var current tree.Endpoints
	for _, source := range s.Rendered() {
		for _, alias := range slices.Sorted(maps.Keys(source.Outcome.Endpoints)) {
			stated := source.Outcome.Endpoints[alias]
			isFor := func(object *manifest.Object) bool { return object.Cluster == alias }
			if stated == (cluster.Endpoint{}) || !slices.ContainsFunc(source.Outcome.End.Objects, isFor) {
				continue
			}
			if filepath.IsAbs(stated.Kubeconfig) { // each checkout lies elsewhere
				stated.Kubeconfig = project.DisplayPath(s.Job.Home, stated.Kubeconfig)
			}
			current = append(current, tree.NewEndpoint(source.Name, alias, stated))
		}
	}
	return s.Index.NameClusters(current)
}

// inNamedClusters returns a source's objects. One whose cluster has another name in the folder is a copy.
func inNamedClusters(source *scan.Source, endpoints tree.Endpoints) []*manifest.Object {
	own := slices.DeleteFunc(slices.Clone(endpoints), func(e tree.Endpoint) bool { return e.Source != source.Name })
	objects := slices.Clone(source.Outcome.End.Objects)
	for i, object := range objects {
		if name := own.ClusterOf(source.Name, object.Cluster); name != object.Cluster {
			objects[i] = new(*object)
			objects[i].Cluster = name
		}
	}
	return objects
}
