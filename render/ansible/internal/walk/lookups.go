package walk

import (
	"cmp"

	"github.com/kubeplain/kubeplain/render/ansible/internal/inventory"
	"github.com/kubeplain/kubeplain/render/ansible/internal/k8s"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Lookups returns the lookups that read the cluster or the inventory.
func Lookups() []*jinja.Builtin {
	return []*jinja.Builtin{
		templar.DefineLookup("k8s", "kind, api_version?, namespace?, resource_name?, label_selector?, field_selector?",
			"The objects of --cluster; without it, none.", lookUpObjects).Alias("kubernetes.core.k8s community.kubernetes.k8s"),
		templar.DefineLookup("inventory_hostnames", "*patterns", "The hosts that match.", func(t *templar.Templar, c *jinja.Call) []py.Value {
			if w, ok := t.World.(*walk); ok {
				return py.ListOf(inventory.Names(w.match(lists.Map(c.Rest, c.Str)...))).Items()
			}
			return nil
		}),
	}
}

func lookUpObjects(t *templar.Templar, c *jinja.Call) []py.Value {
	text := func(name string) string { return c.Str(py.Known(cmp.Or[py.Value](c.Option(name, nil), ""))) }
	if text("cluster_info") != "" {
		c.Unknowable("lookup('k8s', cluster_info="+py.Quote(text("cluster_info"))+")", "only a real cluster can tell").Trip()
	}
	w, ok := t.World.(*walk)
	if !ok || w.cluster == nil {
		return nil
	}
	id := k8s.Identity{APIVersion: cmp.Or(text("api_version"), "v1"), Kind: text("kind"), Namespace: text("namespace"), Name: text("resource_name")}
	return w.cluster.Find(c.Runtime, k8s.Query{Identity: id, Labels: []string{text("label_selector")}, Fields: []string{text("field_selector")}})
}
