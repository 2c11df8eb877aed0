package explain

import (
	"slices"
	"sort"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
)

// leaf is a scalar or an empty collection, with its path in an object or a text.
type leaf struct {
	path []string
	node *manifest.Node
}

// leaves returns those of a node that lies at a path.
func leaves(path []string, node *manifest.Node) []leaf {
	var found []leaf
	for key, part := range partsOf(node) {
		found = append(found, leaves(append(slices.Clip(path), key), part)...)
	}
	if found == nil && node != nil {
		return []leaf{{path: path, node: node}}
	}
	return found
}

// printed follows the output of a template, or a value in the YAML that it spells.
func (s *slicer) printed(parent *Cause, origin *trace.Origin, g goal) {
	text := origin.Text
	var node *manifest.Node
	if len(g.path) > 0 {
		node = s.decodedAt(manifest.NewString(text.Content), g.path)
	}
	cause := &Cause{Kind: File, Range: render.Range{File: text.File}, protected: parent.protected}
	switch {
	case node != nil && node.Line > 0:
		cause.Range = s.Recorder.Source(text.Lines.Source(int(node.Line)))
		for _, l := range leaves(g.path, node) {
			if !g.shallow || l.node == node {
				s.line(cause, text, int(l.node.Line), l)
			}
		}
	case g.within.isIn(text.Content):
		if text.File != "" {
			line := sort.SearchInts(s.lineStarts(text), g.within.start+1)
			cause.Range = s.Recorder.Source(text.Lines.Source(line))
		}
		s.pieces(cause, text, g.within)
	default:
		for _, piece := range text.Pieces {
			s.aside(cause, []*trace.Origin{piece.Origin}, g.shallow)
			s.guards(cause, piece.Guards)
		}
	}
	s.aside(cause, origin.Inputs, false)
	switch {
	case cause.Range.File != "" && cause.Range.File != parent.Range.File:
		s.add(parent, cause)
		return
	case cause.Range.Line > 0 && parent.Kind == Variable:
		parent.Range = cause.Range
	}
	for _, inner := range cause.Causes {
		s.add(parent, inner)
	}
}

// line adds what went into the value that starts on a line of a text.
func (s *slicer) line(parent *Cause, text *trace.Text, line int, l leaf) {
	st := &stretch{text: text.Content, end: len(text.Content), leaf: l, isExact: true}
	if text.IsValue {
		s.pieces(parent, text, st)
		return
	}
	embedded := text.Lines.Source(line)
	if inner := s.Recorder.TextAt(embedded); inner != nil {
		s.line(parent, inner, embedded.Line, l)
		st.isEmbedded = true
	}
	st.start, st.end = s.extent(text, line, l)
	st.isExact = false
	if strings.Contains(text.Content[st.start:st.end], ",") {
		if value := s.flowExtent(text, line, l); value != nil {
			st.start = value.start
			st.end = value.end
			st.isExact = true
		}
	}
	s.pieces(parent, text, st)
}

// extent returns the bytes of a line, and of the deeper lines after it over which its value goes on.
func (s *slicer) extent(text *trace.Text, line int, l leaf) (start, end int) {
	starts := s.lineStarts(text)
	line = min(max(line, 1), len(starts)-1)
	lineAt := func(n int) string { return text.Content[starts[n-1]:max(starts[n-1], starts[n]-1)] }
	first := lineAt(line)
	depth := len(first) - len(strings.TrimLeft(first, " -"))
	if len(l.path) > 0 && isIndex(l.path[len(l.path)-1]) {
		depth = len(first) - len(strings.TrimLeft(first, " "))
	}
	last := line
	for n := line + 1; n < len(starts); n++ {
		content := strings.TrimLeft(lineAt(n), " ")
		if strings.TrimSpace(content) == "" {
			continue
		}
		if len(lineAt(n))-len(content) <= depth {
			break
		}
		last = n
	}
	return starts[line-1], starts[last] - 1
}

// lineStarts returns the offset of each line of a text, and that of a line after the last.
func (r *Run) lineStarts(text *trace.Text) []int {
	if r.lines[text] == nil {
		starts := []int{0}
		for line := range strings.SplitSeq(text.Content, "\n") {
			starts = append(starts, starts[len(starts)-1]+len(line)+1)
		}
		r.lines[text] = starts
	}
	return r.lines[text]
}
