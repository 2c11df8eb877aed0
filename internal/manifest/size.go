package manifest

import "strings"

// nodeSize is roughly the bytes that a node and its field take.
const nodeSize = 96

// Size is what a tree costs. Aliases and deep nesting make that far more than its source's length.
type Size struct {
	Nodes int
	// Printed is roughly the bytes of its indented text.
	Printed int
}

// Memory is roughly the bytes that the tree and its text take.
func (s Size) Memory() int64 { return int64(s.Nodes)*nodeSize + int64(s.Printed) }

// Size measures a tree.
func (n *Node) Size() (size Size) {
	size.add(n, 0)
	return size
}

func (s *Size) add(n *Node, indent int) {
	s.Nodes++
	s.Printed += indent*(1+strings.Count(n.Text, "\n")) + len(n.Text)
	for _, item := range n.Items {
		s.add(item, indent+2)
	}
	for _, field := range n.Fields {
		s.Printed += len(field.Key)
		s.add(field.Value, indent+2)
	}
}
