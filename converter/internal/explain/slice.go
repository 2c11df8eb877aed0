package explain

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
)

const (
	// maxCauses keeps the explanation of a whole spec, or of a list that a long loop built, readable.
	maxCauses = 400
	// maxWork bounds the origins and nodes that one explanation looks at.
	maxWork = 4_000_000
)

// slicer follows origins down to literals, and leaves out the parts that a value does not depend on.
type slicer struct {
	*Run
	causes int
	work   int
	// expanded has the variables whose causes are listed already.
	expanded map[visit]*Cause
}

type visit struct {
	origin  *trace.Origin
	path    string
	shallow bool
	keyOnly bool
	start   int
	end     int
}

// goal is the part of a value that is asked about.
type goal struct {
	path []string
	// shallow asks where a collection comes from, and not where each of its items does.
	shallow bool
	// keyOnly asks for the last key of the path, and not for its value.
	keyOnly bool
	// within, unless nil, asks for some bytes of a text.
	within *stretch
}

// at returns the same question about another part.
func (g goal) at(path []string) goal {
	g.path = path
	return g
}

func (g goal) below(key string) goal {
	g.path = append([]string{key}, g.path...)
	return g
}

func (r *Run) newSlicer() *slicer { return &slicer{Run: r, expanded: map[visit]*Cause{}} }

func (s *slicer) isExhausted() bool { return s.causes >= maxCauses || s.work >= maxWork }

// follow adds to a cause what a part of a value came from. If the cause is a variable, its place moves to the line
// on which that part is written.
func (s *slicer) follow(parent *Cause, origin *trace.Origin, g goal) {
	if origin == nil || s.isExhausted() {
		return
	}
	s.work++
	switch origin.Kind {
	case trace.Variable:
		s.variable(parent, origin, g)
	case trace.Same:
		if len(origin.Inputs) > 0 {
			s.follow(parent, origin.Inputs[0], g)
		}
	case trace.Picked:
		s.picked(parent, origin, g)
	case trace.KeyOf:
		s.follow(parent, origin.Inputs[0], goal{path: []string{origin.Key}, shallow: true, keyOnly: true})
	case trace.Collection:
		s.collection(parent, origin, g)
	case trace.Moved, trace.Merged:
		s.moved(parent, origin, g)
	case trace.Joined:
		s.joined(parent, origin, g)
	case trace.Entries:
		s.entries(parent, origin, g)
	case trace.Printed:
		s.printed(parent, origin, g)
	case trace.Concatenated:
		s.concatenated(parent, origin, g)
	case trace.Counted:
		s.aside(parent, origin.Inputs, true)
	case trace.Stored:
		s.stored(parent, origin, g)
	default:
		s.aside(parent, origin.Inputs, g.shallow)
	}
	s.guards(parent, origin.Guards)
}

// aside adds what whole values came from that went into a cause, but do not tell where it is written.
func (s *slicer) aside(parent *Cause, origins []*trace.Origin, shallow bool) {
	for _, origin := range origins {
		s.followAside(parent, origin, goal{shallow: shallow})
	}
}

// followAside is [slicer.follow] that leaves the place of the cause as it is.
func (s *slicer) followAside(parent *Cause, origin *trace.Origin, g goal) {
	place := parent.Range
	s.follow(parent, origin, g)
	parent.Range = place
}

func (s *slicer) picked(parent *Cause, origin *trace.Origin, g goal) {
	keys := origin.Inputs[1:]
	if slices.ContainsFunc(keys, func(key *trace.Origin) bool { return key.Value().Contains(rendered.Protected) }) {
		s.aside(parent, origin.Inputs, true) // the name and the line of the entry would tell the key
		return
	}
	s.follow(parent, origin.Inputs[0], g.below(origin.Key))
	s.aside(parent, keys, false)
}

func (s *slicer) collection(parent *Cause, origin *trace.Origin, g goal) {
	if len(g.path) > 0 {
		part := origin.Part(g.path[0])
		if part == nil {
			parent.lacksPart = true
			return
		}
		if parent.Kind == Variable && part.At.File != "" {
			parent.Range = part.At
		}
		if g.keyOnly && len(g.path) == 1 {
			s.aside(parent, []*trace.Origin{part.KeyFrom}, false)
		} else {
			s.follow(parent, part, g.at(g.path[1:]))
		}
		return
	}
	if g.shallow {
		return
	}
	for key := range partsOf(origin.Value()) {
		s.aside(parent, []*trace.Origin{origin.Part(key)}, false)
	}
}

