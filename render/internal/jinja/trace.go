package jinja

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// tracer records the origin of each value. A state has one only in a traced run.
type tracer struct {
	recorder *trace.Recorder
	toNode   func(Value) *manifest.Node
	// inputs are those of the expression or template under way.
	inputs trace.Inputs
	// bound has the origins of the names that templates have set.
	bound map[boundName]*trace.Origin
	// arguments are those of the call that is being made.
	arguments []*trace.Origin
}

// boundName is a name in a frame.
type boundName struct {
	frame *frame
	name  string
}

// Trace makes the state record origins. The function converts values, and can unwind.
func (s *State) Trace(recorder *trace.Recorder, toNode func(Value) *manifest.Node) {
	s.tracer = &tracer{recorder: recorder, toNode: toNode, bound: map[boundName]*trace.Origin{}}
}

// Tracing reports whether the state records origins.
func (s *State) Tracing() bool { return s.tracer != nil }

// AddInput tells a tracing state that the expression under way has read a value.
func (s *State) AddInput(origin *trace.Origin) {
	s.tracer.inputs = append(s.tracer.inputs, trace.Input{Origin: origin})
}

// TakeArgument returns the origin of the argument of the call under way that has a value, or nil. That argument then
// counts only where the callee reads it.
func (s *State) TakeArgument(v Value) *trace.Origin {
	value := s.Converter(v)()
	for i, input := range slices.Backward(s.tracer.inputs) {
		if input.Syntax != nil && input.Origin.Value().Equal(value) {
			s.tracer.inputs[i].Origin = &trace.Origin{}
			return input.Origin
		}
	}
	return nil
}

// Isolated returns what work reads, which then does not count for the expression under way.
func (s *State) Isolated(work func()) trace.Inputs {
	outer := s.tracer.inputs
	s.tracer.inputs = nil
	defer func() { s.tracer.inputs = outer }()
	work()
	return s.tracer.inputs
}

// Converter returns a function for [trace.Origin.Convert].
func (s *State) Converter(v Value) func() *manifest.Node {
	return func() (node *manifest.Node) {
		if !py.IsUndefined(v) {
			_ = s.Run(func() { s.Try(func() { node = s.tracer.toNode(v) }) }) // a value that fails is not shown
		}
		return node
	}
}

// sourceOf returns the text of an expression on one line.
func (s *State) sourceOf(e syntax.Expr) string {
	if s.template.Protected {
		return manifest.Masked
	}
	return strings.Join(strings.Fields(s.template.Text[startOf(e):e.Where().End]), " ")
}

// startOf returns the offset of an expression. The span of a filter or test is only its own part.
func startOf(e syntax.Expr) int32 {
	var first syntax.Expr
	switch e := e.(type) {
	case *syntax.Filter:
		first = e.Subject
	case *syntax.Logical:
		first = e.Left
	case *syntax.Binary:
		first = e.Left
	case *syntax.Compare:
		first = e.Operands[0]
	}
	if first == nil {
		return e.Where().Start
	}
	return min(startOf(first), e.Where().Start)
}

func (s *State) lineOf(span syntax.Span) render.Range {
	return render.Range{File: s.template.At.File, Line: s.template.Line(span.Start)}
}

// traceBinding records that a name of the current frame has the value of an origin.
func (s *State) traceBinding(target syntax.Expr, origin *trace.Origin) {
	if origin == nil {
		origin = &trace.Origin{}
	}
	switch target := target.(type) {
	case *syntax.Name:
		s.tracer.bound[boundName{s.frame, target.Name}] = &trace.Origin{
			Kind:    trace.Variable,
			Name:    target.Name,
			At:      s.lineOf(target.Span),
			Inputs:  []*trace.Origin{origin},
			Convert: origin.Value,
		}
	case *syntax.Attr:
		s.traceChange(target.Subject, []*trace.Origin{{
			Kind: trace.Collection,
			Part: trace.Parts(map[string]*trace.Origin{target.Name: origin}),
			Convert: func() *manifest.Node {
				return manifest.NewMap(manifest.Field{Key: target.Name, Value: orNull(origin)})
			},
		}}, trace.Merged)
	case *syntax.Sequence:
		for i, item := range target.Items {
			s.traceBinding(item, trace.Pick(origin, strconv.Itoa(i)))
		}
	}
}

func orNull(origin *trace.Origin) *manifest.Node {
	if value := origin.Value(); value != nil {
		return value
	}
	return &manifest.Node{}
}

// traceSet records a set statement.
func (s *State) traceSet(target syntax.Expr, value *trace.Origin) {
	s.traceBinding(target, &trace.Origin{
		Kind:    trace.Same,
		Inputs:  []*trace.Origin{value},
		Guards:  s.guards,
		Convert: value.Value,
	})
}

