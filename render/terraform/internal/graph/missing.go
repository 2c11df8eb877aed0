package graph

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// missing is a value that must be supplied. Steps into it tell which of its parts are needed.
type missing struct {
	run     *run
	unknown render.Unknown
	// ty is a variable's declared type at the end of the path, and whole is that of the variable.
	ty, whole cty.Type
}

// missingAddress returns the value at an address that only a real run could know.
func (r *run) missingAddress(address, reason string, at render.Range) cty.Value {
	unknown := render.Unknown{Name: address, Key: address, Reason: reason, Range: at}
	return value.Defer(&missing{r, unknown, cty.DynamicPseudoType, cty.DynamicPseudoType}, cty.DynamicPseudoType)
}

func (m *missing) Step(key cty.Value, _ render.Range) (cty.Value, error) {
	next := *m
	u := &next.unknown
	m.run.Alloc(len(u.Name) + budget.ItemSize*(16+len(u.Path)))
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
	return value.Defer(&next, next.ty.WithoutOptionalAttributesDeep()), nil
}

func (m *missing) Force(shape render.Shape) cty.Value {
	use := m.unknown
	if use.Shape = shape; m.ty != cty.DynamicPseudoType {
		use.Shape = value.ShapeOf(m.ty)
	}
	v := m.run.Unknown(use, m.ty.WithoutOptionalAttributesDeep())
	if m.whole.IsPrimitiveType() || m.whole == cty.DynamicPseudoType {
		return v
	}
	return v.WithSameMarks(m.required(m.whole, nil)...)
}

// required names each part that a value of the type must have, so that one run tells the whole shape.
func (m *missing) required(ty cty.Type, path []string) (parts []cty.Value) {
	use := m.unknown
	use.Path, use.Shape = path, value.ShapeOf(ty)
	m.run.Step(value.NodeSteps * (1 + len(path)))
	parts = append(parts, m.run.Unknown(use, cty.DynamicPseudoType))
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
