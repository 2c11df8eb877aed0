package value

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/kubeplain/kubeplain/render"
)

const pairsPerStep = 4

// Text returns a known, unmarked string, number or boolean as a template prints it.
func Text(v cty.Value) (string, bool) {
	switch v.Type() {
	case cty.String:
		return v.AsString(), true
	case cty.Bool:
		return strconv.FormatBool(v.True()), true
	case cty.Number:
		number := v.AsBigFloat()
		if whole, accuracy := number.Int64(); accuracy == big.Exact && whole != 0 && number.MantExp(nil) <= int(number.Prec()) {
			return strconv.FormatInt(whole, 10), true
		}
		return number.Text('f', -1), true
	}
	return "", false
}

// Convert converts a value to a type as cty does, within the budget and without losing the cause of an unknown.
func (c *Context) Convert(v cty.Value, ty cty.Type) (cty.Value, error) {
	if ty == cty.DynamicPseudoType {
		return v, nil
	}
	if v = Force(v, ShapeOf(ty)); ty.IsPrimitiveType() && v.Type() == ty {
		return v, nil
	}
	if v.IsKnown() && !v.IsNull() && !v.IsMarked() && v.Type().IsPrimitiveType() {
		if ty == cty.String {
			text, _ := Text(v)
			return cty.StringVal(text), nil
		}
		if ty == cty.Number && v.Type() == cty.String {
			c.Digits(len(v.AsString()))
		}
	}
	v, size := c.Settle(collect(v, ty))
	c.Step(size.pairs / pairsPerStep)
	result, err := Safely(func() (cty.Value, error) { return convert.Convert(v, ty) })
	switch {
	case err != nil && size.Unknown && v.Type().HasDynamicTypes():
		// cty gives up on some mixtures of known and unknown types that would convert once all is known.
		return c.Derived(ty.WithoutOptionalAttributesDeep(), v), nil
	case err != nil:
		return cty.DynamicVal, withPath(err)
	}
	if c.Measure(result); size.Unknown {
		return c.Explain(result, v), nil
	}
	return result, nil
}

// Digits charges for reading a number of this length, which takes quadratic time.
func (c *Context) Digits(n int) { c.Step(n / 64 * (n / 64)) }

// collect turns a tuple or object whose parts have one type into a list or map, if the wanted type is such a
// collection. cty would compare each part's type with each other's.
func collect(v cty.Value, wanted cty.Type) cty.Value {
	if !wanted.IsCollectionType() || !v.IsKnown() || v.IsNull() || v.IsMarked() {
		return v
	}
	const worthwhile = 16
	uniform := func(types []cty.Type) bool {
		return len(types) > worthwhile && !types[0].HasDynamicTypes() &&
			!slices.ContainsFunc(types, func(ty cty.Type) bool { return !ty.Equals(types[0]) })
	}
	switch ty := v.Type(); {
	case ty.IsTupleType() && !wanted.IsMapType() && uniform(ty.TupleElementTypes()):
		return cty.ListVal(v.AsValueSlice())
	case ty.IsObjectType() && wanted.IsMapType() && uniform(slices.Collect(maps.Values(ty.AttributeTypes()))):
		return cty.MapVal(v.AsValueMap())
	}
	return v
}

// Unify returns the type that all the values convert to, or cty.NilType.
func (c *Context) Unify(values ...cty.Value) cty.Type {
	types := make([]cty.Type, len(values))
	same := true
	for i, v := range values {
		types[i] = v.Type()
		c.measureType(types[i], 0, &Size{})
		same = same && types[i].Equals(types[0])
	}
	if same && len(types) > 0 {
		return types[0]
	}
	pairs := len(values) * len(values)
	for _, v := range values {
		pairs += c.Measure(v).pairs
	}
	c.Step(pairs / pairsPerStep)
	unified, err := Safely(func() (cty.Value, error) {
		ty, _ := convert.UnifyUnsafe(types)
		return cty.NullVal(ty), nil
	})
	if err != nil {
		return cty.NilType
	}
	return unified.Type()
}

// Safely runs an operation of cty, which reports some misfits by panicking.
func Safely(operation func() (cty.Value, error)) (result cty.Value, err error) {
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case halt:
			panic(reason)
		default:
			result, err = cty.DynamicVal, fmt.Errorf("%v", reason)
		}
	}()
	return operation()
}

func withPath(err error) error {
	var onPath cty.PathError
	if !errors.As(err, &onPath) || len(onPath.Path) == 0 {
		return err
	}
	path := ""
	for _, step := range onPath.Path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			path += "." + step.Name
		case cty.IndexStep:
			path += Index(step.Key)
		}
	}
	return fmt.Errorf("at %s: %w", path, err)
}

// Index spells a key as it stands in an address: [0] or ["name"].
func Index(key cty.Value) string {
	key, _ = key.Unmark()
	if !key.IsKnown() || key.IsNull() {
		return "[*]"
	}
	text, _ := Text(key)
	if key.Type() == cty.String {
		text = strconv.Quote(text)
	}
	return "[" + text + "]"
}

// Describe names the kind of a value for a message.
func Describe(v cty.Value) string {
	if v.IsNull() {
		return "null"
	}
	if v.Type().IsObjectType() {
		return "an object"
	}
	return "a " + v.Type().FriendlyName()
}

// Strings returns a list of strings, which may be empty.
func Strings(texts []string) cty.Value {
	if len(texts) == 0 {
		return cty.ListValEmpty(cty.String)
	}
	items := make([]cty.Value, len(texts))
	for i, text := range texts {
		items[i] = cty.StringVal(text)
	}
	return cty.ListVal(items)
}

// ShapeOf returns the shape of a type.
func ShapeOf(ty cty.Type) render.Shape {
	switch {
	case ty == cty.String:
		return render.ShapeText
	case ty == cty.Number:
		return render.ShapeNumber
	case ty == cty.Bool:
		return render.ShapeBool
	case IsSequence(ty):
		return render.ShapeList
	case IsMapping(ty):
		return render.ShapeMap
	}
	return render.ShapeAny
}
