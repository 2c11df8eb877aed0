package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/resources"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// cluster names the cluster that a step is for.
func (i *instance) cluster() string {
	if i.block.Kind == "module" || !i.module.changesCluster(i.block) {
		return ""
	}
	name, key := i.block.Provider()
	return i.module.clusterOf(name) + i.providerIndex(key)
}

// providerIndex spells the index of a provider configuration that has for_each.
func (i *instance) providerIndex(key hclsyntax.Expression) string {
	if key == nil {
		return ""
	}
	v := i.module.eval.Value(key, i)
	index := value.Index(v)
	if !v.IsKnown() || !value.MarksOf(v.Marks()).Has(rendered.Protected) {
		return index
	}
	positions := i.module.run.hiddenKeys
	if _, found := positions[index]; !found {
		positions[index] = len(positions)
	}
	return value.Index(hiddenKey(positions[index]))
}

// clusterOf follows a provider's name to the module that configures it.
func (m *module) clusterOf(name config.ProviderName) string {
	if own, found := m.clusters()[name]; found {
		return own
	}
	if m.caller == nil {
		return name.Alias
	}
	if attribute := m.caller.block.Attributes["providers"]; attribute != nil {
		if passed, ok := attribute.Expr.(*hclsyntax.ObjectConsExpr); ok {
			for _, item := range passed.Items {
				if inner, _ := config.ProviderNamed(item.KeyExpr); inner == name {
					outer, key := config.ProviderNamed(item.ValueExpr)
					return m.parent().clusterOf(outer) + m.caller.providerIndex(key)
				}
			}
		}
	}
	return m.parent().clusterOf(name)
}

// clusters returns the cluster of each provider configuration that the module has itself. Those with the same alias
// and no settings that differ, or with the same known endpoint, are one cluster. It has the first of their aliases, so
// "" if one is a default.
func (m *module) clusters() map[config.ProviderName]string {
	if m.clusterNames != nil {
		return m.clusterNames
	}
	m.clusterNames = map[config.ProviderName]string{}
	configurations := slices.DeleteFunc(slices.Clone(m.config.Providers), func(block *hclsyntax.Block) bool {
		local := config.NameOfProvider(block).Local
		return !resources.IsClusterProvider(cmp.Or(m.config.ProviderSources[local], local)) || isProxy(block)
	})
	if m.caller != nil {
		m.parent().clusters() // the endpoints of outer modules come first
	}
	slices.SortStableFunc(configurations, func(a, b *hclsyntax.Block) int {
		return strings.Compare(config.NameOfProvider(a).Alias, config.NameOfProvider(b).Alias)
	})
	var providers []provider
	for _, block := range configurations {
		providers = append(providers, m.readProvider(block))
		m.run.configurations = append(m.run.configurations, configuration{module: m, block: block})
	}
	for _, group := range groupProviders(providers) {
		m.nameCluster(group)
	}
	return m.clusterNames
}

// providerGroup has the configurations of a module that are taken for one cluster.
type providerGroup struct {
	providers []provider
	stated    cluster.Endpoint
	// name is their alias. If another group has that too, it starts with the name of the first provider.
	name string
}

// groupProviders puts configurations with one alias together, unless their settings differ. The kubernetes provider
// comes first, so that the names do not depend on the written order.
func groupProviders(providers []provider) (groups []*providerGroup) {
	rank := func(p provider) string { return strings.TrimPrefix(p.name.Local, "kubernetes") }
	slices.SortStableFunc(providers, func(a, b provider) int {
		return cmp.Or(strings.Compare(a.name.Alias, b.name.Alias), strings.Compare(rank(a), rank(b)))
	})
	byAlias := map[string][]*providerGroup{}
	for _, p := range providers {
		alias := p.name.Alias
		admits := func(group *providerGroup) bool { return !group.stated.Differs(p.stated) }
		at := slices.IndexFunc(byAlias[alias], admits)
		if at < 0 {
			at = len(byAlias[alias])
			group := &providerGroup{name: alias}
			if at > 0 {
				group.name = strings.TrimSuffix(p.name.Local+"."+alias, ".")
			}
			byAlias[alias] = append(byAlias[alias], group)
			groups = append(groups, group)
		}
		group := byAlias[alias][at]
		group.providers = append(group.providers, p)
		group.stated = group.stated.With(p.stated)
	}
	return groups
}

// nameCluster settles the cluster of a group.
func (m *module) nameCluster(group *providerGroup) {
	r := m.run
	name := strings.Trim(m.place.address+"."+group.name, ".")
	known := slices.DeleteFunc(slices.Clone(group.providers), func(p provider) bool { return !p.isKnown })
	for _, p := range known {
		earlier, isNamed := r.endpoints[p.endpoint]
		switch {
		case isNamed && !r.result.Endpoints[earlier].Differs(group.stated):
			name = earlier
		case p.endpoint == (cluster.Endpoint{}) && group.name == "" && len(r.endpoints) == 0:
			name = "" // the current context, which a root module without configuration uses too
		}
	}
	for _, p := range known {
		// Two aliases that say nothing of their clusters may still be set apart by what is not read here.
		if p.endpoint != (cluster.Endpoint{}) || group.name == "" {
			r.endpoints[p.endpoint] = name
		}
	}
	for _, p := range group.providers {
		m.clusterNames[p.name] = name
	}
	if r.result.Endpoints == nil {
		r.result.Endpoints = map[string]cluster.Endpoint{}
	}
	r.result.Endpoints[name] = r.result.Endpoints[name].With(group.stated)
}

// isProxy reports whether a provider block configures nothing, and so only declares what a caller passes in.
func isProxy(block *hclsyntax.Block) bool {
	for name := range block.Body.Attributes {
		if name != "alias" && name != "version" {
			return false
		}
	}
	return len(block.Body.Blocks) == 0
}
