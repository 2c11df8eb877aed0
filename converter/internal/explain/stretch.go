package explain

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/trace"
)

// stretch is the part of a text that spells a leaf.
type stretch struct {
	text  string
	start int
	end   int
	leaf  leaf
	// isExact says that the bytes spell nothing else. Otherwise they are whole lines of YAML.
	isExact bool
	// isEmbedded says that the lines are those of another text, which has been followed already.
	isEmbedded bool
}

// onlyStretch returns the bytes of a leaf that a text has just once after a prefix, or else nil.
func onlyStretch(text, prefix string, l leaf) *stretch {
	if strings.Count(text, prefix+l.node.Text) != 1 {
		return nil
	}
	start := strings.Index(text, prefix+l.node.Text)
	return &stretch{text: text, start: start, end: start + len(prefix+l.node.Text), leaf: l, isExact: true}
}

// isIn reports whether the stretch, which may be nil, is a part of a text.
func (st *stretch) isIn(text string) bool { return st != nil && trace.IsSameText(st.text, text) }

// cut returns what the stretch has of some bytes, as a stretch of the text in which those start at an offset.
func (st *stretch) cut(from, to int, text string, offset int) *stretch {
	return &stretch{
		text:    text,
		start:   max(st.start, from) - from + offset,
		end:     max(min(st.end, to), from) - from + offset,
		leaf:    st.leaf,
		isExact: st.isExact,
	}
}

// pieces adds the expressions that have printed a stretch of a text, and the conditions and loops around them.
func (s *slicer) pieces(parent *Cause, text *trace.Text, st *stretch) {
	start := min(st.start, len(text.Content))
	end := min(st.end, len(text.Content))
	isBlock := !st.isExact && strings.Contains(text.Content[start:end], "\n")
	// Several values stand on a line of JSON, or of YAML in flow style.
	isShared := !st.isExact && !isBlock && isFlow(text.Content[start:end])
	var guards []*trace.Guard
	first := sort.Search(len(text.Pieces), func(i int) bool { return text.Pieces[i].End >= start })
	for i := first; i < len(text.Pieces) && text.Start(i) <= end+1; i++ {
		piece := text.Pieces[i]
		from := text.Start(i)
		printed := text.Content[from:piece.End]
		switch {
		case piece.End == start && (printed != "" || !st.isExact):
			continue
		case from > end && (printed != "" || !isBlock), from == end && printed != "":
			continue
		case from == end && st.isExact && startsNewValue(piece.Untaken):
			continue
		case piece.Origin == nil && printed != "":
			if strings.TrimSpace(text.Content[max(from, start):min(piece.End, end)]) == "" {
				continue
			}
		case st.isEmbedded && strings.Contains(printed, "\n"):
		case isShared && !isCollection(piece.Origin.Value()) && !mentions(st.leaf, printed):
			continue
		default:
			s.piece(parent, piece.Origin, st.cut(from, piece.End, text.Whole(i), piece.Offset))
		}
		guards = append(guards, piece.Guards)
	}
	for _, chain := range slices.Compact(guards) {
		s.guards(parent, chain)
	}
}

// startsNewValue reports whether a branch that was not taken would have begun with another word or entry.
func startsNewValue(untaken string) bool {
	_, body, _ := strings.Cut(untaken, "}")
	return strings.IndexFunc(body, func(c rune) bool { return unicode.IsSpace(c) || c == ',' }) == 0
}

// piece adds what an expression has printed. If that is more than the leaf, only the leaf's own part counts.
func (s *slicer) piece(parent *Cause, origin *trace.Origin, st *stretch) {
	switch {
	case origin == nil:
	case strings.Contains(st.leaf.node.Text, strings.TrimSpace(st.text)):
		s.followAside(parent, origin, goal{})
	case !s.carried(parent, []*trace.Origin{origin}, st.leaf.path, st.leaf.node):
		s.followAside(parent, origin, goal{within: st})
	}
}

// operand is an input of a concatenation, or an item of one.
type operand struct {
	origin *trace.Origin
	path   []string
	text   string
}

// concatenated follows a stretch into the operands that it has bytes of. If they cannot be found, all count.
func (s *slicer) concatenated(parent *Cause, origin *trace.Origin, g goal) {
	whole := origin.Value().Str()
	if !g.within.isIn(whole) {
		s.aside(parent, origin.Inputs, g.shallow)
		return
	}
	operands := operandsOf(origin)
	starts := make([]int, len(operands))
	end := 0
	for i, part := range operands {
		s.work++
		gap := strings.Index(whole[end:], part.text)
		if gap < 0 {
			s.aside(parent, origin.Inputs, g.shallow)
			return
		}
		starts[i] = end + gap
		end = starts[i] + len(part.text)
	}
	for i, part := range operands {
		from := starts[i]
		to := from + len(part.text)
		touches := from == to && g.within.start <= from && from <= g.within.end
		if touches || from < g.within.end && to > g.within.start {
			s.followAside(parent, part.origin, goal{path: part.path, within: g.within.cut(from, to, part.text, 0)})
		}
	}
}

// operandsOf returns the items of the list that is joined, or else the inputs.
func operandsOf(origin *trace.Origin) (operands []operand) {
	for _, input := range origin.Inputs {
		if input.Value().Is(manifest.List) {
			operands = nil
			for key, item := range partsOf(input.Value()) {
				operands = append(operands, operand{origin: input, path: []string{key}, text: item.Text})
			}
			return operands
		}
		operands = append(operands, operand{origin: input, text: trace.KeyText(input)})
	}
	return operands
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
