package graph

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/resources"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// object is a resource instance or one of its nested blocks. Its arguments are read from the configuration, and
// its other attributes must be supplied.
type object struct {
	run    *run
	place  place
	reason string
	// owner and body are nil where there is no configuration to read.
	owner *instance
	body  *hclsyntax.Body
}

// opaque returns something of which only the address is known.
func (r *run) opaque(p place, reason string) cty.Value {
	return value.Defer(&object{run: r, place: p, reason: reason}, cty.DynamicPseudoType)
}

func reasonFor(block *config.Block) string {
	switch block.Kind {
	case "module":
		return "it is an output of a module that is not installed"
	case "resource":
		return "the provider sets it when the resource is applied"
	}
	return "the provider reads it from outside"
}

func (i *instance) value() cty.Value {
	o := &object{run: i.module.run, place: i.place, reason: reasonFor(i.block), owner: i, body: i.block.Body}
	if i.block.Kind == "module" {
		return value.Defer(&outputs{run: o.run, place: i.place, owner: i}, cty.DynamicPseudoType)
	}
	return value.Defer(o, cty.DynamicPseudoType)
}

func (o *object) IsObject() bool { return o.owner != nil }

func (o *object) Step(key cty.Value, at render.Range) (cty.Value, error) {
	r := o.run
	absent := func() cty.Value {
		whole := r.newMissing(o.place.address, o.reason, at)
		whole.resourceType = o.place.resourceType
		v, _ := whole.Step(key, at)
		return v
	}
	if !key.IsKnown() {
		return absent(), nil
	}
	p := o.place.step(key)
	if o.owner == nil || key.Type() != cty.String {
		return r.chooseStep(o.place, key, absent), nil
	}
	if blocks, found := o.nested(key.AsString(), p); found {
		return r.protectAttribute(p.resourceType, key.AsString(), blocks), nil
	}
	return r.chooseStep(o.place, key, func() cty.Value {
		// Where an argument is null, the provider fills in its own value.
		if v, found := o.configured(key.AsString(), p); found && !v.IsNull() {
			return v
		}
		return absent()
	}), nil
}

func (o *object) Force(shape render.Shape) cty.Value {
	v, found := o.run.supplied(o.place, o.place.given)
	if !found {
		v, found = o.run.supplied(o.place, o.place.fallback)
	}
	if !found {
		if o.IsObject() {
			shape = render.ShapeMap
		}
		return value.Force(o.run.missingAddress(o.place.address, o.reason, o.run.eval.At), shape)
	}
	if bare, marks := v.Unmark(); o.IsObject() && bare.Type().IsObjectType() && !bare.IsNull() {
		// What the configuration says wins over a state here too.
		fields := map[string]cty.Value{}
		for name := range bare.Type().AttributeTypes() {
			fields[name], _ = o.Step(cty.StringVal(name), o.run.eval.At)
		}
		v = cty.ObjectVal(fields).WithMarks(marks)
	}
	return o.run.patch(o.place, v)
}

// nested returns the blocks of a type as a list, unless a dynamic block makes some or the list is supplied.
func (o *object) nested(name string, p place) (cty.Value, bool) {
	var blocks []cty.Value
	for _, block := range o.body.Blocks {
		if config.BlockType(block) != name {
			continue
		}
		if block.Type == "dynamic" {
			return cty.NilVal, false
		}
		inner := &object{
			run:    o.run,
			place:  p.element(cty.NumberIntVal(int64(len(blocks)))),
			reason: o.reason,
			owner:  o.owner,
			body:   block.Body,
		}
		blocks = append(blocks, value.Defer(inner, cty.DynamicPseudoType))
	}
	given, isGiven := p.given.Value()
	if isGiven && (!given.Type().IsTupleType() || given.Type().Length() != len(blocks)) {
		return cty.NilVal, false
	}
	return cty.TupleVal(blocks), len(blocks) > 0
}

// configured returns an argument that is written, or an attribute that follows from the arguments.
func (o *object) configured(name string, p place) (cty.Value, bool) {
	i := o.owner
	if o.body == i.block.Body {
		computation := resources.ComputationFor(i.block.Kind, i.block.Type)
		if computation != nil && slices.Contains(computation.Results, name) {
			v, _ := o.run.eval.Index(i.compute(computation), cty.StringVal(name), i.block.Range)
			return v, true
		}
		if i.block.Type == "terraform_data" && name == "output" {
			return i.argumentValue("input", cty.DynamicPseudoType), true
		}
	}
	attribute := o.body.Attributes[name]
	if attribute == nil {
		return cty.NilVal, false
	}
	return o.run.once(&i.cells, p.address, func() cty.Value { return o.run.eval.Value(attribute.Expr, i) }), true
}
