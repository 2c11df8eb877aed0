package graph

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/supplied"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// place is an address with what is supplied for it.
type place struct {
	address  string
	given    supplied.View
	fallback supplied.View
	// resourceType is that of the resource that the address is in, or "module". It tells which attributes are secrets.
	resourceType string
}

func (p place) attribute(names ...string) place {
	for _, name := range names {
		if p.address != "" {
			p.address += "."
		}
		p.address += name
		p.given = p.given.Child(name)
		p.fallback = p.fallback.Child(name)
	}
	return p
}

func (p place) element(key cty.Value) place {
	step, _ := value.Text(key)
	p.address += value.Index(key)
	p.given = p.given.Child(step)
	p.fallback = p.fallback.Child(step)
	return p
}

// isSupplied reports whether anything is supplied at or below the place.
func (p place) isSupplied() bool {
	_, isGiven := p.given.Value()
	_, hasFallback := p.fallback.Value()
	return isGiven || hasFallback || p.given.HasOverrides() || p.fallback.HasOverrides()
}

// isInResource leaves out data sources and modules, whose values may well be the same in several root modules.
func (p place) isInResource() bool {
	return p.resourceType != "" && p.resourceType != "module" &&
		!strings.Contains("."+p.address, ".data."+p.resourceType)
}

// supplied returns the value that a view has for a place, with its secrets protected.
func (r *run) supplied(p place, view supplied.View) (cty.Value, bool) {
	v, found := view.Value()
	if !found {
		return v, false
	}
	r.markRead(view.Names()...)
	if p.isInResource() {
		if r.result.SuppliedResources == nil {
			r.result.SuppliedResources = map[string]string{}
		}
		r.result.SuppliedResources[p.address] = view.Supplier()
	}
	v = r.protectSupplied(p.resourceType, v)
	if r.eval.Tracing() {
		r.eval.AddInput(view.Origin(r.eval.Context, r.parser, p.address, v))
	}
	return v, true
}

// chooseStep is [run.choose] for an attribute or element of a place.
func (r *run) chooseStep(p place, key cty.Value, configured func() cty.Value) cty.Value {
	name, _ := value.Text(key)
	return r.protectAttribute(p.resourceType, name, r.choose(p.step(key), configured))
}

// step is attribute where the key is a name, and element otherwise.
func (p place) step(key cty.Value) place {
	if isName(key) {
		return p.attribute(key.AsString())
	}
	return p.element(key)
}

func isName(key cty.Value) bool {
	return key.IsKnown() && key.Type() == cty.String && syntax.IsIdentifier(key.AsString())
}

// choose returns the value at a place: what is given, else what the configuration says, else the fallback.
func (r *run) choose(p place, configured func() cty.Value) cty.Value {
	base := func() cty.Value {
		if v, found := r.supplied(p, p.given); found {
			return v
		}
		v := configured()
		if _, found := p.fallback.Value(); found && r.lacks(v) {
			fallback, _ := r.supplied(p, p.fallback)
			if value.MarksOf(r.eval.Marks(v)).Has(rendered.Protected) {
				return r.eval.Protect(fallback)
			}
			return fallback
		}
		return v
	}
	if !p.given.HasOverrides() && !p.fallback.HasOverrides() {
		return base()
	}
	return value.Defer(&patched{run: r, place: p, base: base}, cty.DynamicPseudoType)
}

// lacks reports whether a value is unknown because a value is missing, and not because its expression fails.
func (r *run) lacks(v cty.Value) bool { return !v.IsKnown() && !r.failed(v) }

func (r *run) failed(v cty.Value) bool {
	return slices.ContainsFunc(value.Causes(r.eval.Marks(v)), (*value.Cause).IsFailure)
}

// patched is a value of which parts are supplied under longer addresses.
type patched struct {
	run   *run
	place place
	base  func() cty.Value
}

func (p *patched) Step(key cty.Value, at render.Range) (v cty.Value, err error) {
	if !key.IsKnown() {
		return p.run.eval.Index(p.base(), key, at)
	}
	v = p.run.chooseStep(p.place, key, func() cty.Value {
		var part cty.Value
		part, err = p.run.eval.Index(p.base(), key, at)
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
	if !p.given.HasOverrides() || !bare.IsKnown() || bare.IsNull() || !bare.CanIterateElements() {
		return whole
	}
	steps := p.given.Overrides()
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
		fields[step] = r.chooseStep(p, cty.StringVal(step), func() cty.Value { return field })
	}
	return cty.ObjectVal(fields).WithMarks(marks)
}
