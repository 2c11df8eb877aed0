package graph

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/kubectl"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// argumentValue returns an argument converted to a type, or null if it is not written.
func (i *instance) argumentValue(name string, ty cty.Type) cty.Value {
	r, p, attribute := i.module.run, i.place.attribute(name), i.block.Attributes[name]
	v := r.choose(p, func() cty.Value {
		if attribute == nil {
			return cty.NullVal(ty)
		}
		return r.once(&i.cells, p.address, func() cty.Value { return r.Value(attribute.Expr, i) })
	})
	return r.AsArgument(v, name, i.rangeOf(name), ty)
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
