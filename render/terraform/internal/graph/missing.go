package graph

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// missing is a value that must be supplied. Steps into it tell which of its parts are needed.
type missing struct {
	run     *run
	unknown render.Unknown
	// ty is a variable's declared type at the end of the path, and whole is that of the variable.
	ty    cty.Type
	whole cty.Type
	// resourceType is that of the resource whose attribute is missing, if it is one.
	resourceType string
}

// missingAddress returns the value at an address that only a real run could know.
func (r *run) missingAddress(address, reason string, at render.Range) cty.Value {
	return value.Defer(r.newMissing(address, reason, at), cty.DynamicPseudoType)
}

func (r *run) newMissing(address, reason string, at render.Range) *missing {
	return &missing{
		run:     r,
		unknown: render.Unknown{Name: address, Key: address, Reason: reason, Range: at},
		ty:      cty.DynamicPseudoType,
		whole:   cty.DynamicPseudoType,
	}
}

func (m *missing) Step(key cty.Value, _ render.Range) (cty.Value, error) {
	next := *m
	u := &next.unknown
	name := render.EachItem
	if key.IsKnown() && key.Type() == cty.String {
		name = key.AsString()
	}
	switch {
	case m.ty.IsCollectionType():
		next.ty = m.ty.ElementType()
	case m.ty.IsObjectType() && m.ty.HasAttribute(name):
		next.ty = m.ty.AttributeType(name)
	default:
		next.ty = cty.DynamicPseudoType
	}
	if u.Name == u.Key && len(u.Path) == 0 && isName(key) {
		u.Name += "." + name
		u.Key = u.Name
	} else {
		u.Path = append(slices.Clip(u.Path), name)
	}
	part := value.Defer(&next, next.ty.WithoutOptionalAttributesDeep())
	return m.run.protectAttribute(m.resourceType, name, part), nil
}

func (m *missing) Force(shape render.Shape) cty.Value {
	use := m.unknown
	use.Shape = shape
	if m.ty != cty.DynamicPseudoType {
		use.Shape = value.ShapeOf(m.ty)
	}
	v := m.run.eval.Unknown(use, m.ty.WithoutOptionalAttributesDeep())
	if m.whole.IsPrimitiveType() || m.whole == cty.DynamicPseudoType {
		return v
	}
	return v.WithSameMarks(m.required(m.whole, nil)...)
}

// required names each part that a value of the type must have, so that one run tells the whole shape.
func (m *missing) required(ty cty.Type, path []string) (parts []cty.Value) {
	use := m.unknown
	use.Path = path
	use.Shape = value.ShapeOf(ty)
	parts = append(parts, m.run.eval.Unknown(use, cty.DynamicPseudoType))
	if ty.IsCollectionType() {
		return append(parts, m.required(ty.ElementType(), append(slices.Clip(path), render.EachItem))...)
	}
	if ty.IsObjectType() {
		for name, attribute := range ty.AttributeTypes() {
			if !ty.AttributeOptional(name) {
				parts = append(parts, m.required(attribute, append(slices.Clip(path), name))...)
			}
		}
	}
	return parts
}
