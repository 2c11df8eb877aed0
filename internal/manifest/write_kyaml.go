package manifest

import (
	"slices"
	"strings"
)

// appendKYAML writes a value in the layout of sigs.k8s.io/yaml/kyaml. That encoder itself cannot be used: it
// doubles the backslash of a carriage return at the start of a line, which changes any text with a blank CRLF line.
func appendKYAML(out []byte, node *Node, indent int) []byte {
	switch {
	case len(node.Fields) > 0:
		out = append(out, "{\n"...)
		for _, field := range node.Fields {
			out = append(appendKYAMLKey(appendSpaces(out, indent+2), field.Key), ": "...)
			out = append(appendKYAML(out, field.Value, indent+2), ",\n"...)
		}
		return append(appendSpaces(out, indent), '}')
	case slices.ContainsFunc(node.Items, func(item *Node) bool { return item.Kind != Map && item.Kind != List }):
		out = append(out, "[\n"...)
		for _, item := range node.Items {
			out = append(appendKYAML(appendSpaces(out, indent+2), item, indent+2), ",\n"...)
		}
		return append(appendSpaces(out, indent), ']')
	case len(node.Items) > 0:
		separator := "["
		for _, item := range node.Items {
			out = appendKYAML(append(out, separator...), item, indent)
			separator = ", "
		}
		return append(out, ']')
	case node.Kind == String:
		return appendFolded(out, node.Text, indent+2)
	}
	out = appendLeaf(out, node, 0)
	return out[:len(out)-1]
}

func appendKYAMLKey(out []byte, key string) []byte {
	const word = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	text := key
	if !suitsPlain(key) || !only(key, word+"-./") || strings.Trim(key, "-./") != key {
		text = string(appendQuoted(nil, key))
	}
	if len(text) > maxKeyLength {
		out = append(out, "? "...)
	}
	return append(out, text...)
}

// appendFolded writes a quoted string, with a line of output for each of its lines.
func appendFolded(out []byte, text string, indent int) []byte {
	if !strings.Contains(text, "\n") {
		return appendQuoted(out, text)
	}
	out = append(out, "\"\\\n"...)
	for line := range strings.Lines(text) {
		// The backslash keeps a leading space, which YAML would drop.
		lead := byte(' ')
		if line[0] == ' ' {
			lead = '\\'
		}
		quoted := appendQuoted(nil, line)
		out = append(append(append(appendSpaces(out, indent), lead), quoted[1:len(quoted)-1]...), "\\\n"...)
	}
	return append(appendSpaces(out, indent), '"')
}
