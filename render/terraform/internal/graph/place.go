package graph

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/supplied"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// place is an address with what is supplied for it.
type place struct {
	address         string
	given, fallback supplied.View
}

func (p place) attribute(names ...string) place {
	for _, name := range names {
		if p.address != "" {
			p.address += "."
		}
		p = place{p.address + name, p.given.Child(name), p.fallback.Child(name)}
	}
	return p
}

func (p place) element(key cty.Value) place {
	step, _ := value.Text(key)
	return place{p.address + value.Index(key), p.given.Child(step), p.fallback.Child(step)}
}

// step is attribute where the key is a name, and element otherwise.
func (p place) step(key cty.Value) place {
	if isName(key) {
		return p.attribute(key.AsString())
	}
	return p.element(key)
}

func isName(key cty.Value) bool {
	return key.IsKnown() && key.Type() == cty.String && hclsyntax.ValidIdentifier(key.AsString())
}

// choose returns the value at a place: what is given, else what the configuration says, else the fallback.
func (r *run) choose(p place, configured func() cty.Value) cty.Value {
	base := func() cty.Value {
		if v, found := p.given.Value(); found {
			return v
		}
		v := configured()
		if fallback, found := p.fallback.Value(); found && r.lacks(v) {
			return fallback
		}
		return v
	}
	if len(p.given.Overrides()) == 0 && len(p.fallback.Overrides()) == 0 {
		return base()
	}
	return value.Defer(&patched{run: r, place: p, base: base}, cty.DynamicPseudoType)
}

// lacks reports whether a value is unknown for want of a value, and not because its expression fails.
func (r *run) lacks(v cty.Value) bool { return !v.IsKnown() && !r.failed(v) }

func (r *run) failed(v cty.Value) bool {
	return slices.ContainsFunc(value.Causes(r.Marks(v)), func(cause *value.Cause) bool { return len(cause.Failures) > 0 })
}

// patched is a value of which parts are supplied under longer addresses.
type patched struct {
	run   *run
	place place
	base  func() cty.Value
}

func (p *patched) Step(key cty.Value, at render.Range) (v cty.Value, err error) {
	if !key.IsKnown() {
		return p.run.Index(p.base(), key, at)
	}
	v = p.run.choose(p.place.step(key), func() cty.Value {
		var part cty.Value
		part, err = p.run.Index(p.base(), key, at)
		return part
	})
	return v, err
}

func (p *patched) Force(shape render.Shape) cty.Value {
	return p.run.patch(p.place, value.Force(p.base(), shape))
}

// patch lays what is supplied below a place over its known value.
func (r *run) patch(p place, whole cty.Value) cty.Value {
	bare, marks := whole.Unmark()
	steps := p.given.Overrides()
	if len(steps) == 0 || !bare.IsKnown() || bare.IsNull() || !bare.CanIterateElements() {
		return whole
	}
	r.Step(value.NodeSteps * bare.LengthInt())
	if value.IsSequence(bare.Type()) {
		items := bare.AsValueSlice()
		for i, item := range items {
			items[i] = r.choose(p.element(cty.NumberIntVal(int64(i))), func() cty.Value { return item })
		}
		return cty.TupleVal(items).WithMarks(marks)
	}
	fields := map[string]cty.Value{}
	for name, field := range bare.Elements() {
		fields[name.AsString()] = field
	}
	for _, step := range steps {
		field, found := fields[step]
		if !found {
			field = cty.EmptyObjectVal
		}
		fields[step] = r.choose(p.step(cty.StringVal(step)), func() cty.Value { return field })
	}
	return cty.ObjectVal(fields).WithMarks(marks)
}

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
	m.run.Alloc(len(u.Name) + render.ItemSize*(16+len(u.Path)))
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
