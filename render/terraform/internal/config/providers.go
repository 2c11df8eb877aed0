package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
)

// ProviderName names a provider configuration inside a module, as kubectl.hub does.
type ProviderName struct {
	Local string
	Alias string
}

// ProviderNamed reads a reference to a provider configuration. Key is the index of one that has for_each, or nil.
func ProviderNamed(x hclsyntax.Expression) (name ProviderName, key hclsyntax.Expression) {
	switch x := x.(type) {
	case *hclsyntax.ObjectConsKeyExpr:
		return ProviderNamed(x.Wrapped)
	case *hclsyntax.IndexExpr:
		name, _ = ProviderNamed(x.Collection)
		return name, x.Key
	case *hclsyntax.ScopeTraversalExpr:
		name.Local = x.Traversal.RootName()
		for _, step := range x.Traversal[1:] {
			switch step := step.(type) {
			case hcl.TraverseAttr:
				name.Alias = step.Name
			case hcl.TraverseIndex:
				key = &hclsyntax.LiteralValueExpr{Val: step.Key, SrcRange: step.SrcRange}
			}
		}
		return name, key
	}
	name.Local, name.Alias, _ = strings.Cut(syntax.Literal(x), ".")
	return name, nil
}

// Provider returns the configuration that a resource names, or the one that its type implies.
func (b *Block) Provider() (name ProviderName, key hclsyntax.Expression) {
	if attribute := b.Attributes["provider"]; attribute != nil {
		return ProviderNamed(attribute.Expr)
	}
	name.Local, _, _ = strings.Cut(b.Type, "_")
	return name, nil
}

// NameOfProvider returns the name that a provider block declares.
func NameOfProvider(block *hclsyntax.Block) ProviderName {
	name := ProviderName{Local: block.Labels[0]}
	if alias := block.Body.Attributes["alias"]; alias != nil {
		name.Alias = syntax.Literal(alias.Expr)
	}
	return name
}

func (m *Module) addProvider(block *hclsyntax.Block, override bool) {
	if len(block.Labels) != 1 {
		return
	}
	earlier := slices.IndexFunc(m.Providers, func(other *hclsyntax.Block) bool {
		return NameOfProvider(other) == NameOfProvider(block)
	})
	if !override || earlier < 0 {
		m.Providers = append(m.Providers, block)
		return
	}
	changed := *m.Providers[earlier]
	changed.Body = merged(changed.Body, block.Body)
	m.Providers[earlier] = &changed
}

func (m *Module) addProviderSources(settings *hclsyntax.Body) {
	for _, required := range Nested(settings, "required_providers") {
		for name, attribute := range required.Attributes {
			object, ok := attribute.Expr.(*hclsyntax.ObjectConsExpr)
			if !ok {
				continue
			}
			for _, item := range object.Items {
				if syntax.Literal(item.KeyExpr) == "source" {
					m.ProviderSources[name] = syntax.Literal(item.ValueExpr)
				}
			}
		}
	}
}
