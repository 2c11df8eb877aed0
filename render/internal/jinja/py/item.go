package py

import (
	"math"
	"math/big"
	"unicode/utf8"
)

// Item is Python's container[key]. It reports false where Python raises a lookup or type error.
func (r *Runtime) Item(container, key Value) (Value, bool) {
	if dict, ok := container.(*Dict); ok {
		if !IsHashable(key) {
			return nil, false
		}
		return dict.Get(key)
	}
	i, ok := SmallInt(key)
	if !ok || !IsIterable(container) {
		return nil, false
	}
	length := r.Len(container)
	if i < 0 {
		i += length
	}
	if i < 0 || i >= length {
		return nil, false
	}
	switch v := container.(type) {
	case *List:
		return v.At(i), true
	case *Range:
		return v.At(i), true
	case Bytes:
		return int(v[i]), true
	}
	return r.Slice(container, i, i+1, nil), true
}

// Slice is Python's v[start:stop:step].
func (r *Runtime) Slice(v, start, stop, step Value) Value {
	if !IsIterable(v) || Is[*Dict](v) {
		Fail("a value of type %s cannot be sliced", TypeName(Known(v)))
	}
	picked := sliceRange(r.Len(v), start, stop, step)
	switch v := v.(type) {
	case *List:
		return &List{items: pick(v.items, picked), pending: v.pending, Tuple: v.Tuple, Literal: v.Literal}
	case *Range:
		return &Range{v.At(picked.Start), v.At(picked.Stop), v.Step * picked.Step}
	case Bytes:
		return Bytes(pick([]byte(v), picked))
	}
	text := v.(string)
	if picked.Step == 1 && utf8.RuneCountInString(text) == len(text) {
		return text[picked.Start:max(picked.Start, picked.Stop)]
	}
	return string(pick([]rune(text), picked))
}

func pick[T any](items []T, picked Range) []T {
	result := make([]T, picked.Len())
	for i := range result {
		result[i] = items[picked.At(i)]
	}
	return result
}

func sliceRange(length int, start, stop, step Value) Range {
	picked := Range{0, length, 1}
	if step != nil {
		picked.Step = clamped(step)
		if picked.Step == 0 {
			Fail("the step of a slice cannot be zero")
		}
	}
	low := 0
	high := length
	if picked.Step < 0 {
		low = -1
		high = length - 1
		picked.Start = high
		picked.Stop = low
	}
	place := func(bound Value, otherwise int) int {
		if bound == nil {
			return otherwise
		}
		i := clamped(bound)
		if i < 0 {
			i += length
		}
		return min(max(i, low), high)
	}
	return Range{place(start, picked.Start), place(stop, picked.Stop), picked.Step}
}

func clamped(v Value) int {
	if n, ok := v.(*big.Int); ok {
		return n.Sign() * math.MaxInt32
	}
	return AsInt(v)
}

// Field returns what lies at a path of keys, or nil.
func Field(v Value, keys ...string) Value {
	for _, key := range keys {
		dict, ok := v.(*Dict)
		if !ok {
			return nil
		}
		v, _ = dict.Get(key)
	}
	return v
}