// entries follows a list of pairs to the entry of the map that one stands for.
func (s *slicer) entries(parent *Cause, origin *trace.Origin, g goal) {
	var key *manifest.Node
	if len(g.path) > 0 {
		pair := trace.Part(origin.Value(), g.path[0])
		key = trace.Part(pair, "0")
		if pair.Is(manifest.Map) && len(pair.Fields) > 0 {
			key = pair.Fields[0].Value
		}
	}
	switch {
	case key == nil || len(origin.Inputs) == 0:
		s.aside(parent, origin.Inputs, g.shallow)
	case len(g.path) > 1 && (g.path[1] == "0" || g.path[1] == "key"):
		s.follow(parent, origin.Inputs[0], goal{path: []string{key.Text}, shallow: true, keyOnly: true})
	default:
		s.follow(parent, origin.Inputs[0], g.at(g.path[min(2, len(g.path)):]).below(key.Text))
	}
}

func (s *slicer) variable(parent *Cause, origin *trace.Origin, g goal) {
	cause := s.definition(origin, origin.Name, g.path)
	cause.protected = cause.protected || parent.protected
	cause.variable = origin.Name
	cause.goal = g
	key := visit{origin: origin, path: strings.Join(g.path, "\x00"), shallow: g.shallow, keyOnly: g.keyOnly}
	if g.within != nil {
		key.start = g.within.start
		key.end = g.within.end
	}
	if earlier := s.expanded[key]; earlier != nil {
		cause.Range = earlier.Range
		cause.repeats = true
		s.add(parent, cause)
		return
	}
	s.expanded[key] = cause
	s.causes++
	switch {
	case len(origin.Inputs) == 0:
	case origin.Note == trace.Registered:
		cause.Range = render.Range{}
		s.follow(cause, origin.Inputs[0], g)
		cause.Range = origin.At
	default:
		s.follow(cause, origin.Inputs[0], g)
	}
	if cause.lacksPart && cause.unmasked != nil && origin.Declared != nil {
		cause.Range = origin.Declared(g.path[len(g.path)-1])
		cause.Note = "default of its type"
	}
	for _, lost := range origin.Overridden {
		cause.Overrides = append(cause.Overrides, s.overridden(lost, origin.Name, g.path))
	}
	// A variable that a loop adds to has as many earlier states as the loop has items.
	if len(cause.Causes) > 0 && cause.Causes[0].isLike(cause) {
		s.causes--
		cause = cause.Causes[0]
	}
	s.add(parent, cause)
}

// overridden describes a definition that lost, at the line of the part that it would have given.
func (s *slicer) overridden(origin *trace.Origin, name string, path []string) *Cause {
	for len(path) > 0 && valueAt(origin.Value(), path) == nil {
		path = path[:len(path)-1]
	}
	cause := s.definition(origin, name, path)
	if len(origin.Inputs) > 0 && len(path) > 0 {
		s.newSlicer().follow(cause, origin.Inputs[0], goal{path: path, shallow: true})
		cause.Causes = nil
	}
	return cause
}

// definition describes a part of a variable, without its causes.
func (s *slicer) definition(origin *trace.Origin, name string, path []string) *Cause {
	value := origin.Value()
	depth := 0
	for _, key := range path {
		// A path may lead on into a text that is read as YAML, and the keys of a protected map are protected.
		if value.Is(manifest.String) || value != nil && value.Marks.Has(rendered.Protected) {
			break
		}
		if value.Is(manifest.List) {
			name += "[" + key + "]"
		} else {
			name = field.Join(name, key)
		}
		value = trace.Part(value, key)
		depth++
	}
	return &Cause{
		Kind:      Variable,
		Name:      name,
		Range:     origin.At,
		Note:      origin.Note,
		unmasked:  value,
		protected: s.hasProtected(value),
		goal:      goal{path: path},
		origin:    origin,
		depth:     depth,
	}
}

func (s *slicer) add(parent, cause *Cause) {
	at := slices.IndexFunc(parent.Causes, cause.isLike)
	if at < 0 {
		parent.Causes = append(parent.Causes, cause)
		return
	}
	// Other bytes of the same text may have other causes.
	for _, inner := range cause.Causes {
		s.add(parent.Causes[at], inner)
	}
}

func (c *Cause) isLike(other *Cause) bool {
	return c.Kind == other.Kind && c.Name == other.Name && c.Key == other.Key && c.Range == other.Range &&
		(c.unmasked == other.unmasked || c.unmasked.Equal(other.unmasked))
}
