package value

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Convert converts a value to a type as cty does, within the budget and without losing the cause of an unknown.
func (c *Context) Convert(v cty.Value, ty cty.Type) (cty.Value, error) {
	if ty == cty.DynamicPseudoType {
		return v, nil
	}
	if members := Members(v); members != nil && ty.IsSetType() {
		v = cty.TupleVal(members)
	}
	v = Force(v, ShapeOf(ty))
	if ty.IsPrimitiveType() && v.Type() == ty {
		return v, nil
	}
	if ty == cty.String && v.IsKnown() && !v.IsNull() && !v.IsMarked() && v.Type().IsPrimitiveType() {
		return c.convert(v, ty) // a number or boolean needs none of the checks below
	}
	v, size := c.Settle(v)
	result, err := c.Safely(func() (cty.Value, error) { return c.convertChecked(v, ty) })
	switch {
	case err != nil && size.Unknown && v.Type().HasDynamicTypes():
		// cty gives up on some mixtures of known and unknown types that would convert once all is known.
		return c.Derived(ty.WithoutOptionalAttributesDeep(), v), nil
	case err != nil && IsProvisional(v.Marks()):
		return c.Derived(ty.WithoutOptionalAttributesDeep(), v), nil
	case err != nil:
		return cty.DynamicVal, err
	}
	if !c.Measure(result).Unknown && !size.Unknown {
		return result, nil
	}
	result = c.Explain(result, v)
	if c.Options.Placeholders && result.Type().IsSetType() && !result.IsKnown() && v.IsKnown() {
		return c.keepMembers(result, v), nil
	}
	return result, nil
}

// convertChecked refuses a value by its type, even if it has no part that shows the mismatch.
func (c *Context) convertChecked(v cty.Value, ty cty.Type) (cty.Value, error) {
	if v.Type().Equals(ty) {
		return v, nil
	}
	if !c.convertible(v.Type(), ty) {
		return cty.NilVal, errors.New(convert.MismatchMessage(v.Type(), ty))
	}
	return c.convert(v, ty)
}

// convert takes structures apart itself, and leaves the rest to cty. That takes quadratic time for them, which cannot
// be interrupted: about 4 seconds for a tuple of 8,000 objects.
func (c *Context) convert(v cty.Value, ty cty.Type) (result cty.Value, err error) {
	c.Budget.Step()
	bare, marks := v.Unmark()
	from := bare.Type()
	exists := bare.IsKnown() && !bare.IsNull()
	switch {
	case isDynamic(ty) || exists && from.Equals(ty):
		return v, nil
	case exists && from.IsPrimitiveType() && ty == cty.String:
		if from == cty.Number {
			c.CheckNumber(bare)
		}
		text, _ := Text(bare)
		result = cty.StringVal(text)
	case exists && from == cty.String && ty.IsPrimitiveType() && c.Options.Placeholders &&
		showsPlaceholder(bare.AsString()):
		result = cty.UnknownVal(ty)
	case exists && from == cty.String && ty == cty.Number:
		c.CheckNumeral(bare.AsString())
		if result, err = convert.Convert(bare, ty); err == nil {
			c.CheckNumber(result)
		}
	case exists && holds(ty, from) && bare.LengthInt() > 0:
		result, err = c.toCollection(bare, ty)
	case exists && ty.IsObjectType() && IsMapping(from):
		result, err = c.toObject(bare, ty)
	case exists && ty.IsTupleType() && from.IsTupleType() && ty.Length() == from.Length():
		items := bare.AsValueSlice()
		err = c.convertEach(items, ty.TupleElementType, position)
		result = cty.TupleVal(items)
	default:
		result, err = convert.Convert(bare, ty)
	}
	if err != nil || marks == nil {
		return result, err
	}
	return result.WithMarks(marks), nil
}

// convertEach converts items in place. An error names the step that leads to its item.
func (c *Context) convertEach(items []cty.Value, typeOf func(int) cty.Type, step func(int) string) error {
	for i, item := range items {
		converted, err := c.convert(item, typeOf(i))
		if err != nil {
			return within(step(i), err)
		}
		items[i] = converted
	}
	return nil
}

func (c *Context) toCollection(v cty.Value, ty cty.Type) (cty.Value, error) {
	element := c.elementType(v.Type(), ty)
	var names []string
	items := make([]cty.Value, 0, v.LengthInt())
	step := position
	for key, item := range v.Elements() {
		items = append(items, item)
		if ty.IsMapType() {
			names = append(names, key.AsString())
		}
	}
	if ty.IsMapType() {
		step = func(i int) string { return Index(cty.StringVal(names[i])) }
	}
	err := c.convertEach(items, func(int) cty.Type { return element }, step)
	for i, item := range items {
		if item.IsNull() && (ty.IsSetType() || ty.IsListType() && !v.Type().IsTupleType()) {
			items[i], _ = item.Unmark() // as in cty
		}
	}
	// Where the type is left open further down, the items may still differ. cty unifies them again only in these cases.
	types := withoutRepeats(typesOf(items))
	unifies := ty.IsListType() && v.Type().IsTupleType() ||
		ty.IsMapType() && (element.IsCollectionType() || element.IsObjectType())
	if err == nil && unifies && len(types) > 1 {
		if v.Type().IsMapType() { // cty has stricter rules for this rare case
			return convert.Convert(v, ty)
		}
		element = c.unify(types)
		if element == cty.NilType {
			return cty.NilVal, errors.New("cannot find a common base type for all elements")
		}
		err = c.convertEach(items, func(int) cty.Type { return element }, step)
	}
	switch {
	case err != nil:
		return cty.NilVal, err
	case !cty.CanListVal(items):
		return cty.NilVal, errors.New("all elements must have the same type")
	case ty.IsMapType():
		return cty.MapVal(named(names, items)), nil
	case ty.IsSetType():
		return c.Set(items), nil
	}
	return cty.ListVal(items), nil
}

func (c *Context) toObject(v cty.Value, ty cty.Type) (cty.Value, error) {
	given := v.AsValueMap()
	fields := make(map[string]cty.Value, len(ty.AttributeTypes()))
	for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
		field, found := given[name]
		wanted := ty.AttributeType(name)
		var err error
		switch {
		case found && v.Type().IsMapType():
			field, err = c.convertChecked(field, wanted) // an optional attribute was not checked by its type
		case found:
			field, err = c.convert(field, wanted)
		case !ty.AttributeOptional(name):
			return cty.NilVal, fmt.Errorf("map has no element for required attribute %q", name)
		default:
			field = cty.NullVal(wanted.WithoutOptionalAttributesDeep())
		}
		if err != nil {
			return cty.NilVal, within("."+name, err)
		}
		fields[name] = field
		if field.IsNull() {
			fields[name], _ = field.Unmark() // as in cty
		}
	}
	return cty.ObjectVal(fields), nil
}

func position(i int) string { return "[" + strconv.Itoa(i) + "]" }

// conversionError is the error of a part of a value.
type conversionError struct {
	path string
	err  error
}

func (m conversionError) Error() string { return fmt.Sprintf("at %s: %v", m.path, m.err) }

func within(step string, err error) error {
	var inner conversionError
	if errors.As(err, &inner) {
		return conversionError{step + inner.path, inner.err}
	}
	return conversionError{step, err}
}
