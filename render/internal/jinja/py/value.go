// Package py has the Python values that templates compute with: their operators, their printing and their methods.
//
// An operation that Python would end with an exception unwinds to the nearest [Runtime.Try], as the evaluator of
// text/template does, so that an operator or filter holds only its logic. No exported entry point of the packages
// above lets that unwinding escape.
package py

import (
	"math/big"
	"time"
)

// Value is one of: nil (None), bool, int, *big.Int (only beyond int), float64, string, [Bytes], *[List], *[Dict],
// *[Range], *[Marker], *[Marked] or an [Object].
type Value = any

// Bytes is Python's bytes.
type Bytes string

// Object is a value of any other type.
type Object interface {
	TypeName() string
	Repr(r *Runtime) string
}

// hasAttrs is an object with attributes.
type hasAttrs interface {
	Attr(r *Runtime, name string) (Value, bool)
}

// Callable is an object that can be called. It must not keep the slice of arguments.
type Callable interface {
	Call(r *Runtime, args []Value, keywords []Keyword) Value
}

// Keyword is an argument given by name.
type Keyword struct {
	Name  string
	Value Value
}

// Blank is what "a if b" gives when b is false: Jinja's lenient undefined, which prints as nothing.
type Blank struct{}

// TypeName implements [Object].
func (Blank) TypeName() string { return "Undefined" }

// Repr implements [Object].
func (Blank) Repr(*Runtime) string { return "Undefined" }

// Str is Python's str().
func (Blank) Str() string { return "" }

// Len is Python's len().
func (Blank) Len() int { return 0 }

// Range is Python's range.
type Range struct {
	Start int
	Stop  int
	Step  int
}

// Len returns the number of items.
func (r *Range) Len() int {
	span := uint(r.Stop - r.Start)
	step := uint(r.Step)
	if r.Step < 0 {
		span = uint(r.Start - r.Stop)
		step = uint(-r.Step)
	}
	if r.Start == r.Stop || (r.Start < r.Stop) != (r.Step > 0) {
		return 0
	}
	return int(min((span-1)/step+1, 1<<62))
}

// At returns an item.
func (r *Range) At(i int) int { return r.Start + i*r.Step }

// TypeName returns the name of the value's Python type.
func TypeName(v Value) string {
	switch v := v.(type) {
	case nil:
		return "NoneType"
	case bool:
		return "bool"
	case int, *big.Int:
		return "int"
	case float64:
		return "float"
	case string:
		return "str"
	case Bytes:
		return "bytes"
	case *List:
		if v.Tuple {
			return "tuple"
		}
		return "list"
	case *Dict:
		return "dict"
	case *Range:
		return "range"
	case *Marker:
		return "undefined"
	}
	return v.(Object).TypeName()
}

// Truth is Python's bool().
func Truth(v Value) bool {
	switch v := v.(type) {
	case bool:
		return v
	case nil, Blank:
		return false
	case string:
		return v != ""
	case int:
		return v != 0
	case float64:
		return v != 0
	case Bytes:
		return v != ""
	case *List:
		return v.Len() > 0
	case *Dict:
		return v.Len() > 0
	case *Range:
		return v.Len() > 0
	case duration:
		return time.Duration(v) != 0
	case *Marked:
		return Truth(v.Value)
	case *Marker:
		v.Trip()
	}
	return true
}

// Known returns the value, unless it is a marker, which it trips.
func Known(v Value) Value {
	if marker, ok := v.(*Marker); ok {
		marker.Trip()
	}
	return v
}

// AsText returns a value that must be a string.
func AsText(v Value) string {
	text, ok := v.(string)
	if !ok {
		Expected("text", v)
	}
	return text
}

// AsInt returns a value that must be an integer. As in Python, a boolean is one.
func AsInt(v Value) int {
	n, ok := SmallInt(v)
	if !ok {
		if _, huge := v.(*big.Int); huge {
			Check(LimitError("size limit of 64 bits for a count or an index"))
		}
		Expected("an integer", v)
	}
	return n
}

// SmallInt returns an integer or boolean as an int.
func SmallInt(v Value) (int, bool) {
	switch v := v.(type) {
	case int:
		return v, true
	case *Marked:
		return SmallInt(v.Value)
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// AsFloat returns a value that must be a number.
func AsFloat(v Value) float64 {
	switch v := v.(type) {
	case float64:
		return v
	case *big.Int:
		f, _ := v.Float64()
		if isInf(f) {
			Fail("the integer is too large for a float")
		}
		return f
	}
	n, ok := SmallInt(v)
	if !ok {
		Expected("a number", v)
	}
	return float64(n)
}

// AsDict returns a value that must be a dictionary.
func AsDict(v Value) *Dict {
	dict, ok := v.(*Dict)
	if !ok {
		Expected("a dictionary", v)
	}
	return dict
}

// AsList returns a value that must be a list or tuple.
func AsList(v Value) *List {
	list, ok := v.(*List)
	if !ok {
		Expected("a list", v)
	}
	return list
}

// IsInteger reports whether the value is an int or a bool.
func IsInteger(v Value) bool {
	switch v.(type) {
	case int, bool, *big.Int:
		return true
	}
	return false
}

// IsNumber reports whether the value is an int, a bool or a float.
func IsNumber(v Value) bool { return IsInteger(v) || Is[float64](v) }

// Is reports whether the value has the Go type T.
func Is[T any](v Value) bool {
	_, ok := v.(T)
	return ok
}

// Expected fails because the value is not of the kind that is needed.
func Expected(kind string, v Value) {
	Fail("expected %s, but the value is of type %s", kind, TypeName(Known(v)))
}
