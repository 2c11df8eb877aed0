package jinja

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

func (s *State) eval(e syntax.Expr) Value {
	s.Budget().Step()
	switch e := e.(type) {
	case *syntax.Literal:
		return e.Value
	case *syntax.Name:
		s.at = e.Span
		return s.variable(e.Name)
	case *syntax.Attr:
		subject := s.eval(e.Subject)
		s.at = e.Span
		return s.attribute(subject, e.Name, e.Key)
	case *syntax.Item:
		subject := s.eval(e.Subject)
		key := s.eval(e.Key)
		s.at = e.Span
		return s.GetItem(subject, key)
	case *syntax.Filter:
		return s.filter(e, s.eval(e.Subject))
	case *syntax.Call:
		return s.call(e, nil)
	case *syntax.Binary:
		return s.binary(e)
	case *syntax.Compare:
		return s.compare(e)
	case *syntax.Logical:
		return s.logical(e)
	case *syntax.Choice:
		return s.choice(e)
	case *syntax.Unary:
		return s.unary(e)
	case *syntax.Concat:
		return s.concat(e)
	case *syntax.Sequence:
		list := py.NewList(s.evalAll(e.Items)...)
		list.Tuple = e.Tuple
		list.Literal = s.CopiesLiterals
		return list
	case *syntax.Dict:
		return s.dict(e)
	case *syntax.Slice:
		return s.slice(e)
	}
	return nil // a part that was left out
}

func (s *State) evalAll(expressions []syntax.Expr) []Value {
	values := make([]Value, len(expressions))
	for i, e := range expressions {
		values[i] = s.eval(e)
	}
	return values
}

func (s *State) dict(e *syntax.Dict) Value {
	dict := py.NewDict(len(e.Keys))
	dict.Literal = s.CopiesLiterals
	var missing *py.Marker
	for i := range e.Keys {
		key := s.eval(e.Keys[i])
		value := s.eval(e.Values[i])
		s.at = e.Keys[i].Where()
		if marker := s.needAll(render.ShapeText, key); marker != nil {
			missing = missing.Join(marker)
			key = s.MarkedText(s.FillPlaceholders(marker))
		}
		dict.Set(key, value)
	}
	if missing != nil {
		return s.WithStandIn(missing.Join(s.Markers(dict)), func() Value { return s.FillPlaceholders(dict) })
	}
	return dict
}

func (s *State) slice(e *syntax.Slice) Value {
	subject := s.eval(e.Subject)
	bounds := s.evalAll(e.Bounds[:])
	s.at = e.Span
	missing := s.needAll(render.ShapeNumber, bounds...)
	if marker, ok := subject.(*py.Marker); ok {
		return marker.Computed(render.ShapeAny).Join(missing)
	}
	if missing != nil {
		return missing
	}
	if MovesItems.takes(subject, bounds, nil) {
		return s.Slice(subject, bounds[0], bounds[1], bounds[2])
	}
	return s.Derive(append([]Value{subject}, bounds...), func(plain []Value) Value {
		return s.Slice(plain[0], plain[1], plain[2], plain[3])
	})
}

// attribute is subject.name: an attribute, or else an item. The key is the name as a value.
func (s *State) attribute(subject Value, name string, key Value) Value {
	if marker, ok := subject.(*py.Marker); ok {
		return marker.Field(name)
	}
	if marked, ok := subject.(*py.Marked); ok {
		if py.FindMethod(marked.Value, name) != nil {
			return &markedMethod{state: s, self: marked, name: name}
		}
		return s.Mark(s.attribute(marked.Value, name, key), marked.Marks)
	}
	if current, ok := subject.(*loop); ok { // by far the most common owner of attributes that is no dictionary
		if v, ok := current.Attr(s.Runtime, name); ok {
			return v
		}
	}
	if v, ok := s.visibleAttr(subject, name); ok {
		return v
	}
	if v, ok := s.Item(subject, key); ok {
		return v
	}
	return s.lacking(subject, key)
}

func (s *State) hides(subject Value, name string) bool {
	return s.Sandboxed && strings.HasPrefix(name, "_") && !py.IsInteger(subject)
}

func (s *State) visibleAttr(subject Value, name string) (Value, bool) {
	if s.hides(subject, name) {
		return nil, false
	}
	return s.Attr(subject, name)
}

// GetItem is subject[key]: an item, or else an attribute, or else undefined.
func (s *State) GetItem(subject, key Value) Value {
	name, isName := key.(string)
	if marker, ok := subject.(*py.Marker); ok {
		unknownKey, _ := key.(*py.Marker)
		switch {
		case isName:
			return marker.Field(name)
		case py.IsInteger(key):
			return marker.Below(render.EachItem)
		default:
			return marker.Computed(render.ShapeMap).Join(unknownKey)
		}
	}
	if marker := s.needAll(render.ShapeText, key); marker != nil {
		return marker
	}
	marks := py.MarksOf(subject) | py.MarksOf(key)
	if v, ok := s.Item(py.Plain(subject), py.Plain(key)); ok {
		return s.MarkInPlace(v, marks)
	}
	if isName && marks != 0 {
		return s.attribute(subject, name, key)
	}
	if v, ok := s.visibleAttr(subject, name); ok {
		return v
	}
	return s.lacking(subject, key)
}

// shapeOf returns the shape that an operand implies for the other.
func shapeOf(operands ...Value) render.Shape {
	for _, v := range operands {
		switch py.Plain(v).(type) {
		case string:
			return render.ShapeText
		case bool:
			return render.ShapeBool
		case int, float64:
			return render.ShapeNumber
		case *py.List:
			return render.ShapeList
		}
	}
	return render.ShapeAny
}

