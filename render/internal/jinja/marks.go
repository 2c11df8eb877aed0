package jinja

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// derive is [State.attempt] for an operation without side effects, whose result takes the marks of its operands.
func (s *State) derive(operands []Value, operation func(plain []Value) Value) (Value, *py.Marker) {
	if !s.HasMarks() {
		result, stopped := s.attempt(func() Value { return operation(operands) })
		// The first marked value may have come to light only as the operation read an item.
		if !s.HasMarks() {
			return result, stopped
		}
	}
	return s.attempt(func() Value { return s.Derive(operands, operation) })
}

// deriveCall is [py.Runtime.Derive] for a call.
func (s *State) deriveCall(subject Value, args []Value, keywords []py.Keyword, call callFunc) Value {
	operands := append([]Value{subject}, args...)
	for _, keyword := range keywords {
		operands = append(operands, keyword.Value)
	}
	return s.Derive(operands, func(plain []Value) Value {
		named := slices.Clone(keywords)
		for i := range named {
			named[i].Value = plain[1+len(args)+i]
		}
		return call(plain[0], slices.Clip(plain[1:1+len(args)]), named)
	})
}

type callFunc func(subject Value, args []Value, keywords []py.Keyword) Value

// MarkHandling says how a builtin is called when there are marked values.
type MarkHandling uint8

// The ways to call a builtin.
const (
	// DerivesMarks is the default: it sees no marks, and [py.Runtime.Derive] marks its result.
	DerivesMarks MarkHandling = iota
	// MovesItems is for one that counts the items of lists and dictionaries or hands them on, and never looks into
	// one. It is called directly unless an argument is itself marked.
	MovesItems
	// SeesMarks is for one that is always called directly, and marks its result itself.
	SeesMarks
)

// With sets how the builtin is called when there are marked values, and returns it.
func (b *Builtin) With(handling MarkHandling) *Builtin {
	b.Marks = handling
	return b
}

// takes reports whether the builtin can be given these values as they are.
func (h MarkHandling) takes(subject Value, args []Value, keywords []py.Keyword) bool {
	if h != MovesItems {
		return h == SeesMarks
	}
	isMarked := func(keyword py.Keyword) bool { return py.Is[*py.Marked](keyword.Value) }
	return !py.Is[*py.Marked](subject) &&
		!slices.ContainsFunc(args, py.Is[*py.Marked]) &&
		!slices.ContainsFunc(keywords, isMarked)
}

// markedMethod is a method of a marked value.
type markedMethod struct {
	state *State
	self  Value
	name  string
}

func (*markedMethod) TypeName() string { return "builtin_function_or_method" }

func (m *markedMethod) Repr(r *py.Runtime) string {
	method, _ := r.Attr(py.Plain(m.self), m.name)
	return r.Repr(method)
}

func (m *markedMethod) Call(r *py.Runtime, args []Value, keywords []py.Keyword) Value {
	return m.state.deriveCall(m.self, args, keywords, func(self Value, args []Value, keywords []py.Keyword) Value {
		method := py.FindMethod(self, m.name)
		if method == nil {
			py.Fail("a value of type %s has no method %s", py.TypeName(self), m.name) // a probe has text for a number
		}
		return method.Call(r, self, args, keywords)
	})
}

// callMarked calls a function or method once there are marked values.
func (s *State) callMarked(callee py.Callable, args []Value, keywords []py.Keyword) Value {
	self, name, isMethod := py.MethodOf(callee)
	switch {
	case !isMethod:
		return callee.Call(s.Runtime, args, keywords)
	case py.ChangesInPlace(callee):
		for i, arg := range args {
			args[i] = s.MarkInPlace(arg, s.chosenBy)
		}
		for i, keyword := range keywords {
			keywords[i].Value = s.MarkInPlace(keyword.Value, s.chosenBy)
		}
	case !py.Is[*py.Dict](self):
		return (&markedMethod{state: s, self: self, name: name}).Call(s.Runtime, args, keywords)
	}
	result := callee.Call(s.Runtime, args, keywords)
	if len(args) > 0 && result != nil {
		return s.MarkInPlace(result, py.MarksOf(args[0])) // the key chose it
	}
	return result
}

// choosing runs code that a condition with these marks has chosen.
func (s *State) choosing(marks rendered.Marks, code func()) {
	outer := s.chosenBy
	s.chosenBy |= marks
	code()
	s.chosenBy = outer
}

// evalChosen evaluates an expression that the truth of a condition has chosen.
func (s *State) evalChosen(e syntax.Expr, condition Value) (v Value) {
	marks := py.ChoiceMarks(condition)
	if marks == 0 {
		return s.eval(e)
	}
	s.choosing(marks, func() { v = s.eval(e) })
	return s.MarkInPlace(v, marks)
}

// asksIfEmpty reports whether a comparison only asks whether there is a value, which reveals none.
func asksIfEmpty(e *syntax.Compare) bool {
	literal, ok := e.Operands[1].(*syntax.Literal)
	if !ok || len(e.Operators) > 1 {
		return false
	}
	filter, isFilter := e.Operands[0].(*syntax.Filter)
	return literal.Value == nil || literal.Value == "" || literal.Value == 0 && isFilter && filter.Name == "length"
}
