package jinja

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// maxMissing bounds the uses of missing values in one template.
const maxMissing = 20_000

// missingLog has the missing values that a template, macro or block has needed so far.
type missingLog struct {
	// kind is that of the first, at which a real run would have stopped.
	kind    py.MarkerKind
	entries int
	uses    []render.Unknown
	// seen has the position of each use, once there are too many to search.
	seen map[useKey]int
}

// indexUsesFrom is the number of uses from which a hash table beats a search.
const indexUsesFrom = 16

// find returns the position of a use of the same value at the same place, or -1.
func (log *missingLog) find(use *render.Unknown) int {
	if len(log.uses) < indexUsesFrom {
		return slices.IndexFunc(log.uses, func(other render.Unknown) bool {
			return other.Range == use.Range && other.Name == use.Name && slices.Equal(other.Path, use.Path)
		})
	}
	if log.seen == nil {
		log.seen = map[useKey]int{}
	}
	for i := len(log.seen); i < len(log.uses); i++ {
		log.seen[keyOf(&log.uses[i])] = i
	}
	if i, seen := log.seen[keyOf(use)]; seen {
		return i
	}
	return -1
}

type useKey struct {
	name string
	path string
	at   render.Range
}

func keyOf(use *render.Unknown) useKey {
	return useKey{name: use.Name, path: strings.Join(use.Path, "\x00"), at: use.Range}
}

// Missing returns a marker for a value that is missing at the current place.
func (s *State) Missing(kind py.MarkerKind, use render.Unknown) *py.Marker {
	use.Range = s.Here()
	use.Notes = s.notes()
	use.Printed = true // until it decides something
	return &py.Marker{Kind: kind, Uses: []render.Unknown{use}}
}

// Relocate gives a marker that has no place yet the current one.
func (s *State) Relocate(marker *py.Marker) *py.Marker {
	if len(marker.Uses) != 1 || marker.Uses[0].Range.File != "" {
		return marker
	}
	placed := s.Missing(marker.Kind, marker.Uses[0])
	placed.Fields = marker.Fields
	placed.Derived = marker.Derived
	return placed
}

// Unknowable returns the marker for something that only a real run could know.
func (s *State) Unknowable(name, reason string) *py.Marker {
	const hint = "put it in a variable and supply that variable with --var, or go on with --missing placeholder"
	return s.Missing(py.Unknown, render.Unknown{Name: name, Reason: reason, Hint: hint})
}

// Undefined returns an undefined value that no variable can supply.
func (s *State) Undefined(name, hint string) *py.Marker {
	return s.Missing(py.Undefined, render.Unknown{Name: name, Hint: hint})
}

// undefinedMember returns the undefined value for an attribute or item that the owner does not have.
func (s *State) undefinedMember(owner, key Value) *py.Marker {
	key = py.Masked(key)
	spelling := s.Repr(key)
	hint := fmt.Sprintf("the value of type %s has no attribute or item %s", py.TypeName(owner), spelling)
	marker := s.Undefined(s.template.Text[s.at.Start:min(s.at.End, s.at.Start+200)], hint)
	use := &marker.Uses[0]
	if name, ok := key.(string); ok && !strings.Contains(use.Name, name) {
		use.Name += " (" + name + ")"
	}
	use.Name = strings.Join(strings.Fields(use.Name), " ")
	if dict, ok := owner.(*py.Dict); ok && py.Is[string](key) && dict.KeyMarks == 0 && dict.Len() <= 30 {
		// Most of these markers end in `default`, so the search for a near key waits until one is reported.
		marker.Advice = func() string { return nearestKey(dict, key.(string)) }
	}
	return marker
}

func nearestKey(dict *py.Dict, name string) string {
	var names []string
	for _, key := range dict.Keys() {
		if text, ok := key.(string); ok {
			names = append(names, text)
		}
	}
	if nearest := suggest.Nearest(name, slices.Values(names)); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	return ""
}

// record notes that the marker decided something, such as a branch.
func (s *State) record(marker *py.Marker, shape render.Shape) { s.recordUse(marker, shape, false) }

// recordPrinted notes that the marker was printed or computed with.
func (s *State) recordPrinted(marker *py.Marker, shape render.Shape) {
	s.recordUse(marker, shape, true)
}

func (s *State) recordUse(marker *py.Marker, shape render.Shape, printed bool) {
	if marker.Kind == py.Failed {
		marker.Trip()
	}
	log := s.log
	log.entries++
	if log.entries == 1 {
		log.kind = marker.Kind
	}
	for _, use := range marker.Shaped(shape) {
		s.Budget().Step()
		use.Printed = use.Printed && printed
		if i := log.find(&use); i >= 0 {
			log.uses[i].Printed = log.uses[i].Printed && use.Printed
			continue
		}
		if len(log.uses) == maxMissing {
			py.Check(py.LimitError("limit of %d missing values", maxMissing))
		}
		if marker.Advice != nil {
			use.Hint = marker.Advised()[0].Hint
		}
		log.uses = append(log.uses, use)
	}
}

