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
	matches := c.match([2][]*manifest.Object{left, right})
	parallel.Each(len(matches), func(i int) bool {
		matches[i].difference = c.compare(matches[i].pair)
		return true
	})
	all := len(matches)
	matches = slices.DeleteFunc(matches, func(m match) bool { return m.difference == nil })
	kube.SortBy(matches, func(m match) manifest.Identity { return m.key.id })
	result := Result{Same: all - len(matches)}
	for _, m := range matches {
		result.Objects = append(result.Objects, *m.difference)
	}
	return result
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
