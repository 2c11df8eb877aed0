package py

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// Derive runs an operation that knows nothing of marks, and marks what its result owes to marked operands.
// The operation must have no side effects.
//
// It sees the operands without marks. If it reads a marked value, it runs again with a token in place of each: the
// probe. The probe knows no marked value, so only what both results have in common stays unmarked.
func (r *Runtime) Derive(operands []Value, operation func(plain []Value) Value) Value {
	actual := &reading{runtime: r}
	result, stopped := actual.run(operands, operation)
	if actual.marks|actual.keyMarks == 0 {
		if stopped != nil {
			stopped.Trip()
		}
		return actual.restore(result, 0)
	}
	marker, isMarker := result.(*Marker)
	if stopped == nil && !isMarker && actual.isWhollyMarked(operands, result) {
		return r.Mark(result, actual.marks|actual.keyMarks)
	}
	probe := &reading{runtime: r, isProbe: true}
	probed, probeStopped := probe.run(operands, operation)
	switch {
	case stopped != nil:
		actual.withoutQuotes(stopped, probeStopped).Trip()
	case isMarker:
		probeMarker, _ := probed.(*Marker)
		return actual.withoutQuotes(marker, probeMarker)
	case probeStopped != nil:
		return r.Mark(result, actual.marks|actual.keyMarks)
	}
	marked := actual.compare(result, probed, 0)
	if !actual.foundToken && slices.ContainsFunc(operands, Is[*Marked]) {
		return r.Mark(marked, actual.marks) // the result says something about an operand, such as that it has no match
	}
	return marked
}

// reading is one run of an operation. It hands out views of lists and dictionaries, to learn what is read.
type reading struct {
	runtime *Runtime
	isProbe bool
	// done lets the items that were not read keep their marks.
	done  bool
	marks rendered.Marks
	// keys are the marked keys of the dictionaries that were read. The probe sees them too.
	keys     map[Value]bool
	keyMarks rendered.Marks
	// revealed says that a marked value was read where the probe would see it too.
	revealed  bool
	originals map[Value]Value
	views     map[Value]Value
	// foundToken says that the comparison has met a token in the probe's result.
	foundToken bool
}

func (g *reading) run(operands []Value, operation func([]Value) Value) (result Value, stopped *Marker) {
	r := g.runtime
	outer := r.revealed
	r.revealed = 0
	stopped = r.Try(func() {
		plain := make([]Value, len(operands))
		for i, operand := range operands {
			plain[i] = g.read(operand)
		}
		result = operation(plain)
	})
	g.done = true
	g.keyMarks |= r.revealed
	g.revealed = r.revealed != 0
	r.revealed = outer
	return result, stopped
}

func (g *reading) read(v Value) Value {
	if g.done {
		return v
	}
	switch v := v.(type) {
	case *Marked:
		g.marks |= v.Marks
		if g.isProbe {
			return withTokens(v)
		}
		return v.Value
	case *List:
		view := g.view(v).(*List)
		view.Literal = v.Literal
		return view
	case *Dict:
		view := g.view(v).(*Dict)
		view.Literal = v.Literal
		view.KeyMarks = 0
		g.noteKeys(v)
		return view
	}
	return v
}

func (g *reading) view(original Value) Value {
	if g.originals == nil {
		g.originals = map[Value]Value{}
		g.views = map[Value]Value{}
	}
	if view, ok := g.views[original]; ok {
		return view // to_yaml writes an alias for what is there twice
	}
	view := g.runtime.Lazily(original, g.read)
	g.originals[view] = original
	g.views[original] = view
	return view
}

func (g *reading) noteKeys(dict *Dict) {
	if dict.KeyMarks == 0 {
		return
	}
	if g.keys == nil {
		g.keys = map[Value]bool{}
	}
	g.keyMarks |= dict.KeyMarks
	for _, key := range dict.keys {
		g.keys[key] = true
		text, _ := key.(string)
		for _, character := range text {
			g.keys[string(character)] = true // a filter may iterate over the key
		}
	}
}

// isWhollyMarked reports whether no probe could clear a part of the result.
func (g *reading) isWhollyMarked(operands []Value, result Value) bool {
	if subject, ok := operands[0].(*Marked); g.revealed || ok && subject.Spans == nil {
		return true
	}
	switch result.(type) {
	case *List, *Dict:
		return false
	case string:
		return g.keyMarks != 0
	}
	return true
}

// restore puts the originals back in place of the views in a result, so that a later change reaches them.
func (g *reading) restore(result Value, depth int) Value {
	var slots []Value
	switch container := result.(type) {
	case *List:
		slots = container.items
	case *Dict:
		slots = container.values
	default:
		return result
	}
	if original, ok := g.originals[result]; ok {
		return original
	}
	g.runtime.budget.Descend(depth)
	for i := 0; g.originals != nil && i < len(slots); i++ {
		slots[i] = g.restore(slots[i], depth+1)
	}
	return result
}

// withoutQuotes returns a marker whose message and hints quote no protected value. The probe's marker may be nil.
func (g *reading) withoutQuotes(marker, probed *Marker) *Marker {
	if marker == probed || !(g.marks | g.keyMarks).Has(rendered.Protected) {
		return marker
	}
	if probed == nil || probed.Kind != marker.Kind || marker.Kind == Failed && g.keyMarks != 0 {
		probed = &Marker{}
	}
	if marker.Kind == Failed {
		failure := *marker.Err
		if probed.Err == nil || probed.Err.Message != failure.Message {
			failure.Message = "this fails on a protected value; the cause is not shown, as it may quote the value"
		}
		if probed.Err != nil && tokenPattern().MatchString(probed.Err.Message) {
			failure.Message = tokenPattern().ReplaceAllString(probed.Err.Message, secret.Masked)
		}
		if probed.Err == nil || probed.Err.Hint != failure.Hint {
			failure.Hint = ""
		}
		return &Marker{Kind: Failed, Err: &failure}
	}
	masked := *marker
	masked.Advice = nil
	masked.StandIn = nil
	masked.Uses = slices.Clone(marker.Uses)
	for i, use := range masked.Uses {
		isSame := func(other render.Unknown) bool { return other.Name == use.Name && other.Hint == use.Hint }
		if !slices.ContainsFunc(probed.Uses, isSame) {
			masked.Uses[i] = render.Unknown{Name: "a value that a protected one names", Range: use.Range}
		} else if marker.Kind == Unknown && use.Key == "" {
			masked.Uses[i].Secret = true // such as a hash with a random salt
		}
	}
	return &masked
}