// require returns the result of computing with a marker. For an undefined value, a real run would stop here.
func (s *State) require(marker *py.Marker, shape render.Shape) *py.Marker {
	if marker.Kind != py.Unknown {
		s.recordPrinted(marker, shape)
	}
	return &py.Marker{Kind: py.Unknown, Uses: marker.Shaped(shape), Derived: true, StandIn: marker.StandIn}
}

// requireAll is require for the markers among the operands. It is nil if there is none.
func (s *State) requireAll(shape render.Shape, operands ...Value) (result *py.Marker) {
	for _, operand := range operands {
		if marker, ok := operand.(*py.Marker); ok {
			result = result.Join(s.require(marker, shape))
		}
	}
	return result
}

// WithStandIn gives the marker, where placeholders are allowed, the result of computing with placeholders. A result
// in which they no longer show would pass for a real value, and is dropped.
func (s *State) WithStandIn(marker *py.Marker, compute func() Value) *py.Marker {
	if !s.Placeholders || marker.Kind == py.Failed {
		return marker
	}
	result := *marker.Computed(render.ShapeAny)
	s.Attempt(func() Value {
		if v := compute(); strings.Contains(s.Str(s.Unmarked(v)), render.PlaceholderPrefix) {
			result.StandIn = v
		}
		return nil
	})
	return &result
}

// explore runs code that an unknown condition hides, and returns the missing values that it would need, or nil.
// Its output and its errors are dropped.
func (s *State) explore(condition syntax.Expr, unknownCondition *py.Marker, code func()) *py.Marker {
	if slices.Contains(s.exploring, condition) {
		return nil // a recursion that the condition would have ended
	}
	s.exploring = append(s.exploring, condition)
	inner := &missingLog{}
	before := s.place
	s.log = inner
	s.out = &output{}
	s.unknownCondition = unknownCondition
	s.Attempt(func() Value {
		code()
		s.flush()
		return nil
	})
	s.place = before
	s.exploring = s.exploring[:len(s.exploring)-1]
	if inner.entries == 0 {
		return nil
	}
	return &py.Marker{Kind: py.Unknown, Uses: inner.uses, Derived: true}
}

// evalUndecided returns the result of an expression whose condition is a marker.
func (s *State) evalUndecided(
	condition syntax.Expr,
	marker *py.Marker,
	shape render.Shape,
	branches ...syntax.Expr,
) Value {
	result := s.require(marker, shape).Computed(render.ShapeAny)
	mutations := s.Mutations
	for _, branch := range branches {
		if branch == nil {
			continue
		}
		result = result.Join(s.explore(condition, result, func() {
			if marker, ok := s.eval(branch).(*py.Marker); ok {
				s.record(marker, render.ShapeAny)
			}
		}))
	}
	if s.Mutations != mutations {
		s.record(marker, shape) // a branch changed something, whether or not the result is used
	}
	return result
}

// capture runs code with an output and a log of its own, and returns what it printed.
func (s *State) capture(out *output, code func()) Value {
	if s.tracer != nil {
		return s.captureTraced(out, code)
	}
	return s.captureUntraced(out, code)
}

func (s *State) captureUntraced(out *output, code func()) Value {
	before := s.place
	inner := &missingLog{}
	s.out = out
	s.log = inner
	result, stopped := s.attempt(func() Value {
		code()
		return s.finish()
	})
	if stopped != nil && stopped.Kind != py.Failed {
		s.record(stopped, render.ShapeAny)
	}
	s.place = before
	switch {
	case inner.entries == 0:
		return result
	case stopped == nil:
		return &py.Marker{Kind: inner.kind, Uses: inner.uses, Derived: true, StandIn: s.standIn(result)}
	case !s.Placeholders:
		return &py.Marker{Kind: inner.kind, Uses: inner.uses, Derived: true}
	case stopped.Kind == py.Failed:
		return stopped
	}
	last := inner.uses[len(inner.uses)-1]
	return &py.Marker{
		Kind: py.Failed,
		Err:  render.Errorf(last.Range, render.CodeMissing, "no placeholder can stand for %s here", last.Name),
	}
}

func (s *State) standIn(printed Value) Value {
	switch {
	case !s.Placeholders:
		return nil
	case printed == nil:
		return ""
	}
	return s.FillPlaceholders(printed)
}
