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
	if node != nil && node.Line > 0 {
		cause.Range = s.Recorder.Source(text.Lines.Source(int(node.Line)))
		for _, l := range leaves(g.path, node) {
			if !g.shallow || l.node == node {
				s.line(cause, text, int(l.node.Line), l)
			}
		}
	} else {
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
	start, end := s.extent(text, line, l)
	embedded := text.Lines.Source(line)
	inner := s.Recorder.TextAt(embedded)
	if inner != nil {
		s.line(parent, inner, embedded.Line, l)
	}
	isBlock := strings.Contains(text.Content[start:end], "\n")
	// Several values stand on a line of JSON, or of YAML in flow style.
	isShared := !isBlock && isFlow(text.Content[start:end])
	var guards []*trace.Guard
	first := sort.Search(len(text.Pieces), func(i int) bool { return text.Pieces[i].End > start })
	for i := first; i < len(text.Pieces) && pieceStart(text, i) <= end+1; i++ {
		piece := text.Pieces[i]
		from := pieceStart(text, i)
		printed := text.Content[from:piece.End]
		switch {
		case from > end && (printed != "" || !isBlock), from == end && printed != "":
			continue
		case piece.Origin == nil && printed != "":
			if strings.TrimSpace(text.Content[max(from, start):min(piece.End, end)]) == "" {
				continue
			}
		case inner != nil && strings.Contains(printed, "\n"):
		case isShared && !isCollection(piece.Origin.Value()) && !mentions(l, printed):
			continue
		default:
			s.piece(parent, piece.Origin, printed, l)
		}
		guards = append(guards, piece.Guards)
	}
	for _, chain := range slices.Compact(guards) {
		s.guards(parent, chain)
	}
}

// piece adds what an expression has printed. If that is a whole map or list, only the value's own part counts.
func (s *slicer) piece(parent *Cause, origin *trace.Origin, printed string, l leaf) {
	isWithin := strings.Contains(l.node.Text, strings.TrimSpace(printed))
	if origin != nil && (isWithin || !s.carried(parent, []*trace.Origin{origin}, l.path, l.node)) {
		s.aside(parent, []*trace.Origin{origin}, false)
	}
}

func pieceStart(text *trace.Text, i int) int {
	if i == 0 {
		return 0
	}
	return text.Pieces[i-1].End
}

// isFlow reports whether a line has a list or map in brackets, with more than one entry.
func isFlow(line string) bool {
	_, value, _ := strings.Cut(line, ": ")
	opens := func(text string) bool { return strings.IndexAny(strings.TrimLeft(text, " -"), "[{") == 0 }
	return strings.Contains(line, ",") && (opens(line) || opens(value))
}

// mentions reports whether a printed text is part of a value or of its key.
func mentions(l leaf, printed string) bool {
	printed = strings.ToLower(strings.Trim(printed, ` "'`)) // True is printed for true
	return strings.Contains(strings.ToLower(l.node.Text), printed) ||
		len(l.path) > 0 && strings.Contains(strings.ToLower(l.path[len(l.path)-1]), printed) ||
		strings.ContainsAny(printed, `[{\`)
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
