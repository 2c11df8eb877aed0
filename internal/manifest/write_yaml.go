package manifest

import "strings"

// AppendYAML appends a node as a YAML document in kubectl's layout, ending in a line break. No line is folded.
func AppendYAML(out []byte, node *Node) []byte { return appendYAML(out, node, 0, nil) }

// appendYAML writes a value that starts at the given column of the current line.
func appendYAML(out []byte, node *Node, column int, c *commenter) []byte {
	if len(node.Fields)+len(node.Items) == 0 {
		return c.appendLeaf(out, node, max(column, 2))
	}
	for i, item := range node.Items {
		if i > 0 {
			out = appendSpaces(out, column)
		}
		out = c.appendAbove(out, item, column)
		out = appendYAML(append(out, "- "...), item, column+2, c)
	}
	for i, field := range node.Fields {
		if i > 0 {
			out = appendSpaces(out, column)
		}
		out = appendKey(c.appendAbove(out, field.Value, column), field.Key, column)
		switch value := field.Value; {
		case len(value.Fields) > 0:
			out = appendYAML(appendSpaces(c.endLine(out, value), column+2), value, column+2, c)
		case len(value.Items) > 0:
			out = appendYAML(appendSpaces(c.endLine(out, value), column), value, column, c)
		default:
			out = c.appendLeaf(append(out, ' '), value, column+2)
		}
	}
	return out
}

func appendKey(out []byte, key string, column int) []byte {
	start := len(out)
	out = appendString(out, key)
	if len(out)-start > maxKeyLength {
		out = appendString(append(out[:start], "? "...), key)
		out = appendSpaces(append(out, '\n'), column)
	}
	return append(out, ':')
}

// appendLeaf writes a scalar or an empty collection. The lines of a block scalar get the given indent.
func appendLeaf(out []byte, node *Node, indent int) []byte {
	switch {
	case node.Kind == String && suitsBlock(node.Text):
		return appendBlock(out, node.Text, indent)
	case node.Kind == String:
		out = appendString(out, node.Text)
	case node.Kind == Number && strings.Contains(node.Text, "e") && !strings.Contains(node.Text, "."):
		out = append(out, strings.Replace(node.Text, "e", ".0e", 1)...) // YAML 1.1 knows no float without a point
	default:
		out = AppendJSON(out, node)
	}
	return append(out, '\n')
}

func appendString(out []byte, text string) []byte {
	if suitsPlain(text) {
		return append(out, text...)
	}
	return appendQuoted(out, text)
}

func suitsBlock(text string) bool {
	if !strings.Contains(text, "\n") || strings.TrimSpace(text) == "" {
		return false
	}
	return !strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && !isPrintable(r) })
}

func appendBlock(out []byte, text string, indent int) []byte {
	out = append(out, '|')
	if startsBlank(text) {
		out = append(out, '2')
	}
	if !strings.HasSuffix(text, "\n") {
		out = append(out, '-')
	} else if strings.HasSuffix(text, "\n\n") {
		out = append(out, '+')
	}
	out = append(out, '\n')
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if line != "" {
			out = append(appendSpaces(out, indent), line...)
		}
		out = append(out, '\n')
	}
	return out
}

// suitsPlain reports whether YAML 1.1 and 1.2 both read a text without quotes as that same string.
func suitsPlain(text string) bool {
	if text == "" || strings.IndexByte("?:,[]{}#&*!|>'\"%@` ", text[0]) >= 0 || looksTyped(text) {
		return false
	}
	if text == "-" || strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "---") ||
		strings.HasPrefix(text, "...") {
		return false
	}
	previous := rune(0)
	for _, r := range text {
		if r >= '\u00a0' && strings.ContainsRune(noBreakSpaces, r) { // without quotes, it looks like a slip
			return false
		}
		if !isPrintable(r) || previous == ':' && r == ' ' || previous == ' ' && r == '#' {
			return false
		}
		previous = r
	}
	return previous != ' ' && previous != ':'
}

// looksTyped reports whether some YAML reader takes a text for a number, date, boolean, null or special key.
func looksTyped(text string) bool {
	if kind, _ := resolve(text); kind != String || text == "<<" || text == "=" {
		return true
	}
	number := strings.TrimLeft(text, "+-")
	if number == "" || strings.IndexByte("0123456789.", number[0]) < 0 {
		return false
	}
	if strings.HasPrefix(number, "0x") || strings.HasPrefix(number, "0o") || strings.HasPrefix(number, "0b") {
		return only(number[2:], "0123456789abcdefABCDEF_")
	}
	// This takes in sexagesimals (12:30), timestamps and numbers of any size, but not versions or addresses.
	return only(number, "0123456789_.:+-eETtZ ") && strings.Count(number, ".") <= 1
}

// AppendComment appends a text as one comment line of YAML or HCL. Nothing in the text can end the comment.
func AppendComment(out []byte, text string) []byte {
	text = strings.Map(func(r rune) rune {
		if !isPrintable(r) {
			return ' '
		}
		return r
	}, text)
	return append(append(out, strings.TrimRight("# "+text, " ")...), '\n')
}
