package graph

import (
	"maps"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// typeConstraint is a variable's type, with the defaults of its optional attributes.
type typeConstraint struct {
	ty       cty.Type
	defaults *typeexpr.Defaults
	err      error
}

// constraint reads a variable's type once for all instances of its module.
func (m *module) constraint(block *config.Block) (cty.Type, *typeexpr.Defaults, error) {
	read, found := m.constraints[block]
	if !found {
		read.ty, read.defaults, read.err = m.readConstraint(block)
		m.constraints[block] = read
	}
	return read.ty, read.defaults, read.err
}

func (m *module) readConstraint(block *config.Block) (cty.Type, *typeexpr.Defaults, error) {
	attribute := block.Attributes["type"]
	if attribute == nil {
		return cty.DynamicPseudoType, nil, nil
	}
	switch hcl.ExprAsKeyword(attribute.Expr) {
	case "list":
		return cty.List(cty.DynamicPseudoType), nil, nil
	case "map":
		return cty.Map(cty.DynamicPseudoType), nil, nil
	}
	m.chargeType(attribute.Expr, 0)
	ty, defaults, problems := typeexpr.TypeConstraintWithDefaults(attribute.Expr)
	return ty, defaults, syntax.FirstError(problems)
}

// chargeType evaluates the defaults in a type once within the budget, before HCL does so without one.
func (m *module) chargeType(x hclsyntax.Expression, depth int) {
	m.Step(value.NodeSteps * (1 + depth))
	m.Check(budget.Nest(depth))
	switch x := x.(type) {
	case *hclsyntax.FunctionCallExpr:
		for i, arg := range x.Args {
			if i == 0 {
				m.chargeType(arg, depth+1)
			} else { // the default of optional()
				ty, _, _ := typeexpr.TypeConstraintWithDefaults(x.Args[0])
				otherwise := m.Value(arg, eval.Constants{})
				nodes := m.Measure(otherwise).Nodes
				m.Step(nodes * nodes * (1 + depth))
				_, _ = m.Convert(otherwise, ty) // only the limits matter here
			}
		}
	case *hclsyntax.TupleConsExpr:
		for _, item := range x.Exprs {
			m.chargeType(item, depth)
		}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range x.Items {
			m.chargeType(item.ValueExpr, depth)
		}
	}
}

// fit converts a value to a variable's type.
func (m *module) fit(v cty.Value, ty cty.Type, defaults *typeexpr.Defaults) (cty.Value, error) {
	if ty.IsObjectType() && value.IsObject(v) { // of a whole resource, only the attributes in the type matter
		fields := map[string]cty.Value{}
		for name := range ty.AttributeTypes() {
			if field, err := m.Index(v, cty.StringVal(name), m.At); err == nil {
				fields[name] = field
			}
		}
		v = cty.ObjectVal(fields)
	}
	if defaults != nil && !v.IsNull() {
		settled, size := m.Settle(v)
		if v = m.withDefaults(settled, defaults); size.Unknown {
			m.Measure(v)
			v = m.Explain(v, settled)
		}
	}
	return m.Convert(v, ty)
}

// withDefaults fills in optional attributes as HCL's Defaults.Apply does, which takes quadratic time for a list or map.
func (m *module) withDefaults(v cty.Value, defaults *typeexpr.Defaults) cty.Value {
	bare, marks := v.Unmark()
	if defaults == nil || !bare.IsKnown() || bare.IsNull() || !bare.CanIterateElements() {
		return v
	}
	m.Step(value.NodeSteps * (2 + bare.LengthInt() + len(defaults.DefaultValues)))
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
			items[i] = m.withDefaults(item, child(strconv.Itoa(i)))
		}
		if filled, collection = cty.TupleVal(items), cty.List(cty.DynamicPseudoType); bare.Type().IsSetType() {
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
			m.Step(len(name))
			fields[name] = m.withDefaults(field, child(name))
		}
		filled, collection = cty.ObjectVal(fields), cty.Map(cty.DynamicPseudoType)
	}
	if bare.Type().IsCollectionType() {
		if filled.LengthInt() == 0 {
			return v
		}
		if converted, err := m.Convert(filled, collection); err == nil && converted.IsKnown() {
			filled = converted
		}
	}
	return filled.WithMarks(marks)
}