// traceChange records that the list, dictionary or namespace behind an expression has taken in some values.
func (s *State) traceChange(changed syntax.Expr, added []*trace.Origin, kind trace.Kind) {
	switch changed := changed.(type) {
	case *syntax.Attr:
		s.traceChange(changed.Subject, added, trace.Joined)
	case *syntax.Item:
		s.traceChange(changed.Subject, added, trace.Joined)
	case *syntax.Name:
		var v Value
		before := s.Isolated(func() { v = s.eval(changed) }).Last()
		if len(before.Inputs) == 1 && before.Kind == trace.Same {
			before = before.Inputs[0]
		}
		inputs := []*trace.Origin{before}
		for _, origin := range added {
			guarded := &trace.Origin{Kind: trace.Same, Inputs: []*trace.Origin{origin}, Guards: s.guards}
			guarded.Convert = origin.Value
			inputs = append(inputs, guarded)
		}
		after := &trace.Origin{Kind: kind, Inputs: inputs, Convert: s.Converter(v)}
		s.tracer.bound[s.bindingOf(changed.Name)] = after
	}
}

// bindingOf returns where the origin of a name is kept. For a variable of the context that is the template's root.
func (s *State) bindingOf(name string) boundName {
	for f := s.frame; f != nil; f = f.parent {
		if f.find(name) != nil && !f.isBoundary {
			return boundName{f, name}
		}
	}
	return boundName{&s.run.first.root, name}
}

// traceParameters binds the positional arguments and keywords of the call that is being made.
func (s *State) traceParameters(m *macro, scope *frame, positional int, keywords []py.Keyword) {
	for i, origin := range s.tracer.arguments {
		switch {
		case i < positional && i < len(m.Parameters):
			s.tracer.bound[boundName{scope, m.Parameters[i].Name}] = origin
		case i >= positional && i-positional < len(keywords):
			s.tracer.bound[boundName{scope, keywords[i-positional].Name}] = origin
		}
	}
}

// traceBranch adds the condition that was just evaluated to the guards.
func (s *State) traceBranch(branch syntax.Branch, holds bool) {
	e := branch.Condition
	s.guards = s.guards.With(trace.NewCondition(s.sourceOf(e), s.lineOf(e.Where()), holds, s.tracer.inputs.Of(e)))
	if !holds {
		s.traceUntaken(branch)
	}
}

// traceUntaken records a branch whose condition is false, if it may hold an object.
func (s *State) traceUntaken(branch syntax.Branch) {
	s.tracePiece(nil)
	if len(branch.Body) == 0 || s.template.Protected {
		return
	}
	text := s.template.Text[branch.Condition.Where().End:branch.Body[len(branch.Body)-1].Where().End]
	s.out.traced[len(s.out.traced)-1].Untaken = text
	if strings.Contains(text, "apiVersion") {
		guard := s.guards.Origin
		s.tracer.recorder.Skip(trace.Skipped{
			At:      guard.At,
			Guard:   guard,
			Sources: func() []string { return []string{text} },
		})
	}
}

// traceItem binds the names of a loop, and adds its item to the guards.
func (s *State) traceItem(l *loop, item Value) {
	items := l.origin
	origin := &trace.Origin{Kind: trace.Moved, Inputs: []*trace.Origin{items}, Convert: s.Converter(item)}
	switch {
	case l.overKeys:
		origin.Kind = trace.KeyOf
		origin.Key = s.Text(py.Plain(item))
	case l.statement.Condition == nil:
		origin.Kind = trace.Picked
		origin.Key = strconv.Itoa(l.index)
	}
	s.traceBinding(l.statement.Target, origin)
	s.guards = l.guards.With(&trace.Origin{
		Kind:    trace.Item,
		Name:    s.sourceOf(l.statement.Items),
		Key:     strconv.Itoa(l.index),
		At:      s.lineOf(l.statement.Items.Where()),
		Inputs:  []*trace.Origin{items},
		Convert: origin.Value,
	})
}

// tracePiece ends the piece of the output that a value, or nil, has printed.
func (s *State) tracePiece(origin *trace.Origin) {
	s.out.traced = append(s.out.traced, trace.Piece{End: s.out.text.Len(), Origin: origin, Guards: s.guards})
}

// traceHeld makes room for the held value, which has now been printed, in the pieces so far.
func (s *State) traceHeld() {
	printed := false
	for i := range s.out.traced {
		printed = printed || s.out.traced[i].Origin != nil
		if printed {
			s.out.traced[i].End = s.out.text.Len()
		}
	}
}

// traceOutput returns the origin of what a template has printed. Its lines then lead to that text.
func (s *State) traceOutput(out *output, result Value) *trace.Origin {
	text := &trace.Text{Content: out.text.String(), Lines: out.lines, Pieces: out.traced}
	origin := &trace.Origin{Kind: trace.Printed, Text: text, Convert: s.Converter(result)}
	if len(out.traced) == 1 && out.traced[0].Origin != nil && !out.mapped || out.held.value != nil {
		origin.Kind = trace.Same
		for _, piece := range out.traced {
			if piece.Origin != nil && origin.Inputs == nil {
				origin.Inputs = []*trace.Origin{piece.Origin}
				origin.Guards = piece.Guards
			}
		}
	}
	if out.mapped {
		text.File = s.tracer.recorder.Source(out.lines.Source(1)).File
		out.lines = s.tracer.recorder.Register(text)
		s.captured.lines = out.lines
	}
	return origin
}

// captureTraced is [State.capture] that gives the expression under way the origin of the output.
func (s *State) captureTraced(out *output, code func()) (result Value) {
	s.Isolated(func() { result = s.captureUntraced(out, code) })
	s.AddInput(s.traceOutput(out, result))
	return result
}
