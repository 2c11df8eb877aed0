// Package manifest is the tree of a Kubernetes object, with the line of every value. [Read] builds it from a
// rendered document as kubectl would read that text, and the writers print it as YAML, JSON or KYAML.
// What the fields mean is left to package kube.
package manifest

import (
	"slices"
	"strconv"
	"unique"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// Kind is the JSON type of a node.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

func (k Kind) String() string {
	return [...]string{"null", "boolean", "number", "string", "list", "map"}[k]
}

// Node is a JSON value. Reading methods accept a nil node as "absent", so that lookups can be chained.
// No node stands twice in a tree, so a tree may be changed in place.
type Node struct {
	Kind Kind
	// Marks on a list or map say that its keys or its length are marked too. Set them with [Node.Mark].
	Marks rendered.Marks
	// Defaulted says that the server filled the node in, and no source wrote it.
	Defaulted bool
	// Line is that of the key for a field's value, and 0 for a node that no source wrote. See [Node.Range].
	Line int32
	file unique.Handle[string]
	// Text is a string's value, or the JSON spelling of a number or boolean. Equal numbers have equal Text.
	Text   string
	Items  []*Node
	Fields []Field
}

// Field is an entry of a map. Keys do not repeat.
type Field struct {
	Key   string
	Value *Node
}

// Range returns the source line that wrote the node, or the zero Range.
func (n *Node) Range() render.Range {
	if n == nil || n.file == (unique.Handle[string]{}) {
		return render.Range{}
	}
	return render.Range{File: n.file.Value(), Line: int(n.Line)}
}

// At sets the source line of the node, and returns the node.
func (n *Node) At(source render.Range) *Node {
	n.file = unique.Handle[string]{}
	if source.File != "" {
		n.file = unique.Make(source.File)
	}
	n.Line = int32(source.Line)
	return n
}

// From gives a node that is computed from another that one's source line and marks, and returns it.
func (n *Node) From(other *Node) *Node {
	if other != nil {
		n.file = other.file
		n.Line = other.Line
		n.Mark(other.Marks)
	}
	return n
}

// NewString returns a string node.
func NewString(text string) *Node { return &Node{Kind: String, Text: text} }

// NewInt returns a number node.
func NewInt(value int64) *Node { return &Node{Kind: Number, Text: strconv.FormatInt(value, 10)} }

// NewNumber returns the node of a number in JSON's spelling, or nil if the text is none or is not finite.
func NewNumber(text string) *Node {
	kind, canonical := resolve(text)
	if kind != Number || !isFinite(canonical) {
		return nil
	}
	return &Node{Kind: Number, Text: canonical}
}

// NewBool returns a boolean node.
func NewBool(value bool) *Node { return &Node{Kind: Bool, Text: strconv.FormatBool(value)} }

// NewList returns a list node.
func NewList(items ...*Node) *Node { return &Node{Kind: List, Items: items} }

// NewMap returns a map node.
func NewMap(fields ...Field) *Node { return &Node{Kind: Map, Fields: fields} }

// Is reports whether the node is present and of the kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Get follows keys through nested maps. It returns nil where one is absent.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		index := n.index(key)
		if index < 0 {
			return nil
		}
		n = n.Fields[index].Value
	}
	return n
}

func (n *Node) index(key string) int {
	if n != nil {
		for i := range n.Fields {
			if n.Fields[i].Key == key {
				return i
			}
		}
	}
	return -1
}

// Str returns a string's value, and "" for any other node.
func (n *Node) Str() string {
	if !n.Is(String) {
		return ""
	}
	return n.Text
}

// Int returns the value of a number that is an int64.
func (n *Node) Int() (value int64, ok bool) {
	if !n.Is(Number) {
		return 0, false
	}
	value, err := strconv.ParseInt(n.Text, 10, 64)
	return value, err == nil
}

// IsTrue reports whether the node is the boolean true.
func (n *Node) IsTrue() bool { return n.Is(Bool) && n.Text == "true" }

// Elements returns a list's items, and nothing for any other node.
func (n *Node) Elements() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// Entries returns a map's fields, and nothing for any other node.
func (n *Node) Entries() []Field {
	if n == nil {
		return nil
	}
	return n.Fields
}

// Set replaces or appends a field of a map.
func (n *Node) Set(key string, value *Node) {
	if index := n.index(key); index >= 0 {
		n.Fields[index].Value = value
		return
	}
	n.Fields = append(n.Fields, Field{key, value})
}

// Delete removes a field, and returns its value or nil.
func (n *Node) Delete(key string) *Node {
	index := n.index(key)
	if index < 0 {
		return nil
	}
	value := n.Fields[index].Value
	n.Fields = slices.Delete(n.Fields, index, index+1)
	return value
}

// Clone returns a deep copy.
func (n *Node) Clone() *Node {
	if n == nil {
		return nil
	}
	clone := *n
	clone.Items = slices.Clone(n.Items)
	clone.Fields = slices.Clone(n.Fields)
	for i, item := range clone.Items {
		clone.Items[i] = item.Clone()
	}
	for i, field := range clone.Fields {
		clone.Fields[i].Value = field.Value.Clone()
	}
	return &clone
}

// Equal reports whether two nodes are the same JSON value. Lines and the order of keys do not count.
func (n *Node) Equal(other *Node) bool {
	if n == nil || other == nil {
		return n == other
	}
	if n.Kind != other.Kind || n.Text != other.Text || len(n.Fields) != len(other.Fields) {
		return false
	}
	var lookUp func(string) *Node
	for i, field := range n.Fields {
		twin := other.Fields[i].Value
		if other.Fields[i].Key != field.Key {
			if lookUp == nil {
				lookUp = other.Finder()
			}
			twin = lookUp(field.Key)
		}
		if !field.Value.Equal(twin) {
			return false
		}
	}
	return slices.EqualFunc(n.Items, other.Items, (*Node).Equal)
}

// smallMap is the most fields for which a scan beats an index.
const smallMap = 16

// Finder returns a function like [Node.Get] that stays quick when it is called for each key of a large map.
func (n *Node) Finder() func(key string) *Node {
	if len(n.Entries()) <= smallMap {
		return func(key string) *Node { return n.Get(key) }
	}
	index := make(map[string]*Node, len(n.Fields))
	for _, field := range n.Fields {
		index[field.Key] = field.Value
	}
	return func(key string) *Node { return index[key] }
}

// Contains reports whether the node, or any node in it, has one of the marks.
func (n *Node) Contains(marks rendered.Marks) bool {
	if n == nil {
		return false
	}
	return n.Marks.Has(marks) ||
		slices.ContainsFunc(n.Items, func(item *Node) bool { return item.Contains(marks) }) ||
		slices.ContainsFunc(n.Fields, func(field Field) bool { return field.Value.Contains(marks) })
}

// Walk visits the node and then each node in it.
func (n *Node) Walk(visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, item := range n.Items {
		item.Walk(visit)
	}
	for _, field := range n.Fields {
		field.Value.Walk(visit)
	}
}

// Mark adds marks to the node and to each node in it, so that a part that is moved elsewhere keeps them.
func (n *Node) Mark(marks rendered.Marks) {
	if marks != 0 {
		n.Walk(func(node *Node) { node.Marks |= marks })
	}
}
