package value

import (
	"iter"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
)

// IsMapping reports whether the type is a map or an object.
func IsMapping(ty cty.Type) bool { return ty.IsMapType() || ty.IsObjectType() }

// IsSequence reports whether the type is a list, a set or a tuple.
func IsSequence(ty cty.Type) bool { return ty.IsListType() || ty.IsSetType() || ty.IsTupleType() }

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

// Rewrite maps each part of a value, inner parts first. A set counts as one part.
func Rewrite(v cty.Value, change func(cty.Value) cty.Value) cty.Value {
	bare, marks := v.Unmark()
	ty := bare.Type()
	if !bare.IsKnown() || bare.IsNull() || !bare.CanIterateElements() || ty.IsSetType() || bare.LengthInt() == 0 {
		return change(v)
	}
	if IsMapping(ty) {
		fields := bare.AsValueMap()
		for name, field := range fields {
			fields[name] = Rewrite(field, change)
		}
		if ty.IsMapType() && cty.CanMapVal(fields) {
			return change(cty.MapVal(fields).WithMarks(marks))
		}
		return change(cty.ObjectVal(fields).WithMarks(marks))
	}
	items := bare.AsValueSlice()
	for i, item := range items {
		items[i] = Rewrite(item, change)
	}
	if ty.IsListType() && cty.CanListVal(items) {
		return change(cty.ListVal(items).WithMarks(marks))
	}
	return change(cty.TupleVal(items).WithMarks(marks))
}

// partTypes returns the types of a tuple's items, of an object's attributes in order of name, or of a collection's
// elements.
func partTypes(ty cty.Type) []cty.Type {
	switch {
	case ty.IsCollectionType():
		return []cty.Type{ty.ElementType()}
	case ty.IsTupleType():
		return ty.TupleElementTypes()
	case ty.IsObjectType():
		parts := make([]cty.Type, 0, len(ty.AttributeTypes()))
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			parts = append(parts, ty.AttributeType(name))
		}
		return parts
	}
	return nil
}

// collectionOf returns the kind of collection that ty is, with another type of elements.
func collectionOf(ty, element cty.Type) cty.Type {
	switch {
	case ty.IsSetType():
		return cty.Set(element)
	case IsMapping(ty):
		return cty.Map(element)
	}
	return cty.List(element)
}

func typesOf(values []cty.Value) []cty.Type {
	types := make([]cty.Type, len(values))
	for i, v := range values {
		types[i] = v.Type()
	}
	return types
}

// eachPartType is partTypes in no order, with the names of attributes.
func eachPartType(ty cty.Type) iter.Seq2[string, cty.Type] {
	return func(yield func(string, cty.Type) bool) {
		if ty.IsObjectType() {
			maps.All(ty.AttributeTypes())(yield)
			return
		}
		for _, part := range partTypes(ty) {
			if !yield("", part) {
				return
			}
		}
	}
}
