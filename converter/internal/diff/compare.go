// Package diff pairs the objects of two sides and compares them as the API server would store them.
package diff

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/parallel"
	"github.com/kubeplain/kubeplain/internal/secret"
)

// Options are the settings of a comparison.
type Options struct {
	// Namespace stands in where a namespaced object names none.
	Namespace string
	Ignore    []Ignore
	// ShowSecrets turns masking off.
	ShowSecrets bool
	// Secrets are vault and sensitive values, which are masked wherever they stand.
	Secrets *secret.Set
	// CRDs define custom resources, besides the CRDs on either side.
	CRDs []*manifest.Object
}

// pair is an object on the left and on the right. One may be nil.
type pair [2]*manifest.Object

// comparison is what all pairs share.
type comparison struct {
	Options
	// catalogs has one catalog for each side, in which that side's own CRDs win.
	catalogs [2]*kube.Catalog
}

// Compare returns what differs from left to right. It may change the objects.
func Compare(left, right []*manifest.Object, options Options) Result {
	c := comparison{options, [2]*kube.Catalog{
		kube.NewCatalog(slices.Concat(right, options.CRDs, left)), kube.NewCatalog(slices.Concat(left, options.CRDs, right)),
	}}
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

// pair matches objects by group, kind, namespace and name, and those that repeat in order. The pairs come in the
// order of [kube.Sort].
func (c *comparison) pair(sides [2][]*manifest.Object) (pairs []pair) {
	var all []*manifest.Object
	isRight := make(map[*manifest.Object]bool, len(sides[1]))
	for side, objects := range sides {
		for _, object := range objects {
			kube.Lift(object)
			c.place(object, c.catalogs[side])
			if !c.LeavesOut(object) {
				all, isRight[object] = append(all, object), side == 1
			}
		}
	}
	kube.Sort(all)
	waiting := make(map[manifest.Identity][]int, len(sides[0]))
	for _, object := range all {
		id := object.Identity()
		switch queue := waiting[id]; {
		case !isRight[object]:
			waiting[id], pairs = append(queue, len(pairs)), append(pairs, pair{object, nil})
		case len(queue) > 0:
			waiting[id], pairs[queue[0]][1] = queue[1:], object
		default:
			pairs = append(pairs, pair{nil, object})
		}
	}
	return pairs
}

// place gives an object the namespace that it would be stored in.
func (c *comparison) place(object *manifest.Object, catalog *kube.Catalog) {
	metadata := object.Root.Get("metadata")
	switch namespace := metadata.Get("namespace"); {
	case !catalog.Namespaced(object):
		metadata.Delete("namespace")
	case c.Namespace != "" && metadata.Is(manifest.Map) && (namespace == nil || namespace.Kind <= manifest.String && namespace.Text == ""):
		metadata.Set("namespace", manifest.NewString(c.Namespace))
	}
}

// compare returns nil for a pair with no difference. It compares with the defaults written out, so that a change
// shows the value in force on either side, and then reduces what is shown to the canonical form.
func (c *comparison) compare(p pair) *Object {
	kube.Align(p[0], p[1])
	named := p[1]
	if named == nil {
		named = p[0]
	}
	difference := Object{APIVersion: named.APIVersion(), Kind: named.Kind(), Namespace: named.Namespace(), Name: named.Name()}
	ignored := ignoredPaths(c.Ignore, named)
	m := masker{known: c.Secrets}
	for side, object := range p {
		if object != nil {
			if c.catalogs[side].Complete(object); len(ignored) > 0 {
				m.findSecrets(object.Root) // a rule may remove the fields that a Secret is known by
			}
			for _, path := range ignored {
				remove(object.Root, path)
			}
		}
	}
	switch {
	case p[0] == nil:
		difference.Status = Added
	case p[1] == nil:
		difference.Status = Removed
	case p[0].Root.Equal(p[1].Root):
		return nil
	default:
		difference.Status, difference.Changes = Changed, changesOf(p)
	}
	c.reduce(p, &difference)
	if !c.ShowSecrets {
		m.mask(&difference)
	}
	return &difference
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
			if shown := difference.Changes[i].sides()[side]; shown.Value.Is(manifest.Map) && len(shown.Value.Fields) == 0 {
				shown.Value = complete[i]
			}
		}
		*difference.sides()[side] = Side{object.Root, object.Range(nil)}
	}
}

func (o *Object) sides() [2]*Side { return [2]*Side{&o.Left, &o.Right} }
func (c *Change) sides() [2]*Side { return [2]*Side{&c.Left, &c.Right} }
