package jinja

import (
	"slices"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// pushArguments evaluates the positional arguments onto the stack. The marker is that of *list or **dictionary.
func (s *State) pushArguments(a *syntax.Arguments) (keywords []py.Keyword, missing *py.Marker) {
	for _, e := range a.Positional {
		v := s.eval(e)
		s.arguments = append(s.arguments, v)
	}
	for _, named := range a.Named {
		keywords = append(keywords, py.Keyword{Name: named.Name, Value: s.eval(named.Value)})
	}
	if a.Star != nil {
		list := s.eval(a.Star)
		if missing = s.needAll(render.ShapeList, list); missing == nil {
			items := s.Items(list)
			s.AllocItems(len(items))
			s.arguments = append(s.arguments, items...)
		}
	}
	if a.StarStar != nil {
		dict := s.eval(a.StarStar)
		if marker := s.needAll(render.ShapeMap, dict); marker != nil {
			return nil, missing.Join(marker)
		}
		for key, value := range py.AsDict(dict).All() {
			s.AllocItems(2)
			keywords = append(keywords, py.Keyword{Name: py.AsText(key), Value: value})
		}
	}
	return keywords, missing
}

// withArguments evaluates arguments and hands them to the callee, with the span as the current place.
func (s *State) withArguments(a *syntax.Arguments, at syntax.Span, callee func([]Value, []py.Keyword) Value) Value {
	base := len(s.arguments)
	keywords, missing := s.pushArguments(a)
	s.at = at
	var result Value = missing
	if missing == nil {
		result = s.detached(callee(slices.Clip(s.arguments[base:]), keywords))
	}
	s.arguments = s.arguments[:base]
	return result
}

func (s *State) filter(e *syntax.Filter, subject Value) Value {
	table := &s.Filters
	switch {
	case e.Test:
		table = &s.Tests
	case (e.Name == "e" || e.Name == "escape") && yieldsMarkup(e.Subject):
		return subject
	case e.Name != "length": // a copy would make asking a growing list for its length quadratic
		subject = s.detached(subject)
	}
	return s.withArguments(&e.Arguments, e.Span, func(args []Value, keywords []py.Keyword) Value {
		s.detachAll(args, keywords)
		return s.ApplyNamed(table, e.Name, subject, args, keywords)
	})
}

// yieldsMarkup reports whether the expression is a filter whose result Jinja marks as escaped already.
func yieldsMarkup(e syntax.Expr) bool {
	filter, ok := e.(*syntax.Filter)
	return ok && slices.Contains([]string{"e", "escape", "forceescape", "safe", "tojson"}, filter.Name)
}

// filterChain applies the filters of a block, of which the innermost has no subject.
func (s *State) filterChain(filters syntax.Expr, subject Value) Value {
	filter, ok := filters.(*syntax.Filter)
	if !ok {
		return subject
	}
	return s.filter(filter, s.filterChain(filter.Subject, subject))
}

// call evaluates a call. The caller is that of a call block, or nil.
func (s *State) call(e *syntax.Call, caller *macro) Value {
	callee := s.callee(e.Callee)
	return s.withArguments(&e.Arguments, e.Span, func(args []Value, keywords []py.Keyword) Value {
		if py.StoresItself(callee, args, keywords) {
			py.Check(render.Nest(render.MaxNesting + 1)) // in either dialect, whether or not it would store a copy
		}
		if s.detachAll(args, keywords); caller != nil {
			keywords = append(keywords, py.Keyword{Name: "caller", Value: caller})
		}
		stopped := markerAmong(args, keywords)
		switch callee := callee.(type) {
		case *py.Marker:
			return s.settle(callee.Join(stopped))
		case *function:
			return callee.Call(s.Runtime, args, keywords)
		case *macro, *loop:
			stopped = nil
		}
		callable, ok := callee.(py.Callable)
		if !ok {
			py.Fail("a value of type %s cannot be called", py.TypeName(callee))
		}
		s.Step(16)
		mutations := s.Mutations
		// Otherwise list.append and dict.get take the marker, and a method that needs its value trips it.
		if stopped != nil && stopped.Kind != py.Unknown && s.DeferFailures {
			return s.refused(callee, stopped)
		}
		result, stopped := s.attempt(func() Value { return callable.Call(s.Runtime, args, keywords) })
		if stopped == nil {
			return result
		} else if stopped.Kind == py.Unknown && s.Mutations != mutations {
			s.record(stopped, render.ShapeAny) // what was to change is now wrong, whether or not the result is used
		}
		return s.settle(stopped)
	})
}

// refused is the result of a call that is not made because an argument is undefined. Ansible skips such a call of
// append or update without a word; here that would turn a missing variable into a wrong answer.
func (s *State) refused(callee Value, argument *py.Marker) *py.Marker {
	if argument.Kind == py.Undefined && py.ChangesInPlace(callee) {
		s.record(argument, render.ShapeAny)
	}
	return argument.Computed(render.ShapeAny)
}

// callee evaluates what is called. A method of a missing value implies its shape, and is no part of its path.
func (s *State) callee(e syntax.Expr) Value {
	method, ok := e.(*syntax.Attr)
	if !ok {
		return s.eval(e)
	}
	subject := s.eval(method.Subject)
	s.at = method.Span
	marker, ok := subject.(*py.Marker)
	switch {
	case !ok:
		return s.attribute(subject, method.Name, method.Key)
	case py.FindMethod("", method.Name) != nil:
		return marker.Computed(render.ShapeText)
	case py.FindMethod(&py.Dict{}, method.Name) != nil:
		return marker.Computed(render.ShapeMap)
	case py.FindMethod(&py.List{}, method.Name) != nil:
		return marker.Computed(render.ShapeList)
	}
	return marker.Computed(render.ShapeAny)
}

// macro is a macro with the place where it was defined.
type macro struct {
	*syntax.Macro
	state *State
	home  home
}

func (*macro) TypeName() string { return "Macro" }

func (m *macro) Repr(*py.Runtime) string { return "<Macro " + py.Quote(m.Name) + ">" }

func (m *macro) Attr(_ *py.Runtime, name string) (Value, bool) {
	names := py.NewTuple()
	for _, parameter := range m.Parameters {
		names.Append(parameter.Name)
	}
	return py.DictOf(
		"name", m.Name, "arguments", names, "catch_kwargs", m.UsesKwargs, "catch_varargs", m.UsesVarargs, "caller", m.UsesCaller,
	).Get(name)
}

func (m *macro) Call(_ *py.Runtime, args []Value, keywords []py.Keyword) Value {
	s, scope := m.state, &frame{parent: m.home.frame}
	m.bind(scope, args, keywords)
	return s.callBody(m.home, scope, func() {
		for _, parameter := range m.Parameters {
			switch {
			case scope.find(parameter.Name) != nil:
			case parameter.Value != nil:
				scope.set(parameter.Name, s.eval(parameter.Value))
			default:
				s.at = m.Span
				scope.set(parameter.Name, s.Undefined(parameter.Name, "the call of "+m.Name+" does not give this parameter"))
			}
		}
		s.execute(m.Body)
	})
}

func (m *macro) bind(scope *frame, args []Value, keywords []py.Keyword) {
	named := min(len(args), len(m.Parameters))
	m.state.AllocItems(8 + 2*len(m.Parameters) + len(args))
	m.state.Step(len(keywords) * len(m.Parameters))
	for i, arg := range args[:named] {
		scope.set(m.Parameters[i].Name, arg)
	}
	var others py.Dict
	for _, keyword := range keywords {
		isKeyword := func(b syntax.Binding) bool { return b.Name == keyword.Name }
		switch {
		case slices.ContainsFunc(m.Parameters[named:], isKeyword) || keyword.Name == "caller" && m.UsesCaller:
			scope.set(keyword.Name, keyword.Value)
		case m.UsesKwargs:
			others.Set(keyword.Name, keyword.Value)
		default:
			py.Fail("the macro %s takes no keyword argument %s", m.Name, keyword.Name)
		}
	}
	if m.UsesKwargs {
		scope.set("kwargs", others.Clone())
	}
	if m.UsesVarargs {
		scope.set("varargs", py.NewTuple(slices.Clone(args[named:])...))
	} else if len(args) > named {
		py.Fail("the macro %s takes at most %d arguments, but was given %d", m.Name, named, len(args))
	}
	if m.UsesCaller && scope.find("caller") == nil {
		scope.set("caller", m.state.Undefined("caller", "the macro was not called from a call block"))
	}
}

// callBody runs the body of a macro, block or recursive loop at its home, and returns what it printed.
func (s *State) callBody(home home, scope *frame, code func()) Value {
	return s.captureBody(func() {
		s.enter(home.template, "called", func() {
			s.run, s.frame = home.run, scope
			code()
		})
	})
}

// captureBody is capture for code that can change the values of the template around it.
func (s *State) captureBody(code func()) Value {
	mutations := s.Mutations
	result := s.capture(&output{mapped: s.out.mapped}, code)
	marker, ok := result.(*py.Marker)
	if ok && marker.Kind != py.Failed && s.Mutations != mutations {
		s.record(marker, render.ShapeAny)
	}
	if ok && !s.DeferFailures {
		return s.need(marker, render.ShapeText)
	}
	return result
}
