package resources

import (
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	yaml "go.yaml.in/yaml/v3"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
)

// maxHops bounds how many locals and calls are followed to find where a value is written.
const maxHops = 8

// Origin is where a value is written.
type Origin struct {
	At    render.Range
	parts func() map[string]Origin
}

// Parts returns where the parts of the value are written, by key or index, as far as the source shows that.
func (o Origin) Parts() map[string]Origin {
	if o.parts == nil {
		return nil
	}
	return o.parts()
}

// OriginOf returns the origin of the value of an expression, which may be nil.
func (i *Instance) OriginOf(x hclsyntax.Expression, at render.Range) Origin {
	return Origin{At: at, parts: func() map[string]Origin {
		parts := map[string]Origin{}
		i.addOrigins(parts, x, 0)
		return parts
	}}
}

func (i *Instance) addOrigins(parts map[string]Origin, x hclsyntax.Expression, hops int) {
	i.Eval.Budget.Step()
	if hops > maxHops {
		return
	}
	switch x := x.(type) {
	case *hclsyntax.ParenthesesExpr, *hclsyntax.ScopeTraversalExpr, *hclsyntax.TemplateWrapExpr:
		i.addOrigins(parts, i.Follow(x), hops+1)
	case *hclsyntax.TupleConsExpr:
		for position, item := range x.Exprs {
			parts[strconv.Itoa(position)] = i.OriginOf(item, syntax.Range(item.Range()))
		}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range x.Items {
			parts[syntax.Literal(item.KeyExpr)] = i.OriginOf(item.ValueExpr, syntax.Range(item.KeyExpr.Range()))
		}
	case *hclsyntax.FunctionCallExpr:
		for _, arg := range x.Args {
			switch x.Name {
			case "merge":
				i.addOrigins(parts, arg, hops+1)
			case "yamldecode", "provider::kubernetes::manifest_decode":
				i.addDecodedOrigins(parts, arg)
			}
		}
	}
}

func (i *Instance) addDecodedOrigins(parts map[string]Origin, source hclsyntax.Expression) {
	text, _ := i.Eval.Value(source, i.Block.Scope).Unmark()
	if !text.IsKnown() || text.IsNull() || text.Type() != cty.String {
		return
	}
	var document yaml.Node
	lines, located := i.Eval.Lines(text.AsString())
	if located && yaml.Unmarshal([]byte(text.AsString()), &document) == nil && len(document.Content) == 1 {
		addYAMLOrigins(parts, document.Content[0], lines)
	}
}

func addYAMLOrigins(parts map[string]Origin, node *yaml.Node, lines rendered.LineMap) {
	for position, item := range node.Content {
		name := strconv.Itoa(position)
		line := item.Line
		if node.Kind == yaml.MappingNode {
			if position%2 == 0 {
				continue
			}
			name = node.Content[position-1].Value
			line = node.Content[position-1].Line
		}
		parts[name] = Origin{At: lines.Source(line), parts: func() map[string]Origin {
			inner := map[string]Origin{}
			addYAMLOrigins(inner, item, lines)
			return inner
		}}
	}
}
