package tree

import (
	"cmp"
	"path"
	"slices"
	"strconv"

	"github.com/kubeplain/kubeplain/internal/cluster"
)

// Endpoint ties a cluster of one source to a cluster of the folder. Each root module calls its own the default one,
// so only their settings can tell two apart.
type Endpoint struct {
	Source string `json:"source"`
	// Alias is the source's name for the cluster, and Cluster the folder's.
	Alias   string `json:"alias,omitempty"`
	Cluster string `json:"cluster,omitempty"`
	// Digests stand for the settings.
	Digests cluster.Endpoint `json:"digests"`

	// label names the cluster if the alias cannot.
	label string
}

// NewEndpoint returns the record of a source's cluster, which has no name in the folder yet.
func NewEndpoint(source, alias string, stated cluster.Endpoint) Endpoint {
	short := func(setting string) string {
		if setting == "" {
			return ""
		}
		return digest([]byte(setting))[:gapDigestLength]
	}
	return Endpoint{
		Source: source,
		Alias:  alias,
		Digests: cluster.Endpoint{
			Context:    short(stated.Context),
			Entry:      short(stated.Entry),
			Host:       short(stated.Host),
			Kubeconfig: short(stated.Kubeconfig),
		},
		label: cmp.Or(stated.Context, stated.Entry, stated.Host, path.Base(stated.Kubeconfig)),
	}
}

// Endpoints are those of a folder's sources.
type Endpoints []Endpoint

func (all Endpoints) find(source, alias string) *Endpoint {
	for i := range all {
		if all[i].Source == source && all[i].Alias == alias {
			return &all[i]
		}
	}
	return nil
}

// ClusterOf returns the folder's name for a cluster of a source.
func (all Endpoints) ClusterOf(source, alias string) string {
	if found := all.find(source, alias); found != nil {
		return found.Cluster
	}
	return alias
}

// admits reports whether no endpoint of a cluster differs from this one.
func (all Endpoints) admits(name string, e Endpoint) bool {
	return !slices.ContainsFunc(all, func(other Endpoint) bool {
		return other.Cluster == name && other.Digests.Differs(e.Digests)
	})
}

// NameClusters returns the endpoints of the index with the current ones, none of which shares a cluster with one that
// it differs from. Each keeps the name that it has if it can, since something may apply that cluster's folder.
func (index *Index) NameClusters(current Endpoints) Endpoints {
	named := slices.DeleteFunc(slices.Clone(index.Endpoints), func(earlier Endpoint) bool {
		now := current.find(earlier.Source, earlier.Alias)
		return now != nil && now.Digests != earlier.Digests
	})
	for _, e := range current {
		earlier := index.Endpoints.find(e.Source, e.Alias)
		if earlier != nil && earlier.Digests != e.Digests && named.admits(earlier.Cluster, e) {
			e.Cluster = earlier.Cluster
			named = append(named, e)
		}
	}
	for _, e := range current {
		if named.find(e.Source, e.Alias) == nil {
			e.Cluster = index.nameCluster(e, named, current)
			named = append(named, e)
		}
	}
	slices.SortFunc(named, func(a, b Endpoint) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Alias, b.Alias))
	})
	return named
}

func (index *Index) nameCluster(e Endpoint, named, current Endpoints) string {
	for _, other := range named {
		if other.Alias == e.Alias && isSameCluster(e.Digests, other.Digests) && named.admits(other.Cluster, e) {
			return other.Cluster
		}
	}
	isRival := func(other Endpoint) bool {
		return other.Alias == e.Alias && other.Digests.Differs(e.Digests) &&
			(!index.HasFilesOf(e.Source) || index.HasFilesOf(other.Source))
	}
	if named.admits(e.Alias, e) && !slices.ContainsFunc(current, isRival) {
		return e.Alias
	}
	name := e.label
	isTaken := func(other Endpoint) bool { return other.Cluster == name || other.Alias == name }
	for number := 2; slices.ContainsFunc(named, isTaken) || slices.ContainsFunc(current, isTaken); number++ {
		name = e.label + "-" + strconv.Itoa(number)
	}
	return name
}

func isSameCluster(a, b cluster.Endpoint) bool {
	return a == b || !a.Differs(b) && (a.Context != "" && a.Context == b.Context || a.Host != "" && a.Host == b.Host)
}

// renamedTo returns the index with the names that the clusters of its files have now.
func (index *Index) renamedTo(endpoints Endpoints) *Index {
	renamed := map[[2]string]string{}
	for _, e := range endpoints {
		if earlier := index.Endpoints.ClusterOf(e.Source, e.Alias); earlier != e.Cluster {
			renamed[[2]string{e.Source, earlier}] = e.Cluster
		}
	}
	if len(renamed) == 0 {
		return index
	}
	view := *index
	view.Files = slices.Clone(index.Files)
	for i, file := range view.Files {
		if name, found := renamed[[2]string{file.Source, file.Cluster}]; found && len(file.Steps) > 0 {
			view.Files[i] = new(*file)
			view.Files[i].Cluster = name
		}
	}
	return &view
}

// Resettled returns the sources whose settings take their earlier files out of the cluster of their alias.
func (p *Plan) Resettled(before *Index) (sources []string) {
	for _, e := range p.usedEndpoints() {
		isInAlias := func(file *File) bool { return file.Source == e.Source && file.Cluster == e.Alias }
		isNew := e.Cluster != e.Alias && before.Endpoints.ClusterOf(e.Source, e.Alias) == e.Alias
		if isNew && slices.ContainsFunc(before.Files, isInAlias) {
			sources = append(sources, e.Source)
		}
	}
	return slices.Compact(sources)
}

// usedEndpoints returns those whose cluster has a file of their source.
func (p *Plan) usedEndpoints() Endpoints {
	used := map[[2]string]bool{}
	for _, file := range p.Files {
		used[[2]string{file.Source, file.Cluster}] = true
	}
	return slices.DeleteFunc(slices.Clone(p.planner.Endpoints), func(e Endpoint) bool {
		return !used[[2]string{e.Source, e.Cluster}]
	})
}
