// Package trace records how values came about, in terms that all renderers share. An [Origin] is one value with the
// values that it was made from, a [Text] is the output of a template, and a [Step] leads from a step to both.
//
// Renderers record only when their options have a [Recorder]. What is recorded is not masked.
package trace

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// Kind says how a value relates to its inputs.
type Kind uint8

// The kinds.
const (
	// Computed values depend on the whole of each input. One without inputs is a literal.
	Computed Kind = iota
	// Variable has a name, and the value of its only input, if it has one.
	Variable
	// Same has the value of its first input, perhaps into or out of base64.
	Same
	// Picked is the part of its first input that Key names. The other inputs computed the key.
	Picked
	// KeyOf is a key of its input.
	KeyOf
	// Collection is a list or map that is written out. It has parts in place of inputs.
	Collection
	// Moved consists of parts of its inputs, unchanged but perhaps elsewhere, encoded or decoded. The first wins.
	Moved
	// Merged consists of parts of its inputs, each under its own key. The last wins.
	Merged
	// Joined is a list that has taken in the values of its later inputs.
	Joined
	// Entries is a list of the keys and values of its input.
	Entries
	// Printed is the output of a template, or the content of a file.
	Printed
	// Concatenated is the texts of its inputs in a row, or those of the items of a list among them.
	Concatenated
	// Counted depends on which items or keys its inputs have, and not on their values.
	Counted
	// Stored is an object that was read from a cluster. Its nodes have the lines that wrote them.
	Stored
	// Condition is a guard whose Name is its source text.
	Condition
	// Item is a guard for one pass of a loop. Name is the source text of its collection, and Key tells the item.
	Item
)

// Registered is the note of a variable that holds a task's result. No line spells its value out.
const Registered = "register"

// Origin is how one value came about.
type Origin struct {
	Kind Kind
	Name string
	Key  string
	// Note says how a variable was set, where its place does not.
	Note string
	// At is where the value is written, or where a variable is set.
	At render.Range
	// Declared, unless nil, finds an attribute in the type of a [Variable], which may give it a default.
	Declared func(attribute string) render.Range
	Inputs   []*Origin
	// Part returns an entry of a [Collection] by its key or index, or nil.
	Part func(key string) *Origin
	// KeyFrom, unless nil, computed the key under which a [Collection] has this value.
	KeyFrom *Origin
	Text    *Text
	// Guards are the conditions and loops that chose this value.
	Guards *Guard
	// Overridden are the definitions of a [Variable] that lost, highest precedence first.
	Overridden []*Origin
	// Convert returns the value with its marks, or nil if there is none. Few are ever needed, so it is called late.
	Convert func() *manifest.Node

	value *manifest.Node
}

// Value returns the value, or nil if it is undefined or not known.
func (o *Origin) Value() *manifest.Node {
	if o == nil {
		return nil
	}
	if o.Convert != nil {
		o.value = o.Convert()
		o.Convert = nil
	}
	return o.value
}

// Written returns the origin of a value that is written out in a file, whose nodes have their lines.
func Written(node *manifest.Node) *Origin {
	origin := &Origin{At: node.Range(), value: node}
	if node.Is(manifest.Map) || node.Is(manifest.List) {
		origin.Kind = Collection
		origin.Part = func(key string) *Origin {
			if part := Part(node, key); part != nil {
				return Written(part)
			}
			return nil
		}
	}
	return origin
}

// Pick returns the origin of an entry of a value by its key, or of an item by its index.
func Pick(from *Origin, key string) *Origin {
	return &Origin{
		Kind:    Picked,
		Key:     key,
		Inputs:  []*Origin{from},
		Convert: func() *manifest.Node { return Part(from.Value(), key) },
	}
}

// Guard is a [Condition] or an [Item], with those around it. Nil is the empty chain.
type Guard struct {
	Origin *Origin
	Outer  *Guard
}

// With returns the chain with one more guard, unless that is nil.
func (g *Guard) With(origin *Origin) *Guard {
	if origin == nil {
		return g
	}
	return &Guard{Origin: origin, Outer: g}
}

// Innermost returns the last guard that was added, or nil.
func (g *Guard) Innermost() *Origin {
	if g == nil {
		return nil
	}
	return g.Origin
}

// List returns the guards, outermost first.
func (g *Guard) List() []*Origin {
	var origins []*Origin
	for ; g != nil; g = g.Outer {
		origins = append(origins, g.Origin)
	}
	slices.Reverse(origins)
	return origins
}

// NewCondition returns the guard for an expression that has the source text and turned out to hold or not.
func NewCondition(source string, at render.Range, holds bool, expression *Origin) *Origin {
	return &Origin{Kind: Condition, Name: source, At: at, Inputs: []*Origin{expression}, value: manifest.NewBool(holds)}
}
