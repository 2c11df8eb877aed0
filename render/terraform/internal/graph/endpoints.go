package graph

import (
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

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

// provider is a configuration of a cluster's provider, with where it leads.
type provider struct {
	name config.ProviderName
	// endpoint shows that two configurations are for one cluster, if it is known.
	endpoint cluster.Endpoint
	isKnown  bool
	// stated shows that they are for two.
	stated cluster.Endpoint
}

func (m *module) readProvider(block *hclsyntax.Block) provider {
	m.eval.Budget.Step()
	p := provider{name: config.NameOfProvider(block)}
	settings, isWritten := providerSettings(block.Body)
	if !isWritten {
		return p
	}
	isKnown := settings["config_paths"] == nil && settings["kubeconfig_raw"] == nil && settings[forEach] == nil
	read := func(names ...string) (text, stated string) {
		isStated := true
		for _, name := range names {
			if settings[name] == nil {
				continue
			}
			v, marks := m.eval.Value(settings[name], m).Unmark()
			if !v.IsKnown() || value.MarksOf(marks).Has(rendered.Placeholder) {
				isKnown = false
				isStated = false
			} else if !v.IsNull() {
				part, _ := value.Text(v)
				text += part
				isStated = isStated && !value.MarksOf(marks).Has(rendered.Protected)
			}
		}
		if isStated {
			stated = text
		}
		return text, stated
	}
	p.endpoint.Host, p.stated.Host = read("host")
	p.endpoint.Context, p.stated.Context = read("config_context", "context")
	p.endpoint.Entry, p.stated.Entry = read("config_context_cluster")
	p.endpoint.Kubeconfig, p.stated.Kubeconfig = read("config_path", "kubeconfig_path")
	p.endpoint.Kubeconfig = strings.TrimPrefix(p.endpoint.Kubeconfig, cluster.DefaultKubeconfig)
	p.stated.Host = cluster.PlainHost(p.stated.Host)
	p.stated.Kubeconfig = m.plainKubeconfig(p.stated.Kubeconfig)
	p.isKnown = isKnown && (p.endpoint != cluster.Endpoint{} || block.Body.Attributes["alias"] == nil)
	return p
}

// plainKubeconfig gives the spellings of a path one form: absolute, or from the home folder, whose place is not known.
func (m *module) plainKubeconfig(path string) string {
	if cluster.IsNodeKubeconfig(path) {
		return cluster.DefaultKubeconfig
	}
	if _, name, found := strings.Cut(filepath.ToSlash(path), "/.kube/"); found {
		return "~/.kube/" + name
	}
	if path == "" || strings.HasPrefix(path, "~") {
		return path
	}
	return m.eval.Files.Abs(m.eval.Path(path))
}
