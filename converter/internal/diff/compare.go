// Package diff pairs the objects of two sides and compares them as the API server would store them. It compares the
// steps that are not rendered by their arguments.
package diff

import (
	"cmp"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/parallel"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// Options are the settings of a comparison.
type Options struct {
	// Namespace stands in where a namespaced object names none.
	Namespace string
	Ignore    []Ignore
	// OnlyLeft passes over the objects that only the right side has.
	OnlyLeft bool
	// ShowSecrets turns masking off.
	ShowSecrets bool
	// Secrets are the protected texts of the run, which are masked also in manifests and dumps.
	Secrets *secret.Set
	// CRDs define custom resources, besides the CRDs on either side.
	CRDs []*manifest.Object
	// Version is the release whose defaults are filled in.
	Version kube.Version
}

// NewOptions reads the caller's settings.
func NewOptions(settings project.CompareOptions) (Options, render.Diagnostics) {
	options := Options{Namespace: settings.Namespace, OnlyLeft: settings.OnlyLeft, ShowSecrets: settings.ShowSecrets}
	for _, text := range settings.Ignore {
		rule, err := ParseIgnore(text)
		if err != nil {
			return options, render.Diagnostics{render.Diagnose(err, render.Range{}, project.CodeUsage)}
		}
		options.Ignore = append(options.Ignore, rule)
	}
	return options, nil
}

// pair is an object on the left and on the right. One may be nil.
type pair [2]*manifest.Object

// comparison is what all pairs share.
type comparison struct {
	Options
	// catalogs has one catalog for each side, in which that side's own CRDs win.
	catalogs [2]*kube.Catalog
	// byCluster says that only objects of the same cluster pair.
	byCluster bool
}

// Compare returns what differs from left to right. It may change the objects.
func Compare(left, right []*manifest.Object, options Options) Result {
	c := comparison{
		Options: options,
		catalogs: [2]*kube.Catalog{
			kube.NewCatalog(slices.Concat(right, options.CRDs, left)).For(options.Version),
			kube.NewCatalog(slices.Concat(left, options.CRDs, right)).For(options.Version),
		},
		byCluster: pairsByCluster(left, right),
	}
	pairs := c.pair([2][]*manifest.Object{left, right})
	differences := make([]*Object, len(pairs))
	parallel.Each(len(pairs), func(i int) bool {
		differences[i] = c.compare(pairs[i])
		return true
	})
	var result Result
	for _, difference := range differences {
		if difference == nil {
			result.Same++
		} else {
			result.Objects = append(result.Objects, *difference)
		}
	}
	return result
}

// pairsByCluster reports whether the clusters of the two sides can be told apart by name. A side with one cluster
// pairs with any other, unless it is a source and the other side has that very cluster among several.
func pairsByCluster(left, right []*manifest.Object) bool {
	sides := [2][]*manifest.Object{left, right}
	clusters := [2]map[string]bool{{}, {}}
	for side, objects := range sides {
		for _, object := range objects {
			clusters[side][object.Cluster] = true
		}
	}
	for side, objects := range sides {
		if len(clusters[side]) != 1 {
			continue
		}
		only := objects[0]
		other := clusters[1-side]
		return len(other) > 1 && other[only.Cluster] && (only.Step != "" || only.Cluster != "")
	}
	return true
}

// pair matches objects by cluster, group, kind, namespace and name, and those that repeat in order. The pairs come
// in the order of [kube.Sort].
func (c *comparison) pair(sides [2][]*manifest.Object) []pair {
	var all []*manifest.Object
	isRight := make(map[*manifest.Object]bool, len(sides[1]))
	for side, objects := range sides {
		for _, object := range objects {
			kube.Lift(object)
			c.place(object, c.catalogs[side])
			if !c.LeavesOut(object) {
				all = append(all, object)
				isRight[object] = side == 1
			}
		}
	}
	kube.Sort(all)
	type key struct {
		cluster string
		id      manifest.Identity
	}
	var pairs []pair
	waiting := make(map[key][]int, len(sides[0]))
	for _, object := range all {
		name := key{c.clusterOf(object), object.Identity()}
		switch queue := waiting[name]; {
		case !isRight[object]:
			waiting[name] = append(queue, len(pairs))
			pairs = append(pairs, pair{object, nil})
		case len(queue) > 0:
			waiting[name] = queue[1:]
			pairs[queue[0]][1] = object
		case !c.OnlyLeft:
			pairs = append(pairs, pair{nil, object})
		}
	}
	return pairs
}

func (c *comparison) clusterOf(object *manifest.Object) string {
	if c.byCluster {
		return object.Cluster
	}
	return ""
}

// place gives an object the namespace that it would be stored in.
func (c *comparison) place(object *manifest.Object, catalog *kube.Catalog) {
	metadata := object.Root.Get("metadata")
	namespace := metadata.Get("namespace")
	namesNone := namespace == nil || namespace.Kind <= manifest.String && namespace.Text == ""
	switch {
	case !catalog.Namespaced(object):
		metadata.Delete("namespace")
	case c.Namespace != "" && metadata.Is(manifest.Map) && namesNone:
		metadata.Set("namespace", manifest.NewString(c.Namespace))
	}
}

// compare returns nil for a pair with no difference. It compares with the defaults written out, so that a change
// shows the value in force on either side, and then reduces what is shown to the canonical form.
func (c *comparison) compare(p pair) *Object {
	ignored := c.dropAdditions(p)
	c.catalogs[0].Align(p[0], p[1])
	if c.isWrittenAlike(p) {
		return nil
	}
	named := cmp.Or(p[1], p[0])
	difference := Object{APIVersion: named.APIVersion(), Kind: named.Kind(), Cluster: c.clusterOf(named)}
	ignored = append(ignored, ignoredPaths(c.Ignore, named)...)
	// A rule may remove the fields that an object, or a Secret, is known by.
	if len(ignored) > 0 {
		c.identify(p, &difference)
	}
	for side, object := range p {
		if object == nil {
			continue
		}
		c.catalogs[side].Complete(object)
		for _, path := range ignored {
			remove(object.Root, path)
		}
	}
	addPolicies(p)
	if p[0] != nil && p[1] != nil && isSame(p[0].Root, p[1].Root) {
		return nil
	}
	c.identify(p, &difference)
	difference.Status, difference.Changes = changesOf(p, c.ShowSecrets)
	c.reduce(p, &difference)
	if !c.ShowSecrets {
		mask(&difference)
	}
	return &difference
}

// isWrittenAlike spares most pairs their defaults, which could only be the same.
func (c *comparison) isWrittenAlike(p pair) bool {
	return p[0] != nil && p[1] != nil && isSame(p[0].Root, p[1].Root) && !policiesDiffer(p) &&
		c.catalogs[0].CustomSchema(p[0]) == c.catalogs[1].CustomSchema(p[1])
}

func isSame(left, right *manifest.Node) bool {
	return left.Equal(right) && !left.Contains(rendered.Placeholder) && !right.Contains(rendered.Placeholder)
}

// identify marks what is protected in a pair, and names the difference as far as a report may.
func (c *comparison) identify(p pair, difference *Object) {
	for _, object := range p {
		if object == nil {
			continue
		}
		id := object.Identity()
		if !c.ShowSecrets {
			c.protect(object)
			id = secret.Identity(object)
		}
		if difference.Name == "" || id.Name == secret.Masked {
			difference.Name = id.Name
		}
		if difference.Namespace == "" || id.Namespace == secret.Masked {
			difference.Namespace = id.Namespace
		}
	}
}

func (c *comparison) protect(object *manifest.Object) {
	secret.MarkSecretValues(object.Root)
	if object.Step == "" {
		c.Secrets.MarkKnown(object.Root)
	}
}

// reduce drops the defaults from the objects, and so from the changed values, unless nothing would be left of one.
func (c *comparison) reduce(p pair, difference *Object) {
	for side, object := range p {
		if object == nil {
			continue
		}
		complete := make([]*manifest.Node, len(difference.Changes))
		for i := range difference.Changes {
			complete[i] = difference.Changes[i].sides()[side].Value.Clone()
		}
		c.catalogs[side].Reduce(object)
		for i := range difference.Changes {
			shown := difference.Changes[i].sides()[side]
			if shown.Value.Is(manifest.Map) && len(shown.Value.Fields) == 0 {
				shown.Value = complete[i]
			}
		}
		*difference.sides()[side] = Side{object.Root, object.Range(nil)}
	}
}

func (o *Object) sides() [2]*Side { return [2]*Side{&o.Left, &o.Right} }
func (c *Change) sides() [2]*Side { return [2]*Side{&c.Left, &c.Right} }
