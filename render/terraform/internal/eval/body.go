package eval

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// Block is a block's body with the scope of its expressions.
type Block struct {
	Type   string
	Labels []string
	Body   *hclsyntax.Body
	Scope  Scope
	At     render.Range
	// Unexpanded is set for a dynamic block whose for_each is not known, or not valid, and is that value. Body is then
	// the dynamic block's own, with for_each and content.
	Unexpanded *cty.Value
}

// NestedBlocks returns the blocks inside a block in written order, with those that dynamic blocks make.
func (e *Evaluator) NestedBlocks(outer Block) (blocks []Block) {
	for _, source := range outer.Body.Blocks {
		block := Block{
			Type:   source.Type,
			Labels: source.Labels,
			Body:   source.Body,
			Scope:  outer.Scope,
			At:     syntax.Range(source.TypeRange),
		}
		if source.Type == "dynamic" && len(source.Labels) == 1 {
			blocks = append(blocks, e.expandDynamic(block)...)
		} else {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func (e *Evaluator) expandDynamic(dynamic Block) (blocks []Block) {
	dynamic.Type = dynamic.Labels[0]
	dynamic.Labels = nil
	iterator := dynamic.Type
	if attribute := dynamic.Body.Attributes["iterator"]; attribute != nil {
		iterator = cmp.Or(syntax.Literal(attribute.Expr), iterator)
	}
	collection := e.dynamicCollection(dynamic)
	bare, marks := value.Widen(collection).Unmark()
	if !bare.IsKnown() || len(value.Causes(marks)) > 0 {
		dynamic.Unexpanded = &collection
		return []Block{dynamic}
	}
	forEach := dynamic.Body.Attributes["for_each"].Expr
	for key, item := range bare.Elements() {
		e.Budget.Step()
		each := cty.ObjectVal(map[string]cty.Value{"key": key, "value": item}).WithMarks(marks)
		for _, content := range dynamic.Body.Blocks {
			block := dynamic
			block.Body = content.Body
			block.Scope = &iteratorScope{outer: dynamic.Scope, name: iterator, each: each, forEach: forEach}
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func (e *Evaluator) dynamicCollection(dynamic Block) cty.Value {
	collection := cty.NullVal(cty.DynamicPseudoType)
	if attribute := dynamic.Body.Attributes["for_each"]; attribute != nil {
		collection = value.Force(e.Value(attribute.Expr, dynamic.Scope), render.ShapeList)
	}
	if bare, _ := collection.Unmark(); bare.IsKnown() && (bare.IsNull() || !bare.CanIterateElements()) {
		return value.Failed(*render.Errorf(dynamic.At, render.CodeEvaluation,
			"the for_each of a dynamic block must be a collection, not %s", value.Describe(bare)))
	}
	return collection
}

// iteratorScope adds the iterator of a dynamic block to a scope.
type iteratorScope struct {
	outer   Scope
	name    string
	each    cty.Value
	forEach hclsyntax.Expression
}

func (s *iteratorScope) Resolve(reference hcl.Traversal) (cty.Value, int, error) {
	if reference.RootName() == s.name {
		return s.each, 1, nil
	}
	return s.outer.Resolve(reference)
}

// IteratorSource returns the for_each behind a name, with its scope, if the name is that of a dynamic block's iterator.
func IteratorSource(scope Scope, name string) (forEach hclsyntax.Expression, outer Scope) {
	for inner, ok := scope.(*iteratorScope); ok; inner, ok = inner.outer.(*iteratorScope) {
		if inner.name == name {
			return inner.forEach, inner.outer
		}
	}
	return nil, nil
}

// OuterScope returns a scope without the iterators of dynamic blocks.
func OuterScope(scope Scope) Scope {
	if inner, ok := scope.(*iteratorScope); ok {
		return OuterScope(inner.outer)
	}
	return scope
}
