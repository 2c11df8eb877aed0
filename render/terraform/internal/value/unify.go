package value

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Unify returns the type that all the values convert to, or cty.NilType.
func (c *Context) Unify(values ...cty.Value) cty.Type {
	types := typesOf(values)
	for _, ty := range types {
		c.measureType(ty, 0, &Size{})
	}
	return c.unify(types)
}

// unify answers as cty does. cty compares each type with each other, at each level, so it gets only what is left
// once the structures are taken apart and repeats are dropped.
func (c *Context) unify(types []cty.Type) cty.Type {
	c.Budget.Step()
	types = withoutRepeats(types)
	if len(types) == 0 {
		return cty.NilType
	} else if len(types) == 1 {
		return types[0]
	}
	typed := slices.DeleteFunc(slices.Clone(types), isDynamic)
	switch isAlike := every(typed, func(ty cty.Type) bool { return sameKind(ty, typed[0]) }); {
	case isAlike && len(typed) < len(types):
		return cty.DynamicPseudoType
	case isAlike:
		return c.unifyAlike(types)
	case every(types, IsMapping), every(types, func(ty cty.Type) bool { return ty.IsListType() || ty.IsTupleType() }):
		if unified := c.unifyMixed(types); unified != cty.NilType {
			return unified
		}
	}
	return c.unifyWithCty(types)
}

func (c *Context) unifyWithCty(types []cty.Type) cty.Type {
	unified, err := c.Safely(func() (cty.Value, error) {
		ty, _ := convert.UnifyUnsafe(types)
		return cty.NullVal(ty), nil
	})
	if err != nil {
		return cty.NilType
	}
	return unified.Type()
}

// unifyAlike unifies types of one kind. Tuples or objects that differ in shape become a list or map.
func (c *Context) unifyAlike(types []cty.Type) cty.Type {
	first := types[0]
	if first.IsCollectionType() || !every(types, func(ty cty.Type) bool { return sameShape(ty, first) }) {
		return c.unifyParts(types)
	}
	rows := make([][]cty.Type, len(types))
	for i, ty := range types {
		rows[i] = partTypes(ty)
	}
	parts := make([]cty.Type, len(rows[0]))
	column := make([]cty.Type, len(rows))
	for n := range parts {
		for i, row := range rows {
			column[i] = row[n]
		}
		parts[n] = c.unify(column)
		if parts[n] == cty.NilType {
			return cty.NilType
		}
	}
	unified := cty.Tuple(parts)
	if first.IsObjectType() {
		unified = cty.Object(named(slices.Sorted(maps.Keys(first.AttributeTypes())), parts))
	}
	if !c.allConvertible(types, unified) {
		return c.unifyParts(types)
	}
	return unified
}

// unifyParts returns the collection that holds the parts of all the types, which are of one kind.
func (c *Context) unifyParts(types []cty.Type) cty.Type {
	var parts []cty.Type
	for _, ty := range types {
		parts = append(parts, partTypes(ty)...)
	}
	element := c.unify(parts)
	if element == cty.NilType || !c.allConvertible(types, collectionOf(types[0], element)) {
		return cty.NilType
	}
	return collectionOf(types[0], element)
}

// unifyMixed unifies lists with tuples, or maps with objects.
func (c *Context) unifyMixed(types []cty.Type) cty.Type {
	structures := slices.DeleteFunc(slices.Clone(types), cty.Type.IsCollectionType)
	if len(types) == 2 && len(partTypes(structures[0])) == 0 {
		return types[slices.IndexFunc(types, cty.Type.IsCollectionType)]
	}
	collection := c.unifyParts(structures)
	if collection == cty.NilType {
		return cty.NilType
	}
	types = slices.Clone(types)
	for i, ty := range types {
		if !ty.IsCollectionType() {
			types[i] = collection
		}
	}
	return c.unify(types)
}

// withoutRepeats drops the types that equal one of the first few.
func withoutRepeats(types []cty.Type) (kept []cty.Type) {
	const few = 8
	for _, ty := range types {
		if !slices.ContainsFunc(kept[:min(few, len(kept))], ty.Equals) {
			kept = append(kept, ty)
		}
	}
	return kept
}

func (c *Context) allConvertible(types []cty.Type, to cty.Type) bool {
	return every(types, func(from cty.Type) bool { return c.convertible(from, to) })
}

// convertible reports whether some values of one type convert to another.
func (c *Context) convertible(from, to cty.Type) bool {
	switch {
	case isDynamic(from) || isDynamic(to):
		return true
	case from.IsPrimitiveType() && to.IsPrimitiveType():
		return from == to || from == cty.String || to == cty.String
	case holds(to, from):
		element := c.elementType(from, to)
		return element != cty.NilType && c.allConvertible(partTypes(from), element)
	case to.IsTupleType() && from.IsTupleType() && to.Length() == from.Length():
		for i, part := range to.TupleElementTypes() {
			if !c.convertible(from.TupleElementType(i), part) {
				return false
			}
		}
		return true
	case to.IsObjectType() && IsMapping(from):
		fits := true
		for name, part := range to.AttributeTypes() {
			if from.IsObjectType() && from.HasAttribute(name) {
				fits = c.convertible(from.AttributeType(name), part) && fits
			} else if !to.AttributeOptional(name) {
				fits = from.IsMapType() && c.convertible(from.ElementType(), part) && fits
			}
		}
		return fits
	}
	return false
}

// elementType returns what the parts of a type become in a collection, which may leave that open, or cty.NilType.
func (c *Context) elementType(from, collection cty.Type) cty.Type {
	element := collection.ElementType()
	if !isDynamic(element) || from.IsCollectionType() {
		return element
	}
	parts := partTypes(from)
	if len(parts) > 0 {
		element = c.unify(parts)
	}
	if isDynamic(element) && from.IsTupleType() && !every(parts, isDynamic) {
		return cty.NilType
	}
	return element
}

// holds reports whether a type is a collection that takes the parts of another type.
func holds(collection, from cty.Type) bool {
	return collection.IsCollectionType() &&
		(IsSequence(collection) && IsSequence(from) || IsMapping(collection) && IsMapping(from))
}

func sameKind(a, b cty.Type) bool {
	return a.IsListType() && b.IsListType() || a.IsSetType() && b.IsSetType() || a.IsMapType() && b.IsMapType() ||
		a.IsTupleType() && b.IsTupleType() || a.IsObjectType() && b.IsObjectType()
}

// sameShape reports whether two tuples have one length, or two objects the same names.
func sameShape(a, b cty.Type) bool {
	if a.IsTupleType() {
		return a.Length() == b.Length()
	}
	return maps.EqualFunc(a.AttributeTypes(), b.AttributeTypes(), func(_, _ cty.Type) bool { return true })
}

func isDynamic(ty cty.Type) bool { return ty == cty.DynamicPseudoType }

func every(types []cty.Type, is func(cty.Type) bool) bool {
	return !slices.ContainsFunc(types, func(ty cty.Type) bool { return !is(ty) })
}

func named[T any](names []string, parts []T) map[string]T {
	byName := make(map[string]T, len(names))
	for i, name := range names {
		byName[name] = parts[i]
	}
	return byName
}
