package eval

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// guess is one of some candidates, of which an unknown value chooses. It is never known, but steps into it tell
// which parts of the candidates would be needed.
type guess struct {
	evaluator  *Evaluator
	choice     cty.Value
	candidates []cty.Value
}

// Guess returns the unknown value that is one of the candidates.
func (e *Evaluator) Guess(choice cty.Value, candidates ...cty.Value) cty.Value {
	return value.Defer(&guess{e, choice, candidates}, cty.DynamicPseudoType)
}

func (g *guess) Step(key cty.Value, at render.Range) (cty.Value, error) {
	e := g.evaluator
	e.Budget.Enter()
	defer e.Budget.Leave()
	var parts []cty.Value
	for _, candidate := range g.candidates {
		if part, err := e.Index(candidate, key, at); err == nil {
			parts = append(parts, part)
		}
	}
	return e.Guess(g.choice, parts...), nil
}

func (g *guess) Force(shape render.Shape) cty.Value {
	e := g.evaluator
	e.Budget.Enter()
	defer e.Budget.Leave()
	needs := slices.Clone(g.candidates)
	for i := range needs {
		needs[i] = value.Force(needs[i], shape)
	}
	return e.Derived(cty.DynamicPseudoType, append(needs, g.choice)...)
}

// anyItem returns the item of a collection for a key that is unknown.
func (e *Evaluator) anyItem(collection, key cty.Value, at render.Range) cty.Value {
	if deferred := value.AsDeferred(collection); deferred != nil {
		item, _ := deferred.Step(cty.DynamicVal, at)
		shape := render.ShapeMap
		if key.Type() == cty.Number {
			shape = render.ShapeList
		}
		if value.IsObject(collection) {
			return e.Guess(key, item)
		}
		return e.Guess(cty.TupleVal([]cty.Value{key, value.Force(collection, shape)}), item)
	}
	bare, _ := collection.Unmark()
	if !bare.IsKnown() || !bare.CanIterateElements() {
		return e.Derived(cty.DynamicPseudoType, key, collection)
	}
	return e.Guess(key, bare.AsValueSlice()...)
}

// guessedItems is a collection whose items are not decided. Steps into it tell which parts of them would be needed.
type guessedItems struct {
	evaluator  *Evaluator
	whole      cty.Value
	candidates []cty.Value
}

func (g *guessedItems) Step(cty.Value, render.Range) (cty.Value, error) {
	return g.evaluator.Guess(g.whole, g.candidates...), nil
}

func (g *guessedItems) Force(render.Shape) cty.Value { return g.whole }

func isDeferred(v cty.Value) bool { return value.AsDeferred(v) != nil }
