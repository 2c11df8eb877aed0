package eval

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/trace"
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
func (e *Evaluator) NestedBlocks(outer Block) []Block { return e.BlocksOfType(outer, "") }

// BlocksOfType is [Evaluator.NestedBlocks] for one type of block, or for all if that is empty.
func (e *Evaluator) BlocksOfType(outer Block, blockType string) (blocks []Block) {
	for _, source := range outer.Body.Blocks {
		isDynamic := source.Type == "dynamic" && len(source.Labels) == 1
		if blockType != "" && source.Type != blockType && (!isDynamic || source.Labels[0] != blockType) {
			continue
		}
		block := Block{
			Type:   source.Type,
			Labels: source.Labels,
			Body:   source.Body,
			Scope:  outer.Scope,
			At:     syntax.Range(source.TypeRange),
		}
		if isDynamic {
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
	collection := e.dynamicCollection(dynamic)
	bare, marks := value.Widen(collection).Unmark()
	if !bare.IsKnown() || len(value.Causes(marks)) > 0 {
		dynamic.Unexpanded = &collection
		return []Block{dynamic}
	}
	origin := e.Inputs.Of(dynamic.Body.Attributes["for_each"].Expr)
	for key, item := range bare.Elements() {
		e.Budget.Step()
		block := e.content(dynamic, key, item, marks)
		if scope, ok := block.Scope.(*iteratorScope); ok && origin != nil {
			scope.origin = traceIterator(scope.name, origin, bare, key, item.WithMarks(marks))
			scope.guard = ItemGuard(scope.forEach, origin, key.WithMarks(marks))
		}
		blocks = append(blocks, block)
	}
	return blocks
}

// content returns the block that a valid dynamic block makes for one item.
func (e *Evaluator) content(dynamic Block, key, item cty.Value, marks cty.ValueMarks) Block {
	scope := &iteratorScope{
		outer:   dynamic.Scope,
		name:    dynamic.Type,
		key:     key,
		item:    item,
		marks:   marks,
		isPlain: marks == nil && !e.Tracing(),
		forEach: dynamic.Body.Attributes["for_each"].Expr,
	}
	if attribute := dynamic.Body.Attributes["iterator"]; attribute != nil {
		scope.name = cmp.Or(syntax.Literal(attribute.Expr), scope.name)
	}
	return Block{Type: dynamic.Type, Body: dynamic.Body.Blocks[0].Body, Scope: scope, At: dynamic.At}
}

// GuessContent returns a block that stands for all that an unexpanded dynamic block may make, or none if it is not
// valid.
func (e *Evaluator) GuessContent(dynamic Block) []Block {
	forEach := dynamic.Body.Attributes["for_each"]
	if forEach == nil || !hasContent(dynamic) {
		return nil
	}
	key := e.Derived(cty.DynamicPseudoType, *dynamic.Unexpanded)
	item := key
	if deferred := value.AsDeferred(e.Value(forEach.Expr, dynamic.Scope)); deferred != nil {
		item, _ = deferred.Step(cty.DynamicVal, dynamic.At)
	}
	return []Block{e.content(dynamic, key, item, nil)}
}

func hasContent(dynamic Block) bool {
	return len(dynamic.Body.Blocks) == 1 && dynamic.Body.Blocks[0].Type == "content"
}

func (e *Evaluator) dynamicCollection(dynamic Block) cty.Value {
	if !hasContent(dynamic) {
		return value.Failed(*render.Errorf(dynamic.At, render.CodeEvaluation,
			"a dynamic block needs exactly one block, named content"))
	}
	collection := cty.NullVal(cty.DynamicPseudoType)
	if attribute := dynamic.Body.Attributes["for_each"]; attribute != nil {
		collection = value.Force(e.Value(attribute.Expr, dynamic.Scope), render.ShapeList)
		dynamic.At = syntax.Range(attribute.Expr.Range())
	}
	if bare, _ := collection.Unmark(); bare.IsKnown() && (bare.IsNull() || !bare.CanIterateElements()) {
		return value.Failed(*render.Errorf(dynamic.At, render.CodeEvaluation,
			"the for_each of a dynamic block must be a collection, not %s", value.Describe(bare)))
	}
	return collection
}

// iteratorScope adds the iterator of a dynamic block to a scope.
type iteratorScope struct {
	outer Scope
	name  string
	key   cty.Value
	item  cty.Value
	// marks are those of the collection.
	marks cty.ValueMarks
	// isPlain says that nothing is to be carried or recorded on the step to the key or the item.
	isPlain bool
	forEach hclsyntax.Expression
	// origin is that of the iterator, and guard that of the item, in a traced run.
	origin *trace.Origin
	guard  *trace.Origin
}

func (s *iteratorScope) Resolve(reference hcl.Traversal) (cty.Value, int, error) {
	if reference.RootName() != s.name {
		return s.outer.Resolve(reference)
	}
	if s.isPlain && len(reference) > 1 { // building an object would take longer than most blocks do
		switch step, _ := reference[1].(hcl.TraverseAttr); step.Name {
		case "key":
			return s.key, 2, nil
		case "value":
			return s.item, 2, nil
		}
	}
	return cty.ObjectVal(map[string]cty.Value{"key": s.key, "value": s.item}).WithMarks(s.marks), 1, nil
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
