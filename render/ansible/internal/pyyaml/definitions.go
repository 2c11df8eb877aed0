package pyyaml

import (
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Trace makes the dictionaries of a node that was just read tell where in the file their entries are set.
func (n *Node) Trace(file string) {
	if n == nil || n.tracedIn != "" {
		return
	}
	n.tracedIn = file
	for _, item := range n.Items {
		item.Trace(file)
	}
}

// Definition returns where the value of a mapping at a position is set. It is nil unless the node is traced.
func (n *Node) Definition(i int) *py.Definition {
	if n.tracedIn == "" {
		return nil
	}
	value := n.Items[i]
	definition := &py.Definition{At: render.Range{File: n.tracedIn, Line: n.Keys[i].Line}, ItemLines: value.ItemLines()}
	if value.Kind == Scalar && value.Value != nil {
		definition.At.Line = value.Line // that of the anchor, if it is an alias
	}
	return definition
}

// ItemLines returns the lines of the items of a traced sequence.
func (n *Node) ItemLines() (lines []int) {
	if n != nil && n.Kind == Sequence && n.tracedIn != "" {
		for _, item := range n.Items {
			lines = append(lines, item.Line)
		}
	}
	return lines
}
