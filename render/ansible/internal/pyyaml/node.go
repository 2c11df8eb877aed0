package pyyaml

import (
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
	Kind Kind
	// Value is that of a scalar.
	Value py.Value
	// Items are those of a sequence, or the values of a mapping. Keys are scalars.
	Items, Keys []*Node
	Line        int
	Column      int
	// Unsafe and Vault are Ansible's tags. Unsafe holds for everything below the node.
	Unsafe, Vault bool
	// Block says that the scalar is a literal block, whose lines are those of the file from the next one on.
	Block bool
	// Protected is set on the root of a file that was vault data.
	Protected bool
	// tracedIn is the file of a node in a traced run.
	tracedIn string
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

// longScalar is the length from which remembering a text's value is cheaper than looking at it again.
const longScalar = 256

// Converter returns [Node.Data] as a function whose results share the values of the nodes that they have in common.
func Converter(scalar func(node *Node, unsafe bool) py.Value) func(*Node) py.Value {
	type visit struct {
		node   *Node
		unsafe bool
	}
	done := map[visit]py.Value{} // an alias must not cost what its anchor did
	var convert func(n *Node, unsafe bool) py.Value
	convert = func(n *Node, unsafe bool) py.Value {
		unsafe = unsafe || n.Unsafe
		text, _ := n.Value.(string)
		if n.Kind == Scalar && scalar == nil {
			return n.Value
		}
		if n.Kind == Scalar && len(text) < longScalar {
			return scalar(n, unsafe)
		}
		if v, ok := done[visit{n, unsafe}]; ok {
			return v
		} else if n.Kind == Scalar {
			v = scalar(n, unsafe)
			done[visit{n, unsafe}] = v
			return v
		}
		items := make([]py.Value, len(n.Items))
		for i, item := range n.Items {
			items[i] = convert(item, unsafe)
		}
		var v py.Value = py.NewList(items...)
		if n.Kind == Mapping {
			dict := py.NewDict(len(items))
			for i, key := range n.Keys {
				dict.Set(key.Value, items[i])
				dict.Define(key.Value, n.Definition(i))
			}
			v = dict
		}
		done[visit{n, unsafe}] = v
		return v
	}
	return func(n *Node) py.Value { return convert(n, false) }
}

// setEntries makes the node a mapping. A key that repeats keeps its first place and takes its last value.
func (n *Node) setEntries(entries [][2]*Node) {
	n.Kind = Mapping
	places := py.NewDict(len(entries))
	for _, entry := range entries {
		if place, repeats := places.Get(entry[0].Value); repeats {
			n.Items[place.(int)] = entry[1]
		} else {
			places.Set(entry[0].Value, len(n.Keys))
			n.Keys = append(n.Keys, entry[0])
			n.Items = append(n.Items, entry[1])
		}
	}
}