func (s *State) binary(e *syntax.Binary) Value {
	left := s.eval(e.Left)
	right := s.eval(e.Right)
	s.at = e.Span
	operation := func(plain []Value) Value { return s.Binary(e.Operator, plain[0], plain[1]) }
	switch {
	case py.Is[*py.Marker](left) || py.Is[*py.Marker](right):
		return s.WithStandIn(s.needAll(shapeOf(left, right), left, right), func() Value {
			return s.Derive([]Value{s.FillPlaceholders(left), s.FillPlaceholders(right)}, operation)
		})
	case e.Operator == "%" && isContainer(right), py.Is[*py.Marked](left), py.Is[*py.Marked](right):
		return s.guarded([]Value{left, right}, operation)
	}
	return s.Binary(e.Operator, left, right)
}

func isContainer(v Value) bool { return py.Is[*py.List](v) || py.Is[*py.Dict](v) }

// guarded runs an operation that may meet a marked value, or a marker inside a list or dictionary.
func (s *State) guarded(operands []Value, operation func(plain []Value) Value) Value {
	result, stopped := s.derive(operands, operation)
	if stopped != nil {
		return s.need(stopped, render.ShapeAny)
	}
	return result
}

func (s *State) compare(e *syntax.Compare) Value {
	left := s.eval(e.Operands[0])
	var missing *py.Marker
	var marks rendered.Marks
	for i, operator := range e.Operators {
		right := s.eval(e.Operands[i+1])
		s.at = e.Span
		result := s.holds(operator, left, right)
		if py.Is[*py.Marked](result) && !asksIfEmpty(e) {
			marks |= py.MarksOf(result)
		}
		if marker, ok := result.(*py.Marker); ok {
			missing = missing.Join(marker)
		} else if py.Plain(result) == false && missing == nil {
			return s.Mark(false, marks)
		}
		left = right
	}
	if missing != nil {
		return missing.Computed(render.ShapeAny)
	}
	return s.Mark(true, marks)
}

func (s *State) holds(operator string, left, right Value) Value {
	if py.Is[string](left) && py.Is[string](right) || py.Is[int](left) && py.Is[int](right) {
		return s.Holds(operator, left, right)
	}
	list, isList := right.(*py.List)
	membership := strings.HasSuffix(operator, "in")
	switch {
	case membership && py.IsUndefined(left) && isList && list.Len() == 0:
		return operator != "in" // nothing is compared
	case membership && py.Is[*py.Marker](right):
		return s.needAll(render.ShapeAny, left).Join(s.needAll(render.ShapeList, right))
	case membership && py.Is[*py.Marker](left):
		return s.needAll(render.ShapeText, left)
	case py.Is[*py.Marker](left) || py.Is[*py.Marker](right):
		return s.needAll(shapeOf(left, right), left, right)
	case membership && py.Is[*py.Dict](right) && py.Is[string](left):
		// This reads no item, and a view of a large dictionary would cost more than the answer.
	case isContainer(right), py.Is[*py.Marked](left), py.Is[*py.Marked](right):
		return s.guarded([]Value{left, right}, func(plain []Value) Value {
			return s.Holds(operator, plain[0], plain[1])
		})
	}
	return s.Holds(operator, left, right)
}

func (s *State) logical(e *syntax.Logical) Value {
	left := s.eval(e.Left)
	if marker, ok := left.(*py.Marker); ok {
		return s.undecided(e, marker, render.ShapeAny, e.Right)
	}
	if py.Truth(left) != e.And {
		return left
	}
	return s.evalChosen(e.Right, left)
}

func (s *State) choice(e *syntax.Choice) Value {
	condition := s.eval(e.Condition)
	if marker, ok := condition.(*py.Marker); ok {
		return s.undecided(e, marker, render.ShapeBool, e.Then, e.Else)
	}
	if py.Truth(condition) {
		return s.evalChosen(e.Then, condition)
	}
	if e.Else == nil {
		return py.Blank{}
	}
	return s.evalChosen(e.Else, condition)
}

func (s *State) unary(e *syntax.Unary) Value {
	operand := s.eval(e.Operand)
	s.at = e.Span
	marker, isMarker := operand.(*py.Marker)
	switch {
	case isMarker && e.Operator == "not":
		return s.need(marker, render.ShapeBool).Computed(render.ShapeAny)
	case isMarker:
		return s.need(marker, render.ShapeNumber)
	case e.Operator == "not":
		return s.Mark(!py.Truth(operand), py.ChoiceMarks(operand))
	}
	result := s.Negate(py.Plain(operand))
	if e.Operator == "+" {
		result = s.Negate(result)
	}
	return s.Mark(result, py.MarksOf(operand))
}

func (s *State) concat(e *syntax.Concat) Value {
	base := len(s.arguments)
	for _, part := range e.Parts {
		v := s.eval(part)
		if builtin, ok := v.(*function); ok {
			v = builtin.asVariable()
		}
		s.arguments = append(s.arguments, v)
	}
	parts := s.arguments[base:]
	s.at = e.Span
	var result Value
	join := func(plain []Value) Value { return s.Join("", plain, s.Str) }
	switch {
	case slices.ContainsFunc(parts, py.Is[*py.Marker]):
		result = s.WithStandIn(s.needAll(render.ShapeText, parts...), func() Value {
			return s.Derive(py.AsList(s.FillPlaceholders(py.NewList(parts...))).Items(), join)
		})
	case slices.ContainsFunc(parts, isContainer), s.HasMarks():
		result = s.guarded(parts, join)
	default:
		result = join(parts)
	}
	s.arguments = s.arguments[:base]
	return result
}
