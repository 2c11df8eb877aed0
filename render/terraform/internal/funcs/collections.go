package funcs

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

func collectionFunctions() table {
	const list, mapping = render.ShapeList, render.ShapeMap
	anything := cty.DynamicPseudoType
	return table{
		"alltrue":      define(cty.Bool, quantifier(false), cty.List(cty.Bool)).with(moves),
		"anytrue":      define(cty.Bool, quantifier(true), cty.List(cty.Bool)).with(moves),
		"chunklist":    library(stdlib.ChunklistFunc).with(moves),
		"coalesce":     define(anything, coalesce).variadic().with(raw),
		"coalescelist": library(stdlib.CoalesceListFunc).with(moves).on(list),
		"compact":      library(stdlib.CompactFunc),
		"concat":       library(stdlib.ConcatFunc).by(concat).with(moves).on(list),
		"contains": define(cty.Bool, contains, anything, anything).with(moves).on(list).
			undecidedIf(mayContainLater),
		"element": define(anything, element, anything, cty.Number).with(picks).on(list),
		"flatten": define(anything, flatten, anything).with(moves).on(list),
		"index":   define(cty.Number, index, anything, anything).on(list),
		"keys":    library(stdlib.KeysFunc).with(moves).on(mapping),
		"length":  define(cty.Number, length, anything).with(picks).exact(),
		"lookup": define(anything, lookup, anything, cty.String).variadic().with(picks).on(mapping).
			undecidedIf(mayFindLater),
		"matchkeys": define(anything, matchKeys, cty.List(anything), cty.List(anything), cty.List(anything)),
		"merge":     library(stdlib.MergeFunc).with(moves).on(mapping),
		"one":       define(anything, one, anything).with(picks).on(list),
		"range":     library(stdlib.RangeFunc),
		"reverse":   library(stdlib.ReverseListFunc).with(moves).on(list),
		"slice":     library(stdlib.SliceFunc).with(moves).on(list),
		"sort":      library(stdlib.SortFunc),
		"transpose": define(cty.Map(cty.List(cty.String)), transpose, cty.Map(cty.List(cty.String))),
		"values":    library(stdlib.ValuesFunc).with(moves).on(mapping),
		"zipmap":    library(stdlib.ZipmapFunc).with(moves),
	}
}

// quantifier makes anytrue, which one true item decides, or alltrue, which one other item does.
func quantifier(decisive bool) implementation {
	return func(_ *value.Context, args []cty.Value) (cty.Value, error) {
		list, marks := args[0].UnmarkDeep()
		result := cty.BoolVal(!decisive)
		for _, item := range list.Elements() {
			if !item.IsKnown() {
				result = cty.UnknownVal(cty.Bool)
			} else if item.True() == decisive {
				return cty.BoolVal(decisive).WithMarks(marks), nil
			}
		}
		return result.WithMarks(marks), nil
	}
}

// coalesce skips empty strings too, unlike cty's.
func coalesce(c *value.Context, args []cty.Value) (cty.Value, error) {
	ty := c.Unify(args...)
	if ty == cty.NilType {
		return cty.NilVal, errors.New("all arguments must have the same type")
	}
	for i, arg := range args {
		converted, err := c.Convert(arg, ty)
		bare, _ := converted.Unmark()
		switch {
		case err != nil:
			return cty.NilVal, err
		case !bare.IsKnown():
			return c.Derived(ty, args[i:]...), nil
		case bare.IsNull(), bare.Type() == cty.String && bare.AsString() == "":
			continue
		}
		for _, other := range args {
			if other.HasMark(value.Sensitive) {
				return converted.Mark(value.Sensitive), nil
			}
		}
		return converted, nil
	}
	return cty.NilVal, errors.New("each argument is null or an empty string")
}

// concat gives a list for lists that have a common type, and else a tuple.
func concat(c *value.Context, args []cty.Value) (cty.Value, error) {
	if len(args) == 0 {
		return cty.NilVal, errors.New("it takes at least 1 argument")
	}
	ty := cty.NilType
	if !slices.ContainsFunc(args, func(arg cty.Value) bool { return !arg.Type().IsListType() }) {
		ty = c.Unify(args...)
	}
	var items []cty.Value
	for i, arg := range args {
		var err error
		if ty != cty.NilType && !ty.Equals(arg.Type()) {
			arg, err = c.Convert(arg, ty)
		} else if !arg.Type().IsListType() && !arg.Type().IsTupleType() {
			err = fmt.Errorf("all arguments must be lists or tuples, not %s", value.Describe(arg))
		}
		if err != nil {
			return cty.NilVal, function.NewArgError(i, err)
		}
		items = append(items, arg.AsValueSlice()...)
	}
	switch {
	case ty == cty.NilType:
		return cty.TupleVal(items), nil
	case len(items) == 0:
		return cty.ListValEmpty(ty.ElementType()), nil
	}
	return cty.ListVal(items), nil
}

