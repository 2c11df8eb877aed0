package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/resources"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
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

// clusters returns the cluster of each provider configuration that the module has itself. Those with the same alias,
// or with the same known endpoint, are one cluster. It has the first of their aliases, so "" if one is a default.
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
	for _, block := range configurations {
		m.nameCluster(config.NameOfProvider(block).Alias, configurations)
		m.clusterNames[config.NameOfProvider(block)] = m.clusterNames[aliasOnly(block)]
		m.run.configurations = append(m.run.configurations, configuration{module: m, block: block})
	}
	return m.clusterNames
}

func aliasOnly(block *hclsyntax.Block) config.ProviderName {
	return config.ProviderName{Alias: config.NameOfProvider(block).Alias}
}

// nameCluster settles the cluster of all configurations with an alias, unless that is done.
func (m *module) nameCluster(alias string, configurations []*hclsyntax.Block) {
	key := config.ProviderName{Alias: alias}
	if _, done := m.clusterNames[key]; done {
		return
	}
	name := strings.Trim(m.place.address+"."+alias, ".")
	var endpoints []endpoint
	for _, block := range configurations {
		m.eval.Budget.Step()
		if found, known := m.endpointOf(block.Body); known && aliasOnly(block) == key {
			endpoints = append(endpoints, found)
		}
	}
	for _, found := range endpoints {
		if earlier, isNamed := m.run.endpoints[found]; isNamed {
			name = earlier
		} else if found == (endpoint{}) && alias == "" && len(m.run.endpoints) == 0 {
			name = "" // the current context, which a root module without configuration uses too
		}
	}
	for _, found := range endpoints {
		// Two aliases that say nothing of their clusters may still be set apart by what is not read here.
		if found != (endpoint{}) || alias == "" {
			m.run.endpoints[found] = name
		}
	}
	m.clusterNames[key] = name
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

// endpoint is what a provider configuration says of its cluster.
type endpoint struct {
	host       string
	context    string
	kubeconfig string
}

// providerSettings returns the arguments of a provider block, with those that helm nests, if they are written out.
func providerSettings(body *hclsyntax.Body) (settings map[string]hclsyntax.Expression, isWritten bool) {
	settings = map[string]hclsyntax.Expression{}
	for _, inner := range append(config.Nested(body, "kubernetes"), body) { // helm 2 has a block
		for name, attribute := range inner.Attributes {
			settings[name] = attribute.Expr
		}
	}
	if nested := settings["kubernetes"]; nested != nil { // helm 3 has an object
		object, isWritten := nested.(*hclsyntax.ObjectConsExpr)
		if !isWritten {
			return settings, false
		}
		for _, item := range object.Items {
			settings[syntax.Literal(item.KeyExpr)] = item.ValueExpr
		}
	}
	return settings, true
}

func (m *module) endpointOf(body *hclsyntax.Body) (found endpoint, known bool) {
	settings, isWritten := providerSettings(body)
	if !isWritten {
		return found, false
	}
	known = settings["config_paths"] == nil && settings["kubeconfig_raw"] == nil && settings[forEach] == nil
	read := func(names ...string) string {
		text := ""
		for _, name := range names {
			if settings[name] == nil {
				continue
			}
			v, marks := m.eval.Value(settings[name], m).Unmark()
			if !v.IsKnown() || value.MarksOf(marks).Has(rendered.Placeholder) {
				known = false
			} else if !v.IsNull() {
				part, _ := value.Text(v)
				text += part
			}
		}
		return text
	}
	found.host = read("host")
	found.context = read("config_context", "context", "config_context_cluster")
	found.kubeconfig = strings.TrimPrefix(read("config_path", "kubeconfig_path"), "~/.kube/config")
	return found, known && (found != endpoint{} || body.Attributes["alias"] == nil)
}
