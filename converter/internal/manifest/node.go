// Package manifest is the tree of a Kubernetes object, with the line of every value. [Read] builds it from a
// rendered document as kubectl would read that text, and the writers print it as YAML, JSON or KYAML.
// What the fields mean is left to package kube.
package manifest

import (
	"slices"
	"strconv"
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
	// Line is the line of the rendered text, from 1: that of the key for a field's value, 0 for a node made later.
	Line int32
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

// NewString returns a string node.
func NewString(text string) *Node { return &Node{Kind: String, Text: text} }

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
	clone.Items, clone.Fields = slices.Clone(n.Items), slices.Clone(n.Fields)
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

// drop removes, at any depth, the fields and items whose value is the string.
func (n *Node) drop(text string) {
	gone := func(child *Node) bool {
		child.drop(text)
		return child.Is(String) && child.Text == text
	}
	n.Items = slices.DeleteFunc(n.Items, gone)
	n.Fields = slices.DeleteFunc(n.Fields, func(field Field) bool { return gone(field.Value) })
}
