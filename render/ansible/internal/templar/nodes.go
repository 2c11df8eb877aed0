package templar

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Protect returns the value with all of it protected.
func (s *Session) Protect(v py.Value) py.Value { return s.Mark(v, rendered.Protected) }

// ToNode returns a value as the JSON that Ansible would send, with its marks, and with every node at one place.
// A marker becomes its placeholder. It can unwind.
func (s *Session) ToNode(v py.Value, at render.Range) *manifest.Node { return s.toNode(v, at, 0) }

func (s *Session) toNode(v py.Value, at render.Range, depth int) *manifest.Node {
	s.Budget().Descend(depth)
	var node *manifest.Node
	switch v := v.(type) {
	case *py.Marker:
		return s.toNode(s.FillPlaceholders(v), at, depth+1)
	case *py.Marked:
		node = s.toNode(v.Value, at, depth)
		node.Mark(v.Marks)
	case *py.List, *py.Range:
		node = manifest.NewList()
		for _, item := range s.Items(v) {
			node.Items = append(node.Items, s.toNode(item, at, depth+1))
		}
	case *py.Dict:
		node = s.mapNode(v, at, depth)
	default:
		node = s.scalarNode(v)
	}
	return node.At(at)
}

func (s *Session) mapNode(dict *py.Dict, at render.Range, depth int) *manifest.Node {
	node := manifest.NewMap()
	node.Fields = slices.Grow(node.Fields, dict.Len())
	allText := true
	for key, item := range dict.All() {
		field := manifest.Field{Key: s.keyText(key), Value: s.toNode(item, at, depth+1)}
		allText = allText && py.Is[string](key)
		if allText {
			node.Fields = append(node.Fields, field)
		} else {
			node.Set(field.Key, field.Value) // 1 and "1" are one key in JSON
		}
	}
	node.Mark(dict.KeyMarks)
	return node
}

// keyText returns a key as JSON spells it.
func (s *Session) keyText(key py.Value) string {
	switch key := key.(type) {
	case nil:
		return "null"
	case string:
		return key
	}
	return s.scalarNode(key).Text
}

func (s *Session) scalarNode(v py.Value) *manifest.Node {
	switch v := v.(type) {
	case nil:
		return &manifest.Node{}
	case bool:
		return manifest.NewBool(v)
	case int:
		return manifest.NewInt(int64(v))
	case *big.Int:
		return cmp.Or(manifest.NewNumber(v.String()), manifest.NewString(v.String()))
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			py.Fail("JSON has no number that is infinite or not a number")
		}
		return manifest.NewNumber(strconv.FormatFloat(v, 'g', -1, 64))
	case py.Time:
		return manifest.NewString(py.AsText(s.CallMethod(v, "isoformat")))
	}
	return manifest.NewString(s.Text(v))
}

// FromNode returns a node as a value, with its marks. A nil node is None. It can unwind.
func (s *Session) FromNode(node *manifest.Node) py.Value { return s.fromNode(node, 0) }

func (s *Session) fromNode(node *manifest.Node, depth int) py.Value {
	s.Budget().Descend(depth)
	if node == nil {
		return nil
	}
	switch node.Kind {
	case manifest.List:
		list := py.NewList()
		for _, item := range node.Items {
			list.Append(s.fromNode(item, depth+1))
		}
		return list
	case manifest.Map:
		dict := py.NewDict(len(node.Fields))
		for _, field := range node.Fields {
			dict.Set(s.Mark(field.Key, node.Marks), s.fromNode(field.Value, depth+1))
		}
		return dict
	}
	return s.Mark(ScalarOf(node), node.Marks)
}

// ScalarOf returns the value of a node that is no list or map, without its marks.
func ScalarOf(node *manifest.Node) py.Value {
	var v py.Value
	switch node.Kind {
	case manifest.Bool:
		v = node.IsTrue()
	case manifest.Number:
		var isInteger bool
		v, isInteger = py.ParseInt(node.Text, 10)
		if !isInteger {
			v, _ = py.ParseFloat(node.Text)
		}
	case manifest.String:
		v = node.Text
	}
	return v
}
