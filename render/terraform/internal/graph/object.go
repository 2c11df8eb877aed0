package graph

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/kubectl"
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
		return value.Defer(&outputs{o}, cty.DynamicPseudoType)
	}
	return value.Defer(o, cty.DynamicPseudoType)
}

func (o *object) IsObject() bool { return o.owner != nil }

func (o *object) Step(key cty.Value, at render.Range) (cty.Value, error) {
	r := o.run
	absent := func() cty.Value {
		v, _ := value.AsDeferred(r.missingAddress(o.place.address, o.reason, at)).Step(key, at)
		return v
	}
	if !key.IsKnown() {
		return absent(), nil
	}
	p := o.place.step(key)
	if o.owner == nil || key.Type() != cty.String {
		return r.choose(p, absent), nil
	}
	if blocks, found := o.nested(key.AsString(), p); found {
		return blocks, nil
	}
	return r.choose(p, func() cty.Value {
		// Where an argument is null, the provider fills in its own value.
		if v, found := o.configured(key.AsString(), p); found && !v.IsNull() {
			return v
		}
		return absent()
	}), nil
}

func (o *object) Force(shape render.Shape) cty.Value {
	v, found := o.place.given.Value()
	if !found {
		v, found = o.place.fallback.Value()
	}
	if !found {
		if o.IsObject() {
			shape = render.ShapeMap
		}
		return value.Force(o.run.missingAddress(o.place.address, o.reason, o.run.At), shape)
	}
	if bare, marks := v.Unmark(); o.IsObject() && bare.Type().IsObjectType() && !bare.IsNull() {
		// What the configuration says wins over a state here too.
		fields := map[string]cty.Value{}
		for name := range bare.Type().AttributeTypes() {
			fields[name], _ = o.Step(cty.StringVal(name), o.run.At)
		}
		o.run.Step(4 * value.NodeSteps * len(fields))
		v = cty.ObjectVal(fields).WithMarks(marks)
	}
	return o.run.patch(o.place, v)
}

// nested returns the blocks of a type as a list, unless a dynamic block makes some or the list is supplied.
func (o *object) nested(name string, p place) (cty.Value, bool) {
	var blocks []cty.Value
	o.run.Step(len(o.body.Blocks))
	for _, block := range o.body.Blocks {
		if config.BlockType(block) != name {
			continue
		}
		if block.Type == "dynamic" {
			return cty.NilVal, false
		}
		inner := &object{o.run, p.element(cty.NumberIntVal(int64(len(blocks)))), o.reason, o.owner, block.Body}
		o.run.Alloc(16*render.ItemSize + len(p.address))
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
		if computation, found := kubectl.Lookup(i.block.Kind, i.block.Type); found && slices.Contains(computation.Results, name) {
			v, _ := o.run.Index(i.compute(computation), cty.StringVal(name), i.block.Range)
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
	return o.run.once(&i.cells, p.address, func() cty.Value { return o.run.Value(attribute.Expr, i) }), true
}

// argumentValue returns an argument converted to a type, or null if it is not written.
func (i *instance) argumentValue(name string, ty cty.Type) cty.Value {
	r, p, attribute := i.module.run, i.place.attribute(name), i.block.Attributes[name]
	v := r.choose(p, func() cty.Value {
		if attribute == nil {
			return cty.NullVal(ty)
		}
		return r.once(&i.cells, p.address, func() cty.Value { return r.Value(attribute.Expr, i) })
	})
	r.At = i.rangeOf(name)
	converted, err := r.Convert(v, ty)
	if err != nil {
		return failure(r.At, "the value does not fit %s: %v", name, err)
	}
	return converted
}

// compute runs what the kubectl provider would, and returns an object with its results.
func (i *instance) compute(computation kubectl.Computation) cty.Value {
	r := i.module.run
	return r.once(&i.cells, i.place.address, func() cty.Value {
		args := map[string]cty.Value{}
		for _, name := range slices.Sorted(maps.Keys(computation.Arguments)) {
			args[name] = i.argumentValue(name, computation.Arguments[name])
		}
		if args[computation.Required].IsNull() {
			return failure(i.block.Range, "%s needs the argument %s", i.place.address, computation.Required)
		}
		all, size := r.Settle(cty.ObjectVal(args))
		if size.Unknown && r.Placeholders && args[computation.Required].IsKnown() {
			all, size = r.Settle(placeholdersInMaps(all))
		}
		if size.Unknown {
			return r.Derived(cty.DynamicPseudoType, all)
		}
		bare, marks := all.UnmarkDeep()
		at := i.rangeOf(computation.Required)
		r.At = at
		v, err := computation.Run(r.Evaluator, bare.AsValueMap())
		if r.Uncatchable(err) != nil {
			problem := render.Diagnose(err, at, render.CodeEvaluation)
			if problem.Range != at {
				problem.Notes = append(problem.Notes, render.Note{Message: "read by " + i.place.address, Range: at})
			}
			return value.Failed(problem)
		}
		// The provider's results are not sensitive, whatever went in.
		delete(marks, value.Sensitive)
		return v.WithMarks(marks)
	})
}

// placeholdersInMaps fills the unknown values of the arguments that are known maps.
func placeholdersInMaps(args cty.Value) cty.Value {
	fields := args.AsValueMap()
	for name, field := range fields {
		if field.IsKnown() {
			fields[name] = value.WithPlaceholders(field)
		}
	}
	return cty.ObjectVal(fields)
}

// outputs is an instance of a module call.
type outputs struct {
	*object
}

func (o *outputs) Step(key cty.Value, at render.Range) (v cty.Value, err error) {
	child, problem := o.owner.enter()
	if child == nil && problem.IsKnown() {
		return (&object{run: o.run, place: o.place, reason: o.reason}).Step(key, at)
	}
	if !key.IsKnown() {
		return cty.DynamicVal, nil
	}
	name, _ := value.Text(key)
	v = o.run.choose(o.place.step(key), func() cty.Value {
		if child == nil {
			return problem
		}
		block := child.config.Blocks["output."+name]
		if block == nil {
			err = fmt.Errorf("%s has no output %q", o.place.address, name)
			return cty.DynamicVal
		}
		return child.output(block)
	})
	return v, err
}

func (o *outputs) Force(render.Shape) cty.Value {
	child, problem := o.owner.enter()
	if child == nil && problem.IsKnown() {
		return (&object{run: o.run, place: o.place, reason: o.reason}).Force(render.ShapeMap)
	} else if child == nil {
		return problem
	}
	fields := map[string]cty.Value{}
	o.run.Step(value.NodeSteps * len(child.config.Ordered))
	for _, name := range child.config.Names("output.") {
		fields[name], _ = o.Step(cty.StringVal(name), o.run.At)
	}
	return cty.ObjectVal(fields)
}