// contains is true as soon as a known item matches, whatever the unknown ones are.
func contains(c *value.Context, args []cty.Value) (cty.Value, error) {
	if !value.IsSequence(args[0].Type()) {
		return cty.NilVal, fmt.Errorf("it needs a list or set, not %s", value.Describe(args[0]))
	}
	list, marks := args[0].UnmarkDeep()
	wanted, more := args[1].UnmarkDeep()
	result := cty.False
	for _, item := range list.Elements() {
		if equal := c.Equals(item, wanted); !equal.IsKnown() {
			result = equal
		} else if equal.True() {
			result = equal
			break
		}
	}
	if !result.IsKnown() {
		return c.Derived(cty.Bool, args...), nil
	}
	return result.WithMarks(marks, more), nil
}

// mayContainLater reports whether placeholders leave it open that a list has an item.
func mayContainLater(args []cty.Value) bool {
	list, marks := args[0].Unmark()
	if !value.IsSequence(list.Type()) {
		return false
	}
	wanted := args[1]
	bareWanted, _ := wanted.UnmarkDeep()
	isOpen := false
	for _, item := range list.Elements() {
		item = item.WithMarks(marks)
		if bare, _ := item.UnmarkDeep(); bare.RawEquals(bareWanted) {
			return false
		}
		if value.HoldsPlaceholder(item) || value.HoldsPlaceholder(wanted) {
			isOpen = isOpen || !value.SurelyDiffers(item, wanted) && !value.SurelyDiffers(wanted, item)
		}
	}
	return isOpen
}

func element(_ *value.Context, args []cty.Value) (cty.Value, error) {
	list := args[0]
	position, accuracy := args[1].AsBigFloat().Int64()
	switch {
	case !list.Type().IsListType() && !list.Type().IsTupleType():
		return cty.NilVal, fmt.Errorf("it needs a list, not %s", value.Describe(list))
	case accuracy != big.Exact:
		return cty.NilVal, errors.New("the index must be a whole number")
	case list.LengthInt() == 0:
		return cty.NilVal, errors.New("the list is empty")
	}
	count := int64(list.LengthInt())
	return list.Index(cty.NumberIntVal((position%count + count) % count)), nil
}

func flatten(_ *value.Context, args []cty.Value) (cty.Value, error) {
	if !value.IsSequence(args[0].Type()) {
		return cty.NilVal, fmt.Errorf("it needs a list, not %s", value.Describe(args[0]))
	}
	var items []cty.Value
	marks := cty.ValueMarks{}
	known := true
	var add func(cty.Value)
	add = func(item cty.Value) {
		switch ty := item.Type(); {
		case !item.IsKnown() && (ty == cty.DynamicPseudoType || value.IsSequence(ty)):
			known = false
		case value.IsSequence(ty) && !item.IsNull():
			list, found := item.Unmark()
			maps.Copy(marks, found)
			for _, inner := range list.Elements() {
				add(inner)
			}
		default:
			items = append(items, item)
		}
	}
	add(args[0])
	if !known {
		return cty.DynamicVal, nil
	}
	return cty.TupleVal(items).WithMarks(marks), nil
}

func index(c *value.Context, args []cty.Value) (cty.Value, error) {
	if ty := args[0].Type(); !ty.IsListType() && !ty.IsTupleType() {
		return cty.NilVal, fmt.Errorf("it needs a list, not %s", value.Describe(args[0]))
	}
	for position, item := range args[0].Elements() {
		if c.Same(item, args[1]) {
			return position, nil
		}
	}
	return cty.NilVal, errors.New("the list does not have the item")
}

