package templar

import (
	"strings"

	"github.com/kubeplain/kubeplain/render"
)

// fitPlaceholders makes YAML of each placeholder that has a line to itself. It stands for lines of a list or
// dictionary, as from to_nice_yaml, so it takes the form of its neighbours. No line is added or removed.
func fitPlaceholders(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		margin, word := cutMargin(line)
		if !isPlaceholder(word) {
			continue
		}
		neighbour := sibling(lines, i, -1)
		if neighbour == "" {
			neighbour = sibling(lines, i, 1)
		}
		switch {
		case neighbour == "-" || strings.HasPrefix(neighbour, "- "):
			lines[i] = margin + "- " + word
		case strings.HasSuffix(neighbour, ":") || strings.Contains(neighbour, ": ") || isPlaceholder(neighbour) && margin != "":
			lines[i] = margin + word + ": " + word
		case margin == "":
			lines[i] = "# " + word
		}
	}
	return strings.Join(lines, "\n")
}

func isPlaceholder(text string) bool {
	return strings.HasPrefix(text, render.PlaceholderPrefix) && strings.HasSuffix(text, "__") && !strings.ContainsAny(text, " :")
}

func cutMargin(line string) (margin, content string) {
	content = strings.TrimLeft(line, " ")
	return line[:len(line)-len(content)], strings.TrimSpace(content)
}

// maxSiblingDistance keeps the search linear.
const maxSiblingDistance = 500

// sibling returns the nearest line in one direction that belongs to the same list or dictionary, or "".
func sibling(lines []string, from, direction int) string {
	own, _ := cutMargin(lines[from])
	for i := from + direction; i >= 0 && i < len(lines) && (i-from)*direction < maxSiblingDistance; i += direction {
		margin, content := cutMargin(lines[i])
		switch {
		case content == "" || content[0] == '#' || len(margin) > len(own):
		case direction < 0 && len(margin)+len("- ") == len(own) && strings.HasPrefix(content, "- "):
			return content[len("- "):]
		case len(margin) < len(own) || content == "---":
			return ""
		case direction < 0 && strings.HasSuffix(content, ":") && strings.HasPrefix(sibling(lines, from, 1), "- "):
			return "-"
		default:
			return content
		}
	}
	return ""
}
