package py

import (
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
)

// Definition tells where an entry of a dictionary was set. Dictionaries have them only in a traced run.
type Definition struct {
	At render.Range
	// ItemLines are those of the items, if the value is a list.
	ItemLines []int
	// Note says what set the entry, where its place does not.
	Note string
	// Origin is how the value was computed. It is nil for one that is written out.
	Origin *trace.Origin
	// Replaced is the definition that the entry had before, and ReplacedValue its value.
	Replaced      *Definition
	ReplacedValue Value
}

// Definition returns that of an entry, or nil.
func (d *Dict) Definition(key Value) *Definition {
	if d.definitions == nil {
		return nil
	}
	return d.definitions[hashKey(Plain(key))]
}

// Define sets the definition of an entry, which may be nil. [Dict.Update] and [Dict.Clone] pass it on.
func (d *Dict) Define(key Value, definition *Definition) {
	if d.definitions == nil && definition == nil {
		return
	}
	if d.definitions == nil {
		d.definitions = map[any]*Definition{}
	}
	d.definitions[hashKey(Plain(key))] = definition
}
