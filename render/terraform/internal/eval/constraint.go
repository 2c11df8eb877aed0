package eval

import (
	"maps"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// Constraint is a type, with the defaults of its optional attributes.
type Constraint struct {
	Type     cty.Type
	defaults *typeexpr.Defaults
}

// Constraint reads a type expression. Each is read once.
func (e *Evaluator) Constraint(x hclsyntax.Expression) (Constraint, error) {
	if read, found := e.constraints[x]; found {
		return read, nil
	}
	switch hcl.ExprAsKeyword(x) {
	case "list":
		return Constraint{Type: cty.List(cty.DynamicPseudoType)}, nil
	case "map":
		return Constraint{Type: cty.Map(cty.DynamicPseudoType)}, nil
	}
	e.checkDefaults(x)
	ty, defaults, problems := typeexpr.TypeConstraintWithDefaults(x)
	if err := syntax.FirstError(problems); err != nil {
		return Constraint{}, err
	}
	if e.constraints == nil {
		e.constraints = map[hclsyntax.Expression]Constraint{}
	}
	e.constraints[x] = Constraint{Type: ty, defaults: defaults}
	return e.constraints[x], nil
}

// convertCall is the function convert, whose second argument is a type.
func (e *Evaluator) convertCall(x *hclsyntax.FunctionCallExpr, in *env) cty.Value {
	if len(x.Args) != 2 || x.ExpandFinal {
		return e.fail(x.Range(), "convert() takes a value and a type")
	}
	constraint, err := e.Constraint(x.Args[1])
	if err != nil {
		return e.failWith(err, x.Args[1].Range())
	}
	given := e.eval(x.Args[0], in)
	v, err := e.Fit(given, constraint)
	if err == nil {
		return v
	}
	if e.Marks(given).Has(value.Protected) {
		return e.failWith(value.Withheld(syntax.Range(x.Range()), render.CodeEvaluation), x.Range())
	}
	return e.fail(x.Args[0].Range(), "convert(): the value does not fit the type: %v", err)
}

// checkDefaults evaluates the defaults in a type once within the budget, before HCL does so without one.
func (e *Evaluator) checkDefaults(constraint hclsyntax.Expression) {
	_ = hclsyntax.VisitAll(constraint, func(node hclsyntax.Node) hcl.Diagnostics { // the visitor reports nothing
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == "optional" && len(call.Args) == 2 {
			ty, _, _ := typeexpr.TypeConstraintWithDefaults(call.Args[0])
			otherwise := e.Value(call.Args[1], Constants{})
			e.Measure(otherwise)
			_, _ = e.Convert(otherwise, ty) // only the limits matter here
		}
		return nil
	})
}

// Fit converts a value to a declared type.
func (e *Evaluator) Fit(v cty.Value, constraint Constraint) (cty.Value, error) {
	ty := constraint.Type
	defaults := constraint.defaults
	if ty.IsObjectType() && value.IsObject(v) { // of a whole resource, only the attributes in the type matter
		fields := map[string]cty.Value{}
		for name := range ty.AttributeTypes() {
			if field, err := e.Index(v, cty.StringVal(name), e.At); err == nil {
				fields[name] = field
			}
		}
		v = cty.ObjectVal(fields)
	}
	if defaults != nil && !v.IsNull() {
		settled, size := e.Settle(v)
		v = e.withDefaults(settled, defaults)
		if size.Unknown {
			e.Measure(v)
			v = e.Explain(v, settled)
		}
	}
	return e.Convert(v, ty)
}

// withDefaults fills in optional attributes as HCL's Defaults.Apply does, which takes quadratic time for a list or map.
func (e *Evaluator) withDefaults(v cty.Value, defaults *typeexpr.Defaults) cty.Value {
	bare, marks := v.Unmark()
	if defaults == nil || !bare.IsKnown() || bare.IsNull() || !bare.CanIterateElements() {
		return v
	}
	child := func(key string) *typeexpr.Defaults {
		if defaults.Type.IsCollectionType() {
			key = ""
		}
		return defaults.Children[key]
	}
	var filled cty.Value
	var collection cty.Type
	if value.IsSequence(bare.Type()) {
		items := bare.AsValueSlice()
		for i, item := range items {
			items[i] = e.withDefaults(item, child(strconv.Itoa(i)))
		}
		filled = cty.TupleVal(items)
		collection = cty.List(cty.DynamicPseudoType)
		if bare.Type().IsSetType() {
			collection = cty.Set(cty.DynamicPseudoType)
		}
	} else {
		fields := map[string]cty.Value{}
		maps.Copy(fields, bare.AsValueMap())
		for name, otherwise := range defaults.DefaultValues {
			if field, found := fields[name]; !found || field.IsNull() {
				fields[name] = otherwise
			}
		}
		for name, field := range fields {
			fields[name] = e.withDefaults(field, child(name))
		}
		filled = cty.ObjectVal(fields)
		collection = cty.Map(cty.DynamicPseudoType)
	}
	if bare.Type().IsCollectionType() {
		if filled.LengthInt() == 0 {
			return v
		}
		if converted, err := e.Convert(filled, collection); err == nil && converted.IsKnown() {
			filled = converted
		}
	}
	return filled.WithMarks(marks)
}
