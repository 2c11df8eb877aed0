package pyyaml

import (
	"slices"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Kind says which fields of a node are set.
type Kind uint8

// The kinds of node.
const (
	Scalar Kind = iota
	Sequence
	Mapping
)

// Node is a value with its place. An alias is the same node as its anchor, merge keys are applied, and of keys that
// repeat the last has won. A node never changes.
type Node struct {
	// Value is that of a scalar.
	Value py.Value
	// Items are those of a sequence, or the values of a mapping.
	Items []*Node
	// Keys are scalars.
	Keys   []*Node
	Line   int
	Column int
	// tracedIn is the file of a node in a traced run.
	tracedIn string
	Kind     Kind
	// Unsafe and Vault are Ansible's tags. Unsafe holds for everything below the node.
	Unsafe bool
	Vault  bool
	// Block says that the scalar is a literal block, whose lines are those of the file from the next one on.
	Block bool
	// Protected is set on the root of a file that was vault data.
	Protected bool
	// repeats says that the node has an anchor or lies under one, so that it may stand in more than one place.
	repeats bool
}

// Get returns the value of a key, or nil.
func (n *Node) Get(key string) *Node {
	for i, candidate := range n.Keys {
		if candidate.Value == key {
			return n.Items[i]
		}
	}
	return nil
}

// Data returns the node as a Python value. Each scalar goes through the function, unless that is nil.
func (n *Node) Data(scalar func(node *Node, unsafe bool) py.Value) py.Value {
	return Converter(scalar)(n)
}

// Converter returns [Node.Data] as a function whose results share the values of the nodes that aliases repeat.
func Converter(scalar func(node *Node, unsafe bool) py.Value) func(*Node) py.Value {
	c := &converter{scalar: scalar}
	return func(n *Node) py.Value { return c.once(n, false) }
}

type converter struct {
	scalar func(node *Node, unsafe bool) py.Value
	// done keeps an alias from costing what its anchor did.
	done map[visit]py.Value
}

type visit struct {
	node   *Node
	unsafe bool
}

func (c *converter) once(n *Node, unsafe bool) py.Value {
	unsafe = unsafe || n.Unsafe
	if !n.repeats {
		return c.convert(n, unsafe)
	}
	key := visit{n, unsafe}
	v, done := c.done[key]
	if !done {
		v = c.convert(n, unsafe)
		if c.done == nil {
			c.done = map[visit]py.Value{}
		}
		c.done[key] = v
	}
	return v
}

func (c *converter) convert(n *Node, unsafe bool) py.Value {
	switch {
	case n.Kind == Sequence:
		items := make([]py.Value, len(n.Items))
		for i, item := range n.Items {
			items[i] = c.once(item, unsafe)
		}
		return py.NewList(items...)
	case n.Kind == Mapping:
		dict := py.NewDict(len(n.Keys))
		for i, key := range n.Keys {
			dict.Set(key.Value, c.once(n.Items[i], unsafe))
			dict.Define(key.Value, n.Definition(i))
		}
		return dict
	case c.scalar == nil:
		return n.Value
	}
	return c.scalar(n, unsafe)
}

// setEntries makes the node a mapping. A key that repeats keeps its first place and takes its last value.
func (n *Node) setEntries(keys, values []*Node) {
	n.Kind = Mapping
	if areFewDistinctTexts(keys) {
		n.Keys = keys
		n.Items = values
		return
	}
	places := py.NewDict(len(keys))
	for i, key := range keys {
		if place, repeats := places.Get(key.Value); repeats {
			n.Items[place.(int)] = values[i]
		} else {
			places.Set(key.Value, len(n.Keys))
			n.Keys = append(n.Keys, key)
			n.Items = append(n.Items, values[i])
		}
	}
}

// areFewDistinctTexts spares most mappings a dictionary of their keys.
func areFewDistinctTexts(keys []*Node) bool {
	const few = 16
	if len(keys) > few {
		return false
	}
	for i, key := range keys {
		isSame := func(earlier *Node) bool { return earlier.Value == key.Value }
		if !py.Is[string](key.Value) || slices.ContainsFunc(keys[:i], isSame) {
			return false
		}
	}
	return true
}
