package trace

import (
	"strconv"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Input is a value that went into the expression under way.
type Input struct {
	// Syntax is the evaluator's own node for it. It is nil for what was read on the side, such as a file.
	Syntax any
	Origin *Origin
}

// Inputs are those of one expression, in the order of their evaluation.
type Inputs []Input

// Of returns the last origin of a node of syntax, or nil.
func (inputs Inputs) Of(syntax any) *Origin {
	for i := len(inputs) - 1; i >= 0; i-- {
		if inputs[i].Syntax == syntax {
			return inputs[i].Origin
		}
	}
	return nil
}

// Evaluated returns the origins of the nodes of syntax, without what was read on the side.
func (inputs Inputs) Evaluated() []*Origin {
	var origins []*Origin
	for _, input := range inputs {
		if input.Syntax != nil && input.Origin != nil {
			origins = append(origins, input.Origin)
		}
	}
	return origins
}

// Last returns the latest origin, or nil.
func (inputs Inputs) Last() *Origin {
	if len(inputs) == 0 {
		return nil
	}
	return inputs[len(inputs)-1].Origin
}

// Origins returns them all.
func (inputs Inputs) Origins() []*Origin {
	origins := make([]*Origin, 0, len(inputs))
	for _, input := range inputs {
		if input.Origin != nil {
			origins = append(origins, input.Origin)
		}
	}
	return origins
}

// Parts returns a function for [Origin.Part].
func Parts(parts map[string]*Origin) func(key string) *Origin {
	return func(key string) *Origin { return parts[key] }
}

// Part returns an entry of a map by its key, or an item of a list by its index. It is nil if there is none.
func Part(node *manifest.Node, key string) *manifest.Node {
	if !node.Is(manifest.List) {
		return node.Get(key)
	}
	index, err := strconv.Atoi(key)
	if err != nil || index < 0 || index >= len(node.Items) {
		return nil
	}
	return node.Items[index]
}

// KeyText returns the value of an origin as [Origin.Key] spells it.
func KeyText(origin *Origin) string {
	if value := origin.Value(); value != nil {
		return value.Text
	}
	return ""
}
