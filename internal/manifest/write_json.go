package manifest

import (
	"fmt"
	"unicode/utf8"
)

// AppendJSON appends a node as JSON on one line.
func AppendJSON(out []byte, node *Node) []byte { return appendJSON(out, node, -1) }

// appendIndentedJSON appends a node as JSON with a line for each value, as if it stood at the given depth.
func appendIndentedJSON(out []byte, node *Node, depth int) []byte {
	return appendJSON(out, node, depth)
}

// MarshalJSON lets a node stand in a value for encoding/json.
func (n *Node) MarshalJSON() ([]byte, error) { return AppendJSON(nil, n), nil }

// appendJSON writes no line breaks at a negative depth.
func appendJSON(out []byte, node *Node, depth int) []byte {
	switch node.Kind {
	case Null:
		return append(out, "null"...)
	case String:
		return appendQuoted(out, node.Text)
	case Bool, Number:
		return append(out, node.Text...)
	}
	brackets := "[]"
	inner := depth
	count := len(node.Items) + len(node.Fields)
	if node.Kind == Map {
		brackets = "{}"
	}
	if depth >= 0 {
		inner++
	}
	out = append(out, brackets[0])
	for i := range count {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendBreak(out, inner)
		if node.Kind == List {
			out = appendJSON(out, node.Items[i], inner)
			continue
		}
		out = append(appendQuoted(out, node.Fields[i].Key), ':')
		if depth >= 0 {
			out = append(out, ' ')
		}
		out = appendJSON(out, node.Fields[i].Value, inner)
	}
	if count > 0 {
		out = appendBreak(out, depth)
	}
	return append(out, brackets[1])
}

func appendBreak(out []byte, depth int) []byte {
	if depth < 0 {
		return out
	}
	return appendSpaces(append(out, '\n'), 2*depth)
}

func appendSpaces(out []byte, count int) []byte {
	for range count {
		out = append(out, ' ')
	}
	return out
}

// appendQuoted appends a string in double quotes, in the form that JSON and YAML share.
func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\t':
			out = append(out, `\t`...)
		case r == '\r':
			out = append(out, `\r`...)
		case isPrintable(r):
			out = utf8.AppendRune(out, r)
		default:
			out = fmt.Appendf(out, `\u%04x`, r)
		}
	}
	return append(out, '"')
}
