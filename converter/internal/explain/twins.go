package explain

import (
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/trace"
)

// twinOf returns this side's counterpart of a cause of the other, or nil. IsUsed says that it played a part here too.
func (s side) twinOf(cause *Cause) (twin *Cause, isUsed bool) {
	if s.root != nil {
		walk(s.root.Causes, func(own *Cause) {
			isComparable := own.Kind == Variable || own.Kind == Condition
			if twin == nil && isComparable && own.Kind == cause.Kind && own.Name == cause.Name {
				twin = own
			}
		})
	}
	if twin != nil || cause.Kind != Variable {
		return twin, twin != nil
	}
	// The variable may have switched the value off here, or lack the entry.
	var candidates []*trace.Origin
	if s.object != nil {
		candidates = s.variablesOf(s.object)[cause.variable]
	} else if s.renamed != nil {
		candidates = s.variablesOf(s.renamed)[cause.variable]
	}
	if candidates == nil {
		candidates = s.skippingVariables()[cause.variable]
	}
	for _, candidate := range candidates {
		s.work++
		if !valueAt(candidate.Value(), cause.goal.path).Equal(valueAt(candidates[0].Value(), cause.goal.path)) {
			return nil, false // it is that of a loop, or is set anew, so none of its values is the counterpart
		}
	}
	if candidates == nil {
		return nil, false
	}
	found := &Cause{}
	s.newSlicer().variable(found, candidates[0], cause.goal)
	return found.Causes[0], false
}

// variables has origins by their names.
type variables map[string][]*trace.Origin

// variablesOf returns all that the steps and templates of an object have read.
func (s *slicer) variablesOf(o *object) variables {
	if o.variables != nil {
		return o.variables
	}
	g := s.newGatherer()
	for _, revision := range o.Revisions {
		if step := revision.Step.Trace; step != nil {
			g.gather(step.Inputs...)
			g.gather(step.Guards.List()...)
		}
		revision.Root.Walk(func(node *manifest.Node) { g.gatherText(s.Recorder.TextAt(node.Range())) })
	}
	o.variables = g.found
	return o.variables
}

// skippingVariables returns those that have switched a step, or a part of a template, off.
func (s *slicer) skippingVariables() variables {
	if s.skipping == nil {
		g := s.newGatherer()
		for _, skipped := range s.Recorder.Skipped() {
			g.gather(skipped.Guard)
		}
		s.skipping = g.found
	}
	return s.skipping
}

// gatherer finds all the variables behind some origins.
type gatherer struct {
	*slicer
	found     variables
	seen      map[*trace.Origin]bool
	seenTexts map[*trace.Text]bool
}

func (s *slicer) newGatherer() *gatherer {
	return &gatherer{slicer: s, found: variables{}, seen: map[*trace.Origin]bool{}, seenTexts: map[*trace.Text]bool{}}
}

func (g *gatherer) gather(origins ...*trace.Origin) {
	for _, origin := range origins {
		if origin == nil || g.seen[origin] || g.work >= maxWork {
			continue
		}
		g.work++
		g.seen[origin] = true
		switch origin.Kind {
		case trace.Variable:
			g.found[origin.Name] = append(g.found[origin.Name], origin)
		case trace.Collection:
			for key := range partsOf(origin.Value()) {
				g.gather(origin.Part(key))
			}
		default:
			g.gatherText(origin.Text)
		}
		g.gather(origin.Inputs...)
		g.gather(origin.Guards.List()...)
	}
}

func (g *gatherer) gatherText(text *trace.Text) {
	if text == nil || g.seenTexts[text] {
		return
	}
	g.seenTexts[text] = true
	for _, piece := range text.Pieces {
		g.gather(piece.Origin)
		g.gather(piece.Guards.List()...)
	}
}
