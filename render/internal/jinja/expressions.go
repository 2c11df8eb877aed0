package jinja

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

func (s *State) eval(e syntax.Expr) Value {
	s.Step(1)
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
		subject, key := s.eval(e.Subject), s.eval(e.Key)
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
		list.Tuple, list.Literal = e.Tuple, s.CopiesLiterals
		return list
	case *syntax.Dict:
		return s.dict(e)
	case *syntax.Slice:
		return s.slice(e)
	}
	return nil // a part that was left out
}

func (s *State) evalAll(expressions []syntax.Expr) []Value {
	s.AllocItems(len(expressions) + 2)
	values := make([]Value, len(expressions))
	for i, e := range expressions {
		values[i] = s.eval(e)
	}
	return values
}

func (s *State) dict(e *syntax.Dict) Value {
	s.AllocItems(2*len(e.Keys) + 4)
	dict := py.NewDict(len(e.Keys))
	dict.Literal = s.CopiesLiterals
	var missing *py.Marker
	for i := range e.Keys {
		key, value := s.eval(e.Keys[i]), s.eval(e.Values[i])
		s.at = e.Keys[i].Where()
		if marker := s.needAll(render.ShapeText, key); marker != nil {
			missing, key = missing.Join(marker), s.Str(marker.Placeholder())
		}
		dict.Set(s.Key(key), value)
	}
	if missing != nil {
		return s.WithStandIn(missing.Join(s.Markers(dict)), func() Value { return s.WithPlaceholders(dict) })
	}
	return dict
}

func (s *State) slice(e *syntax.Slice) Value {
	subject, bounds := s.eval(e.Subject), s.evalAll(e.Bounds[:])
	s.at = e.Span
	missing := s.needAll(render.ShapeNumber, bounds...)
	if marker, ok := subject.(*py.Marker); ok {
		return marker.Computed(render.ShapeAny).Join(missing)
	} else if missing != nil {
		return missing
	}
	return s.Slice(subject, bounds[0], bounds[1], bounds[2])
}

// attribute is subject.name: an attribute, or else an item. The key is the name as a value.
func (s *State) attribute(subject Value, name string, key Value) Value {
	if marker, ok := subject.(*py.Marker); ok {
		return marker.Field(name)
	}
	s.Step(1)
	if current, ok := subject.(*loop); ok { // by far the most common owner of attributes that is no dictionary
		if v, ok := current.Attr(s.Runtime, name); ok {
			return v
		}
	}
	if v, ok := s.visibleAttr(subject, name); ok {
		return v
	} else if v, ok := s.Item(subject, key); ok {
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
		switch unknownKey, _ := key.(*py.Marker); {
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
	} else if v, ok := s.Item(subject, key); ok {
		return v
	} else if v, ok := s.visibleAttr(subject, name); ok {
		return v
	}
	return s.lacking(subject, key)
}

// shapeOf returns the shape that an operand implies for the other.
func shapeOf(operands ...Value) render.Shape {
	for _, v := range operands {
		switch v.(type) {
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
	left, right := s.eval(e.Left), s.eval(e.Right)
	s.at = e.Span
	if py.Is[*py.Marker](left) || py.Is[*py.Marker](right) {
		return s.WithStandIn(s.needAll(shapeOf(left, right), left, right), func() Value {
			return s.Binary(e.Operator, s.WithPlaceholders(left), s.WithPlaceholders(right))
		})
	}
	if e.Operator == "%" && isContainer(right) {
		return s.guarded(func() Value { return s.Binary(e.Operator, left, right) })
	}
	return s.Binary(e.Operator, left, right)
}

func isContainer(v Value) bool { return py.Is[*py.List](v) || py.Is[*py.Dict](v) }

// guarded runs an operation that may meet a marker inside a list or dictionary.
func (s *State) guarded(operation func() Value) Value {
	result, stopped := s.attempt(operation)
	if stopped != nil {
		return s.need(stopped, render.ShapeAny)
	}
	return result
}

func (s *State) compare(e *syntax.Compare) Value {
	left := s.eval(e.Operands[0])
	var missing *py.Marker
	for i, operator := range e.Operators {
		right := s.eval(e.Operands[i+1])
		s.at = e.Span
		result := s.holds(operator, left, right)
		if marker, ok := result.(*py.Marker); ok {
			missing = missing.Join(marker)
		} else if result == false && missing == nil {
			return false
		}
		left = right
	}
	if missing != nil {
		return missing.Computed(render.ShapeAny)
	}
	return true
}

func (s *State) holds(operator string, left, right Value) Value {
	if py.Is[string](left) && py.Is[string](right) || py.Is[int](left) && py.Is[int](right) {
		return s.Holds(operator, left, right)
	}
	list, isList := right.(*py.List)
	switch membership := strings.HasSuffix(operator, "in"); {
	case membership && py.IsUndefined(left) && isList && list.Len() == 0:
		return operator != "in" // nothing is compared
	case membership && py.Is[*py.Marker](right):
		return s.needAll(render.ShapeAny, left).Join(s.needAll(render.ShapeList, right))
	case membership && py.Is[*py.Marker](left):
		return s.needAll(render.ShapeText, left)
	case py.Is[*py.Marker](left) || py.Is[*py.Marker](right):
		return s.needAll(shapeOf(left, right), left, right)
	case isContainer(right):
		return s.guarded(func() Value { return s.Holds(operator, left, right) })
	}
	return s.Holds(operator, left, right)
}

func (s *State) logical(e *syntax.Logical) Value {
	left := s.eval(e.Left)
	if marker, ok := left.(*py.Marker); ok {
		return s.undecided(e, marker, render.ShapeAny, e.Right)
	} else if py.Truth(left) != e.And {
		return left
	}
	return s.eval(e.Right)
}

func (s *State) choice(e *syntax.Choice) Value {
	condition := s.eval(e.Condition)
	if marker, ok := condition.(*py.Marker); ok {
		return s.undecided(e, marker, render.ShapeBool, e.Then, e.Else)
	}
	if py.Truth(condition) {
		return s.eval(e.Then)
	} else if e.Else == nil {
		return py.Blank{}
	}
	return s.eval(e.Else)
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
		return !py.Truth(operand)
	case e.Operator == "+":
		operand = s.Negate(operand)
	}
	return s.Negate(operand)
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
	switch {
	case slices.ContainsFunc(parts, py.Is[*py.Marker]):
		result = s.WithStandIn(s.needAll(render.ShapeText, parts...), func() Value {
			return s.Join("", parts, func(v Value) string { return s.Str(s.WithPlaceholders(v)) })
		})
	case slices.ContainsFunc(parts, isContainer):
		result = s.guarded(func() Value { return s.Join("", parts, s.Str) })
	default:
		result = s.Join("", parts, s.Str)
	}
	s.arguments = s.arguments[:base]
	return result
}
