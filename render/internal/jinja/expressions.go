package jinja

import (
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

func (s *State) eval(e syntax.Expr) Value {
	if s.tracer != nil {
		return s.evalTraced(e)
	}
	return s.evalUntraced(e)
}

func (s *State) evalUntraced(e syntax.Expr) Value {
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
		list.Literal = s.Dialect.CopiesLiterals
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
	dict.Literal = s.Dialect.CopiesLiterals
	var missing *py.Marker
	for i := range e.Keys {
		key := s.eval(e.Keys[i])
		value := s.eval(e.Values[i])
		s.at = e.Keys[i].Where()
		if marker := s.requireAll(render.ShapeText, key); marker != nil {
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
	missing := s.requireAll(render.ShapeNumber, bounds...)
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
	return s.undefinedMember(subject, key)
}

func (s *State) hides(subject Value, name string) bool {
	return s.Dialect.Sandboxed && strings.HasPrefix(name, "_") && !py.IsInteger(subject)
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
	if marker := s.requireAll(render.ShapeText, key); marker != nil {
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
	return s.undefinedMember(subject, key)
}
