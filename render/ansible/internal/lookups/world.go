package lookups

import (
	"cmp"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/describe"
	"github.com/kubeplain/kubeplain/render/ansible/internal/k8s"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func worldLookups() []*jinja.Builtin {
	return []*jinja.Builtin{
		templar.DefineLookup("k8s", "kind, api_version?, namespace?, resource_name?, label_selector?, field_selector?",
			"The objects of --cluster; without it, none.", objects).
			Alias("kubernetes.core.k8s community.kubernetes.k8s"),
		templar.DefineLookup("kustomize", "dir?", "What a kustomization builds.", kustomization).
			Alias("kubernetes.core.kustomize"),
		templar.DefineLookup("inventory_hostnames", "*patterns",
			"The hosts that match. A lone template needs `-i` for it.", hostNames),
	}
}

func hostNames(t *templar.Templar, c *call) []value {
	if t.World != nil {
		if names, known := t.World.HostNames(lists.Map(c.Rest, c.Str)); known {
			return py.ListOf(names).Items()
		}
	}
	c.Missing(py.Unknown, render.Unknown{
		Name:   "lookup('inventory_hostnames')",
		Reason: "there is no inventory",
		Hint:   "give one with -i",
	}).Trip()
	return nil
}

func objects(t *templar.Templar, c *call) []value {
	text := func(name string) string { return c.Str(py.Known(cmp.Or[value](c.Option(name, nil), ""))) }
	if t.World != nil {
		if info, known := t.World.ClusterInfo(text("cluster_info")); known {
			return []value{info}
		}
	}
	if text("cluster_info") != "" {
		c.Unknowable("lookup('k8s', cluster_info="+py.Quote(text("cluster_info"))+")", "only a real cluster can tell").
			Trip()
	} else if t.World == nil {
		return nil
	}
	id := k8s.Identity{
		APIVersion: cmp.Or(text("api_version"), "v1"),
		Kind:       text("kind"),
		Namespace:  text("namespace"),
		Name:       text("resource_name"),
	}
	return t.World.Objects(k8s.Query{
		Identity: id,
		Cluster:  describe.Cluster(t, c.Option("context", nil), c.Option("kubeconfig", nil), c.Option("host", nil)),
		Labels:   []string{text("label_selector")},
		Fields:   []string{text("field_selector")},
	})
}