// length counts the characters of a string and the attributes of an object too, unlike cty's.
func length(_ *value.Context, args []cty.Value) (cty.Value, error) {
	switch ty := args[0].Type(); {
	case ty == cty.String:
		return stdlib.Strlen(args[0])
	case value.IsSequence(ty) || value.IsMapping(ty):
		return cty.NumberIntVal(int64(args[0].LengthInt())), nil
	}
	return cty.NilVal, fmt.Errorf("it needs a string or a collection, not %s", value.Describe(args[0]))
}

// lookup may go without a default, and takes null for one, unlike cty's.
func lookup(c *value.Context, args []cty.Value) (cty.Value, error) {
	mapping := args[0]
	key := args[1].AsString()
	ty := mapping.Type()
	switch {
	case len(args) > 3:
		return cty.NilVal, fmt.Errorf("it takes 2 or 3 arguments, not %d", len(args))
	case !value.IsMapping(ty):
		return cty.NilVal, fmt.Errorf("it needs a map, not %s", value.Describe(mapping))
	case ty.IsMapType() && len(args) == 3:
		var err error
		if args[2], err = c.Convert(args[2], ty.ElementType()); err != nil {
			return cty.NilVal, errors.New("the default must have the type of the map's values")
		}
	}
	switch {
	case ty.IsObjectType() && ty.HasAttribute(key):
		return mapping.GetAttr(key), nil
	case ty.IsMapType() && mapping.HasIndex(args[1]).True():
		return mapping.Index(args[1]), nil
	case len(args) == 3:
		return args[2], nil
	}
	return cty.NilVal, fmt.Errorf("the map has no key %q", key)
}

// mayFindLater reports whether a real run may find a key that is not found here.
func mayFindLater(args []cty.Value) bool {
	if !value.MayGain(args[0]) && !value.HoldsPlaceholder(args[1]) {
		return false
	}
	mapping, _ := args[0].Unmark()
	key, _ := args[1].Unmark()
	if ty := mapping.Type(); ty.IsObjectType() {
		return !ty.HasAttribute(key.AsString())
	}
	return !mapping.Type().IsMapType() || mapping.HasIndex(key).False()
}

func matchKeys(c *value.Context, args []cty.Value) (cty.Value, error) {
	ty := c.Unify(args[1], args[2])
	if ty == cty.NilType {
		return cty.NilVal, errors.New("the keys and the search set must have the same type")
	}
	if args[0].LengthInt() != args[1].LengthInt() {
		return cty.NilVal, errors.New("there must be as many keys as values")
	}
	keys, keysErr := c.Convert(args[1], ty)
	wanted, wantedErr := c.Convert(args[2], ty)
	if err := errors.Join(keysErr, wantedErr); err != nil {
		return cty.NilVal, err
	}
	candidates := wanted.AsValueSlice()
	var kept []cty.Value
	for position, key := range keys.Elements() {
		if slices.ContainsFunc(candidates, func(other cty.Value) bool { return c.Same(key, other) }) {
			kept = append(kept, args[0].Index(position))
		}
	}
	if len(kept) == 0 {
		return cty.ListValEmpty(args[0].Type().ElementType()), nil
	}
	return cty.ListVal(kept), nil
}

func one(_ *value.Context, args []cty.Value) (cty.Value, error) {
	switch ty := args[0].Type(); {
	case !value.IsSequence(ty) || args[0].LengthInt() > 1:
		return cty.NilVal, errors.New("it needs a list or set with at most one item")
	case args[0].LengthInt() == 1:
		return args[0].AsValueSlice()[0], nil
	case ty.IsTupleType():
		return cty.NullVal(cty.DynamicPseudoType), nil
	default:
		return cty.NullVal(ty.ElementType()), nil
	}
}

func transpose(_ *value.Context, args []cty.Value) (cty.Value, error) {
	keysOf := map[string][]string{}
	for key, list := range args[0].Elements() {
		if list.IsNull() || slices.ContainsFunc(list.AsValueSlice(), cty.Value.IsNull) {
			return cty.NilVal, errors.New("no list or item may be null")
		}
		for _, item := range list.Elements() {
			keysOf[item.AsString()] = append(keysOf[item.AsString()], key.AsString())
		}
	}
	if len(keysOf) == 0 {
		return cty.MapValEmpty(cty.List(cty.String)), nil
	}
	lists := make(map[string]cty.Value, len(keysOf))
	for item, keys := range keysOf {
		lists[item] = value.Strings(keys)
	}
	return cty.MapVal(lists), nil
}
