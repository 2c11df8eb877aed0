package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// step stands among the inputs of a reference for one attribute or index that was applied.
type step struct {
	key string
	// deferred says that it was applied to a resource or module, whose attributes have origins of their own.
	deferred  bool
	attribute *trace.Origin
	result    cty.Value
}

// indexTraced is [Evaluator.indexUntraced] that adds a step to the inputs.
func (e *Evaluator) indexTraced(collection, key cty.Value, at hcl.Range) cty.Value {
	taken := &step{key: keyText(key), deferred: value.AsDeferred(collection) != nil}
	taken.attribute = e.Isolated(func() { taken.result = e.indexUntraced(collection, key, at) }).Last()
	if taken.attribute != nil && taken.result.HasMark(value.Protected) {
		protected := *taken.attribute // the step has protected it as a secret attribute
		protected.Convert = value.Converter(taken.result)
		taken.attribute = &protected
	}
	e.Inputs = append(e.Inputs, trace.Input{Syntax: taken})
	return taken.result
}

// followSteps returns the origin at the end of a reference. Key, unless nil, is the expression of its index.
func followSteps(inputs trace.Inputs, key hclsyntax.Expression) *trace.Origin {
	var current, computedKey *trace.Origin
	for _, input := range inputs {
		taken, isStep := input.Syntax.(*step)
		switch {
		case key != nil && input.Syntax == key:
			computedKey = input.Origin
		case !isStep:
			current = input.Origin
		case taken.deferred:
			current = taken.attribute
		case current != nil:
			current = &trace.Origin{
				Kind:    trace.Picked,
				Key:     taken.key,
				Inputs:  []*trace.Origin{current, computedKey},
				Convert: value.Converter(taken.result),
			}
		}
	}
	return current
}
