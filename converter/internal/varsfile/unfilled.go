package varsfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubeplain/kubeplain/render"
)

// DropUnfilled blanks each top-level entry of a variables file that still holds a placeholder. It returns the text,
// whose lines keep their numbers, and the first line of each such entry.
func DropUnfilled(text string) (kept string, dropped []int) {
	if !strings.Contains(text, render.PlaceholderPrefix) {
		return text, nil
	}
	lines := strings.Split(text, "\n")
	for _, line := range lines {
		switch content := strings.TrimLeft(line, " "); {
		case strings.TrimSpace(content) == "" || content[0] == '#' || content == "---":
		case content[0] == '{':
			return dropFromBraces(text, lines)
		default:
			return dropFromBlock(lines, line[:len(line)-len(content)])
		}
	}
	return text, nil
}

func dropFromBlock(lines []string, margin string) (kept string, dropped []int) {
	start := 0
	unfilled := false
	closeEntry := func(end int) {
		if unfilled {
			clear(lines[start:end])
			dropped = append(dropped, start+1)
		}
		start = end
		unfilled = false
	}
	for i, line := range lines {
		line = strings.TrimPrefix(line, margin)
		if line != "" && !strings.ContainsAny(line[:1], " \t#-") {
			closeEntry(i)
		}
		code, _, _ := strings.Cut(" "+line, " #")
		unfilled = unfilled || strings.Contains(code, render.PlaceholderPrefix)
	}
	closeEntry(len(lines))
	return strings.Join(lines, "\n"), dropped
}

// dropFromBraces blanks entries where they stand, so that JSON stays JSON and no other value is spelled anew.
func dropFromBraces(text string, lines []string) (kept string, dropped []int) {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil || strings.ContainsAny(text, "\r\u0085\u2028\u2029") {
		return text, nil // the renderer reports a fault, and the library's lines are not ours with those breaks
	}
	characters := []rune(text)
	entries := document.Content[0].Content
	lineStarts := make([]int, len(lines)+1)
	for i, line := range lines {
		lineStarts[i+1] = lineStarts[i] + len([]rune(line)) + 1
	}
	closer := len([]rune(text[:strings.LastIndexByte(text, '}')]))
	startOf := func(i int) int {
		if i == len(entries) {
			return closer
		}
		return lineStarts[entries[i].Line-1] + entries[i].Column - 1
	}
	for i := 0; i < len(entries); i += 2 {
		if !holdsPlaceholder(entries[i]) && !holdsPlaceholder(entries[i+1]) {
			continue
		}
		dropped = append(dropped, entries[i].Line)
		for at := startOf(i); at < startOf(i+2); at++ {
			if characters[at] != '\n' {
				characters[at] = ' '
			}
		}
	}
	inside := string(characters[:closer])
	if filled, hasComma := strings.CutSuffix(strings.TrimRight(inside, " \t\n"), ","); hasComma {
		inside = filled + inside[len(filled)+1:]
	}
	return inside + string(characters[closer:]), dropped
}

func holdsPlaceholder(node *yaml.Node) bool {
	return strings.Contains(node.Value, render.PlaceholderPrefix) || slices.ContainsFunc(node.Content, holdsPlaceholder)
}
