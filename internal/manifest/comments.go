package manifest

import (
	"bytes"

	"github.com/kubeplain/kubeplain/render"
)

// Comment is what an author wrote at a line, without the # signs.
type Comment struct {
	Above  []string
	Beside string
}

// AppendObjectYAML is [AppendYAML] for an object, with its comments at the fields that their lines wrote.
func AppendObjectYAML(out []byte, object *Object) []byte {
	if len(object.Comments) == 0 {
		return AppendYAML(out, object.Root)
	}
	c := &commenter{comments: object.Comments, above: map[render.Range]bool{}, beside: map[render.Range]bool{}}
	return appendYAML(c.appendAbove(out, object.Root, 0), object.Root, 0, c)
}

// commenter writes each comment once, though a loop or an expression makes many nodes of one line. Nil writes none.
type commenter struct {
	comments map[render.Range]Comment
	above    map[render.Range]bool
	beside   map[render.Range]bool
}

// appendAbove writes a node's comment lines at the present column, and comes back to that column.
func (c *commenter) appendAbove(out []byte, node *Node, column int) []byte {
	if c == nil || c.above[node.Range()] {
		return out
	}
	c.above[node.Range()] = true
	for _, line := range c.comments[node.Range()].Above {
		out = appendSpaces(AppendComment(out, line), column)
	}
	return out
}

// take returns the comment that goes at the end of a node's line, or "".
func (c *commenter) take(node *Node) string {
	if c == nil || c.beside[node.Range()] {
		return ""
	}
	c.beside[node.Range()] = true
	return c.comments[node.Range()].Beside
}

// endLine ends the line of a key whose value follows below.
func (c *commenter) endLine(out []byte, value *Node) []byte {
	if comment := c.take(value); comment != "" {
		return AppendComment(append(out, ' '), comment)
	}
	return append(out, '\n')
}

// appendLeaf is [appendLeaf] with the comment at the end of the value's first line.
func (c *commenter) appendLeaf(out []byte, node *Node, indent int) []byte {
	comment := c.take(node)
	if comment == "" {
		return appendLeaf(out, node, indent)
	}
	first, rest, _ := bytes.Cut(appendLeaf(nil, node, indent), []byte("\n"))
	return append(AppendComment(append(append(out, first...), ' '), comment), rest...)
}
