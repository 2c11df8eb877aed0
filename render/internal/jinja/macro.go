package jinja

import (
	"slices"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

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
		"name",
		m.Name,
		"arguments",
		names,
		"catch_kwargs",
		m.UsesKwargs,
		"catch_varargs",
		m.UsesVarargs,
		"caller",
		m.UsesCaller,
	).Get(name)
}

func (m *macro) Call(_ *py.Runtime, args []Value, keywords []py.Keyword) Value {
	s := m.state
	scope := &frame{parent: m.home.frame}
	m.bind(scope, args, keywords)
	if s.tracer != nil {
		s.traceParameters(m, scope, len(args), keywords)
	}
	return s.callBody(m.home, scope, func() {
		m.bindDefaults(scope)
		s.execute(m.Body)
	})
}

// bindDefaults sets the parameters that were not given. Until its turn each is undefined, and hides an outer name.
func (m *macro) bindDefaults(scope *frame) {
	s := m.state
	var computed []syntax.Binding
	for _, parameter := range m.Parameters {
		if scope.find(parameter.Name) != nil {
			continue
		}
		if literal, ok := parameter.Value.(*syntax.Literal); ok && computed == nil {
			scope.set(parameter.Name, literal.Value)
			continue
		}
		s.at = m.Span
		scope.set(parameter.Name, s.Undefined(parameter.Name, "the call of "+m.Name+" does not give this parameter"))
		if parameter.Value != nil {
			computed = append(computed, parameter)
		}
	}
	for _, parameter := range computed {
		scope.set(parameter.Name, s.eval(parameter.Value))
	}
}

func (m *macro) bind(scope *frame, args []Value, keywords []py.Keyword) {
	named := min(len(args), len(m.Parameters))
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
	if m.UsesCaller && m.Parameter("caller") == nil && scope.find("caller") == nil {
		scope.set("caller", m.state.Undefined("caller", "the macro was not called from a call block"))
	}
}

// callBody runs the body of a macro, block or recursive loop at its home, and returns what it printed.
func (s *State) callBody(home home, scope *frame, code func()) Value {
	return s.captureBody(func() {
		s.enter(home.template, "called", func() {
			s.run = home.run
			s.frame = scope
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
	if ok && !s.Dialect.DeferFailures {
		return s.require(marker, render.ShapeText)
	}
	return result
}
