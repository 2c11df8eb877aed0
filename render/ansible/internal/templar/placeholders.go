package templar

import (
	"slices"
	"sort"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// fitPlaceholders makes YAML of each placeholder that has a line to itself. It stands for lines of a list or
// dictionary, as from to_nice_yaml, so it takes the form of its neighbours. No line is added or removed.
func fitPlaceholders(document *rendered.Document) {
	lines := strings.Split(document.Text, "\n")
	original := slices.Clone(lines)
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
		case strings.HasSuffix(neighbour, ":") || strings.Contains(neighbour, ": ") ||
			isPlaceholder(neighbour) && margin != "":
			lines[i] = margin + word + ": " + word
		case margin == "":
			lines[i] = "# " + word
		}
	}
	document.Text = strings.Join(lines, "\n")
	document.Spans = movedSpans(document.Spans, original, lines)
}

// movedSpans returns the spans of a text after some lines were changed. One that touches such a line covers it.
func movedSpans(spans []rendered.Span, before, after []string) []rendered.Span {
	oldStarts := lineStarts(before)
	newStarts := lineStarts(after)
	moved := slices.Clone(spans)
	for i, span := range spans {
		first := sort.SearchInts(oldStarts, span.Start+1) - 1
		moved[i].Start = newStarts[first]
		if before[first] == after[first] {
			moved[i].Start += span.Start - oldStarts[first]
		}
		last := sort.SearchInts(oldStarts, span.End+1) - 1
		moved[i].End = newStarts[last] + span.End - oldStarts[last]
		if before[last] != after[last] {
			moved[i].End = newStarts[last] + len(after[last])
		}
	}
	return moved
}

func lineStarts(lines []string) []int {
	starts := make([]int, len(lines))
	for i := 1; i < len(lines); i++ {
		starts[i] = starts[i-1] + len(lines[i-1]) + 1
	}
	return starts
}

func isPlaceholder(text string) bool {
	return strings.HasPrefix(text, render.PlaceholderPrefix) && strings.HasSuffix(text, "__") &&
		!strings.ContainsAny(text, " :")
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
