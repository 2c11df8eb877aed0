package graph

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
)

// configuration is a provider block in a module instance.
type configuration struct {
	module *module
	block  *hclsyntax.Block
}

// endpointSettings are the settings of a provider that choose its cluster.
var endpointSettings = []string{
	"host", "config_context", "config_context_cluster", "context", "config_path", "config_paths", "kubeconfig_path",
	forEach,
}

// addClusterPremises records where each provider configuration leads, if the steps go to several clusters. Those
// pair by alias, and the cluster behind an alias may change.
func (r *run) addClusterPremises(describes bool) {
	clusters := map[string]bool{}
	for _, step := range r.result.Steps {
		switch step.Action.(type) {
		case cluster.LeftOut, cluster.HandedOver, cluster.Premise:
		default:
			clusters[step.Cluster] = true
		}
	}
	if len(clusters) < 2 {
		return
	}
	for _, c := range r.configurations {
		name := config.NameOfProvider(c.block)
		at := syntax.Range(c.block.DefRange())
		var premise cluster.Premise
		if describes {
			premise.Arguments = c.describe().At(at)
		}
		r.result.Steps = append(r.result.Steps, cluster.Step{
			Name:   strings.TrimSuffix(c.module.place.attribute("provider", name.Local, name.Alias).address, "."),
			Type:   "provider",
			At:     at,
			Action: premise,
		})
	}
}

func (c configuration) describe() *manifest.Node {
	d := &description{module: c.module}
	settings, isWritten := providerSettings(c.block.Body)
	names := endpointSettings
	if !isWritten {
		names = []string{"kubernetes"}
	}
	node := manifest.NewMap()
	for _, name := range names {
		if settings[name] != nil {
			// An object that is not written out may hold credentials too.
			node.Set(name, d.ofExpression(settings[name], c.module, !isWritten))
		}
	}
	c.module.run.addLinked(node, d.links, syntax.Range(c.block.DefRange()))
	return node
}
