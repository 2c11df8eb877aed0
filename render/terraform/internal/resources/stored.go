package resources

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
	"github.com/kubeplain/kubeplain/render/terraform/internal/typed"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// Stored returns what a resource did to its cluster, from the attributes that a state has of it. The action is nil if
// there is an error.
func Stored(e *eval.Evaluator, resourceType, address string, attributes cty.Value, at render.Range) (
	cluster.Action, render.Diagnostics,
) {
	e.Measure(attributes)
	tree := Tree(attributes, Origin{At: at})
	if t := typed.Find(resourceType); t != nil && t.IsRendered() && tree.Is(manifest.Map) {
		return t.Stored(tree), nil
	}
	if resourceType == HelmRelease {
		// The provider computes these from all values, and marks none of them.
		for _, name := range []string{"metadata", "manifest", "resources"} {
			tree.Get(name).Mark(rendered.Protected)
		}
	}
	if renderers[resourceType] == nil || resourceType == HelmRelease {
		return cluster.NotRendered{Reason: "a state has only its attributes", Arguments: tree}, nil
	}
	i := storedInstance(e, address, attributes, at)
	action := renderers[resourceType](i)
	if apply, isApply := action.(cluster.Apply); isApply {
		revealIdentity(apply.Objects[0].Root, tree)
	}
	for n := range i.Diagnostics {
		i.Diagnostics[n].Message = address + ": " + i.Diagnostics[n].Message
	}
	return action, i.Diagnostics
}

// storedInstance returns an instance whose arguments are the attributes in a state.
func storedInstance(e *eval.Evaluator, address string, attributes cty.Value, at render.Range) *Instance {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	bare, marks := attributes.Unmark()
	values := map[string]cty.Value{}
	if !bare.IsNull() && bare.Type().IsObjectType() {
		values = bare.AsValueMap()
	}
	for name := range values {
		place := &hclsyntax.LiteralValueExpr{SrcRange: hcl.Range{Filename: at.File}}
		body.Attributes[name] = &hclsyntax.Attribute{Name: name, Expr: place}
	}
	return &Instance{
		Eval:    e,
		Address: address,
		Block:   eval.Block{Body: body, Scope: eval.Constants{}, At: at},
		Argument: func(name string, ty cty.Type) cty.Value {
			v, found := values[name]
			if !found {
				return cty.NullVal(ty)
			}
			return e.AsArgument(value.Widen(v).WithMarks(marks), name, at, ty)
		},
		Written: func(string) hclsyntax.Expression { return nil },
		Follow:  func(hclsyntax.Expression) hclsyntax.Expression { return nil },
	}
}

// revealIdentity takes the marks off what the kubectl provider repeats in plain attributes. A state marks the whole
// yaml_body as sensitive, and objects could not be told apart in a report.
func revealIdentity(root, attributes *manifest.Node) {
	for attribute, node := range map[string]*manifest.Node{
		"api_version": root.Get("apiVersion"),
		"kind":        root.Get("kind"),
		"name":        root.Get("metadata", "name"),
		"namespace":   root.Get("metadata", "namespace"),
	} {
		if plain := attributes.Get(attribute); plain != nil && node != nil && plain.Equal(node) {
			node.Marks = plain.Marks
		}
	}
}
