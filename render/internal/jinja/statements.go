package jinja

import (
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

func (s *State) execute(body []syntax.Statement) {
	for _, statement := range body {
		switch statement := statement.(type) {
		case *syntax.Text:
			s.printText(statement)
		case *syntax.Print:
			if s.out != s.run.dropped {
				s.printExpression(statement)
				if s.tracer != nil {
					s.tracePiece(s.tracer.inputs.Of(statement.Value))
				}
			}
		case *syntax.If:
			s.branch(statement.Branches)
		case *syntax.For:
			if statement.Constant != nil {
				s.loop(statement, statement.Constant, 1)
			} else {
				s.loop(statement, s.eval(statement.Items), 1)
			}
		case *syntax.Set:
			s.set(statement)
		default:
			s.at = statement.Where()
			s.Budget().Step()
			s.executeOther(statement)
		}
	}
}

func (s *State) executeOther(statement syntax.Statement) {
	serial := s.captured.serial
	printAt := func(v Value) {
		s.print(v, &syntax.Print{Span: statement.Where(), Line: s.template.Line(statement.Where().Start)}, serial)
		if s.tracer != nil {
			s.tracePiece(s.tracer.inputs.Of(nil))
		}
	}
	switch statement := statement.(type) {
	case *syntax.Macro:
		s.frame.set(statement.Name, &macro{statement, s, s.home})
	case *syntax.CallBlock:
		printAt(s.call(statement.Call, &macro{statement.Caller, s, s.home}))
	case *syntax.FilterBlock:
		printAt(s.filtered(statement.Capture))
	case *syntax.With:
		values := s.evalAll(statement.Values)
		s.scoped(func() {
			for i, target := range statement.Targets {
				s.assign(target, values[i])
				if s.tracer != nil {
					s.traceBinding(target, s.tracer.inputs.Of(statement.Values[i]))
				}
			}
			s.execute(statement.Body)
		})
	case *syntax.Include:
		s.include(statement)
	case *syntax.Import:
		s.importTemplate(statement)
	case *syntax.Extends:
		s.extend(statement)
	case *syntax.Block:
		s.block(statement)
	}
}

func (s *State) scoped(code func()) {
	outer := s.frame
	s.frame = &frame{parent: outer}
	code()
	s.frame = outer
}

func (s *State) filtered(body syntax.Capture) Value {
	v := s.captureBody(func() { s.scoped(func() { s.execute(body.Body) }) })
	if marker, ok := v.(*py.Marker); ok && marker.Kind == py.Failed {
		marker.Trip()
	}
	return s.filterChain(body.Filters, v)
}

func (s *State) branch(branches []syntax.Branch) {
	outer := s.chosenBy
	guards := s.guards
	for i, branch := range branches {
		var condition Value = true
		if branch.Condition != nil {
			condition = s.eval(branch.Condition)
		}
		if marker, ok := condition.(*py.Marker); ok {
			s.record(marker, render.ShapeBool)
			s.exploreBranches(branch.Condition, marker, func() { s.execute(branch.Body) }, func() {
				s.branch(branches[i+1:])
			})
			break
		}
		s.chosenBy |= py.ChoiceMarks(condition)
		if s.tracer != nil && branch.Condition != nil {
			s.traceBranch(branch, py.Truth(condition))
		}
		if py.Truth(condition) {
			s.execute(branch.Body)
			break
		}
	}
	s.chosenBy = outer
	s.guards = guards
}

// exploreBranches searches both sides of an unknown condition for missing values. With placeholders, the first side is
// printed, since a placeholder is a text that is not empty.
func (s *State) exploreBranches(condition syntax.Expr, marker *py.Marker, first, second func()) {
	out := s.out
	search := func(code func()) {
		if found := s.explore(condition, marker, code); found != nil {
			s.record(found, render.ShapeAny)
		}
	}
	if !s.Placeholders {
		search(first)
		search(second)
		return
	}
	s.scoped(func() { search(second) })
	search(func() {
		s.out = out
		// The branch is a guess, even if it prints nothing.
		out.spans = append(out.spans, rendered.Span{Start: out.text.Len(), End: out.text.Len(), Marks: marker.Marks()})
		s.choosing(marker.Marks(), first)
	})
}

func (s *State) set(statement *syntax.Set) {
	var v Value
	if statement.Value != nil {
		v = s.eval(statement.Value)
	} else {
		v = s.filtered(statement.Capture)
	}
	// Whichever hidden branch ran last must not decide what a name holds afterwards.
	if name, ok := statement.Target.(*syntax.Name); s.unknownCondition != nil && !s.Placeholders &&
		(!ok || s.frame.find(name.Name) != nil) {
		other, _ := v.(*py.Marker)
		v = (&py.Marker{Kind: py.Unknown, Uses: s.unknownCondition.Uses, Derived: true}).Join(other)
	}
	if s.tracer == nil {
		s.assign(statement.Target, s.MarkInPlace(v, s.chosenBy))
		return
	}
	origin := s.tracer.inputs.Last()
	s.assign(statement.Target, s.MarkInPlace(v, s.chosenBy))
	s.traceSet(statement.Target, origin)
}

func (s *State) assign(target syntax.Expr, v Value) {
	switch target := target.(type) {
	case *syntax.Name:
		s.frame.set(target.Name, v)
	case *syntax.Attr:
		owner := s.eval(target.Subject)
		if s.requireAll(render.ShapeAny, owner) != nil {
			return
		}
		space, ok := owner.(*namespace)
		if !ok {
			py.Check(render.Errorf(render.Range{}, render.CodeEvaluation,
				"only the attributes of a namespace can be set").
				WithHint("for a dictionary, write {%% set _ = d.update(...) %%}"))
		}
		s.Mutations++
		space.Set(target.Key, v)
	case *syntax.Sequence:
		s.at = target.Span
		if marker := s.requireAll(render.ShapeAny, v); marker != nil {
			for _, item := range target.Items {
				s.assign(item, marker)
			}
			return
		}
		items := s.Items(v)
		if len(items) != len(target.Items) {
			failure := render.Errorf(render.Range{}, render.CodeEvaluation, "cannot unpack %d values into %d names",
				len(items), len(target.Items))
			if py.Is[string](v) {
				failure.Hint = "to loop over the keys and values of a dictionary, call its .items()"
			}
			py.Check(failure)
		}
		for i, item := range target.Items {
			s.assign(item, items[i])
		}
	}
}
