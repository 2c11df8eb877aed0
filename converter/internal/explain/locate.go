package explain

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/trace"
)

// partsOf yields the entries of a map, or the items of a list by their indexes.
func partsOf(node *manifest.Node) iter.Seq2[string, *manifest.Node] {
	return func(yield func(string, *manifest.Node) bool) {
		for _, entry := range node.Entries() {
			if !yield(entry.Key, entry.Value) {
				return
			}
		}
		for i, item := range node.Elements() {
			if !yield(strconv.Itoa(i), item) {
				return
			}
		}
	}
}

func isCollection(node *manifest.Node) bool { return node.Is(manifest.Map) || node.Is(manifest.List) }

func valueAt(node *manifest.Node, path []string) *manifest.Node {
	for _, key := range path {
		node = trace.Part(node, key)
	}
	return node
}

// decodedAt is [valueAt] for a path that may lead into text.
func (r *Run) decodedAt(node *manifest.Node, path []string) *manifest.Node {
	for _, key := range path {
		node = trace.Part(r.decode(node), key)
	}
	return node
}

// decode returns the map or list that a text spells in YAML or JSON, with the lines of the text. Several documents
// give a list. Any other node is returned as it is.
func (r *Run) decode(node *manifest.Node) *manifest.Node {
	if !node.Is(manifest.String) || !strings.ContainsAny(node.Text, "\n{[") && !strings.Contains(node.Text, ": ") {
		return node
	}
	decoded, known := r.decoded[node.Text]
	if !known {
		decoded = readText(budget.New(r.ctx, r.limits), node.Text)
		r.decoded[node.Text] = decoded
	}
	if !isCollection(decoded) {
		return node
	}
	return decoded
}

func readText(b *budget.Budget, text string) *manifest.Node {
	document := rendered.FromFile("text", text)
	value, next, _ := manifest.ReadFirstValue(b, document) // most texts are no YAML
	if next.Line == 0 {
		return value
	}
	objects, _ := manifest.Read(b, document)
	documents := manifest.NewList()
	for _, object := range objects {
		documents.Items = append(documents.Items, object.Root)
	}
	return documents
}

// isSame reports whether two values are the same but for the conversions between scalars that providers and YAML make.
func isSame(a, b *manifest.Node) bool {
	if a == nil || b == nil || isCollection(a) || isCollection(b) {
		return a != nil && a.Equal(b)
	}
	return strings.TrimSuffix(a.Text, "\n") == strings.TrimSuffix(b.Text, "\n") // Jinja drops the last line break
}

// match is a place in an input that has the value which is sought.
type match struct {
	input *trace.Origin
	path  []string
	// score counts the keys at the end of its path that are those of the path that is sought.
	score int
}

// locate returns the places in some inputs that are most like the path, of those that have the value.
func (s *slicer) locate(inputs []*trace.Origin, path []string, value *manifest.Node) (best []match) {
	var search func(input *trace.Origin, node *manifest.Node, at []string)
	search = func(input *trace.Origin, node *manifest.Node, at []string) {
		s.work++
		if isSame(node, value) {
			found := match{input: input, path: slices.Clone(at), score: commonEnd(at, path)}
			switch {
			case len(best) == 0 || found.score > best[0].score:
				best = []match{found}
			case found.score == best[0].score:
				best = append(best, found)
			}
			return
		}
		for key, part := range partsOf(s.decode(node)) {
			if !s.isExhausted() {
				search(input, part, append(at, key))
			}
		}
	}
	for _, input := range inputs {
		search(input, input.Value(), nil)
	}
	return best
}

// commonEnd scores how well the ends of two paths agree. Items move, so an index that differs does not end that.
func commonEnd(a, b []string) (score int) {
	for len(a) > 0 && len(b) > 0 {
		left := a[len(a)-1]
		right := b[len(b)-1]
		switch {
		case left == right && !isIndex(left):
			score += 2
		case left == right:
			score++
		case !isIndex(left) || !isIndex(right):
			return score
		}
		a = a[:len(a)-1]
		b = b[:len(b)-1]
	}
	return score
}

func isIndex(key string) bool {
	_, err := strconv.Atoi(key)
	return err == nil
}

// moved follows a part of a value into the input that it was taken from. If it is in none, all inputs count.
func (s *slicer) moved(parent *Cause, origin *trace.Origin, g goal) {
	if origin.Kind == trace.Merged && len(g.path) > 0 && s.merged(parent, origin, g) {
		return
	}
	if len(g.path) > 0 && s.decodedAt(origin.Value(), g.path) == nil && origin.Value().Is(manifest.String) {
		s.aside(parent, origin.Inputs, g.shallow)
		return
	}
	// The larger the value that is found, the less likely it is to be another that happens to be equal.
	var found []match
	for depth := 0; depth <= len(g.path) && !isDecided(found); depth++ {
		part := s.decodedAt(origin.Value(), g.path[:depth])
		if deeper := s.locate(origin.Inputs, g.path[:depth], part); deeper != nil {
			found = deeper
			for i := range found {
				found[i].path = append(found[i].path, g.path[depth:]...)
			}
		}
	}
	if found == nil {
		s.cutFrom(parent, origin, g)
		return
	}
	carrier := found[0].input
	for _, m := range found {
		if m.input == carrier {
			s.follow(parent, carrier, g.at(m.path))
		}
	}
	if origin.Kind == trace.Moved {
		s.aside(parent, steering(origin.Inputs, carrier), true)
	}
}

