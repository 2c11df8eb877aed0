package manifest

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	yaml "go.yaml.in/yaml/v3"

	"github.com/kubeplain/kubeplain/internal/rendered"
)

// withPlainLineEnds turns CRLF into LF. The spans that it returns are in order, do not overlap, and neither start
// nor end with white space.
func withPlainLineEnds(text string, spans []rendered.Span) (string, []rendered.Span) {
	plain := strings.ReplaceAll(text, "\r\n", "\n")
	var ordered []rendered.Span
	for _, span := range slices.SortedFunc(slices.Values(spans), func(a, b rendered.Span) int {
		return cmp.Compare(a.Start, b.Start)
	}) {
		span = trimmed(text, span)
		last := len(ordered) - 1
		switch {
		case span.Start >= span.End:
		case last >= 0 && span.Start < ordered[last].End:
			ordered[last].End = max(ordered[last].End, span.End)
			ordered[last].Marks |= span.Marks
		default:
			ordered = append(ordered, span)
		}
	}
	if len(plain) == len(text) {
		return plain, ordered
	}
	counted := 0
	dropped := 0
	move := func(offset int) int {
		dropped += strings.Count(text[counted:offset], "\r\n")
		counted = offset
		return offset - dropped
	}
	for i := range ordered {
		ordered[i].Start = move(ordered[i].Start)
		ordered[i].End = move(ordered[i].End)
	}
	return plain, ordered
}

func trimmed(text string, span rendered.Span) rendered.Span {
	const space = " \t\r\n"
	span.End = min(span.End, len(text))
	span.Start = min(span.Start, span.End)
	content := strings.TrimLeft(text[span.Start:span.End], space)
	span.Start = span.End - len(content)
	span.End = span.Start + len(strings.TrimRight(content, space))
	return span
}

func shifted(spans []rendered.Span, by int) []rendered.Span {
	moved := slices.Clone(spans)
	for i := range moved {
		moved[i].Start += by
		moved[i].End += by
	}
	return moved
}

// overlapping returns the ordered spans that share a byte with the stretch from start up to end.
func overlapping(spans []rendered.Span, start, end int) []rendered.Span {
	first := sort.Search(len(spans), func(i int) bool { return spans[i].End > start })
	spans = spans[first:]
	return spans[:sort.Search(len(spans), func(i int) bool { return spans[i].Start >= end })]
}

// spansOf returns the spans in a part, counted from its start.
func spansOf(part part, spans []rendered.Span) []rendered.Span {
	return shifted(overlapping(spans, part.offset, part.offset+len(part.text)), -part.offset)
}

func marksIn(spans []rendered.Span, start, end int) rendered.Marks {
	var marks rendered.Marks
	for _, span := range overlapping(spans, start, end) {
		marks |= span.Marks
	}
	return marks
}

// marksOf finds the scalars that the spans touch. The library gives only where each starts, so one that is not plain
// text on a single line is taken to reach up to the next node.
func marksOf(document *yaml.Node, text string, spans []rendered.Span) map[*yaml.Node]rendered.Marks {
	if len(spans) == 0 {
		return nil
	}
	nodes := inOrder(document, nil)
	marks := map[*yaml.Node]rendered.Marks{}
	// The library counts these as line breaks, or not as a column, so its positions cannot be followed.
	if strings.ContainsAny(text, "\r\u0085\u2028\u2029\ufeff") {
		all := marksIn(spans, 0, len(text))
		for _, node := range nodes {
			marks[node] = all
		}
		return marks
	}
	position := cursor{text: text, line: 1, column: 1}
	starts := make([]int, len(nodes), len(nodes)+1)
	for i, node := range nodes {
		starts[i] = position.seek(node.Line, node.Column)
	}
	starts = append(starts, len(text))
	for i, node := range nodes {
		if node.Kind != yaml.ScalarNode {
			continue
		}
		end := starts[i+1]
		if node.Style == 0 && node.Anchor == "" && strings.HasPrefix(text[starts[i]:], node.Value) {
			end = starts[i] + len(node.Value)
		}
		marks[node] = marksIn(spans, starts[i], end)
	}
	return marks
}

func inOrder(node *yaml.Node, nodes []*yaml.Node) []*yaml.Node {
	nodes = append(nodes, node)
	for _, child := range node.Content {
		nodes = inOrder(child, nodes)
	}
	return nodes
}

// cursor turns rising lines and columns into offsets.
type cursor struct {
	text   string
	offset int
	line   int
	column int
}

func (c *cursor) seek(line, column int) int {
	for c.offset < len(c.text) && (c.line < line || c.line == line && c.column < column) {
		character, size := utf8.DecodeRuneInString(c.text[c.offset:])
		c.offset += size
		c.column++
		if character == '\n' {
			c.line++
			c.column = 1
		}
	}
	return c.offset
}