// cutFrom follows all inputs of a value. Of a file that has its text only once, as one that ini or csvfile
// reads, only that line counts.
func (s *slicer) cutFrom(parent *Cause, origin *trace.Origin, g goal) {
	value := origin.Value()
	for _, input := range origin.Inputs {
		inner := goal{shallow: g.shallow}
		if input.Kind == trace.Printed && value.Str() != "" {
			inner.within = onlyStretch(input.Text.Content, "", leaf{node: value})
		}
		s.followAside(parent, input, inner)
	}
}

// isDecided reports whether there is one place, or one in each of several inputs, whose order then decides.
func isDecided(found []match) bool {
	return len(found) == 1 || len(found) > 1 && found[0].input != found[1].input
}

// steering returns the inputs that chose which part of the carrier was taken: keys and names, and the empty values
// that a default has stood in for.
func steering(inputs []*trace.Origin, carrier *trace.Origin) []*trace.Origin {
	var chosen []*trace.Origin
	position := slices.Index(inputs, carrier)
	for i, input := range inputs {
		isKey := i == position+1 && isCollection(carrier.Value())
		if input != carrier && !isCollection(input.Value()) && (i < position || isKey) {
			chosen = append(chosen, input)
		}
	}
	return chosen
}

// joined follows an item into what was last added to a list, or else into the list as it was before.
func (s *slicer) joined(parent *Cause, origin *trace.Origin, g goal) {
	if len(g.path) == 0 {
		s.aside(parent, origin.Inputs, g.shallow)
		return
	}
	for depth := 1; depth <= len(g.path); depth++ {
		if found := s.locate(origin.Inputs[1:], g.path[:depth], valueAt(origin.Value(), g.path[:depth])); found != nil {
			s.follow(parent, found[0].input, g.at(slices.Concat(found[0].path, g.path[depth:])))
			return
		}
	}
	s.follow(parent, origin.Inputs[0], g)
}

// merged follows a path into the last input that has it, and lists the earlier ones as overridden.
func (s *slicer) merged(parent *Cause, origin *trace.Origin, g goal) bool {
	value := valueAt(origin.Value(), g.path)
	for i, input := range slices.Backward(origin.Inputs) {
		if !isSame(valueAt(input.Value(), g.path), value) {
			continue
		}
		before := len(parent.Causes)
		s.follow(parent, input, g)
		winner := parent
		if input.Kind != trace.Collection && len(parent.Causes) > before && parent.Causes[before].Kind == Variable {
			winner = parent.Causes[before]
		}
		for _, earlier := range slices.Backward(origin.Inputs[:i]) {
			if lost := valueAt(earlier.Value(), g.path); lost != nil && origin.At.File != "" && !g.keyOnly {
				winner.Overrides = append(winner.Overrides, s.mergedAway(earlier, g.path, lost))
			}
		}
		return true
	}
	return false
}

// mergedAway describes the entry of a map that a merge has replaced.
func (s *slicer) mergedAway(input *trace.Origin, path []string, lost *manifest.Node) *Cause {
	cause := &Cause{Kind: Variable, Range: input.At, unmasked: lost, protected: lost.Contains(rendered.Protected)}
	s.newSlicer().follow(cause, input, goal{path: path, shallow: true})
	if len(cause.Causes) > 0 && cause.Causes[0].Kind == Variable && cause.Range == input.At {
		cause = cause.Causes[0]
	}
	cause.Causes = nil
	cause.Overrides = nil
	return cause
}

// carried follows a value into the one of some inputs that has it, and reports whether there is one.
func (s *slicer) carried(parent *Cause, inputs []*trace.Origin, path []string, value *manifest.Node) bool {
	if found := s.locate(inputs, path, value); found != nil {
		last := found[len(found)-1] // later arguments and files of values win
		s.followAside(parent, last.input, goal{path: last.path})
		return true
	}
	// Text that was indented to fit its place is no YAML by itself, but what it was made from may be.
	for _, input := range inputs {
		isText := input.Value().Is(manifest.String) && (input.Kind == trace.Moved || input.Kind == trace.Same)
		if isText && s.carried(parent, input.Inputs, path, value) {
			s.guards(parent, input.Guards)
			return true
		}
	}
	return false
}
