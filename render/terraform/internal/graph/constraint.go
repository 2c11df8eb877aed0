package graph

import (
	"maps"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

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
	read, found := m.run.constraints[block]
	if !found {
		read.ty, read.defaults, read.err = m.readConstraint(block)
		m.run.constraints[block] = read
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
	m.checkDefaults(attribute.Expr)
	ty, defaults, problems := typeexpr.TypeConstraintWithDefaults(attribute.Expr)
	return ty, defaults, syntax.FirstError(problems)
}

// checkDefaults evaluates the defaults in a type once within the budget, before HCL does so without one.
func (m *module) checkDefaults(constraint hclsyntax.Expression) {
	_ = hclsyntax.VisitAll(constraint, func(node hclsyntax.Node) hcl.Diagnostics { // the visitor reports nothing
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == "optional" && len(call.Args) == 2 {
			ty, _, _ := typeexpr.TypeConstraintWithDefaults(call.Args[0])
			otherwise := m.eval.Value(call.Args[1], eval.Constants{})
			m.eval.Measure(otherwise)
			_, _ = m.eval.Convert(otherwise, ty) // only the limits matter here
		}
		return nil
	})
}

// fit converts a value to a variable's type.
func (m *module) fit(v cty.Value, ty cty.Type, defaults *typeexpr.Defaults) (cty.Value, error) {
	if ty.IsObjectType() && value.IsObject(v) { // of a whole resource, only the attributes in the type matter
		fields := map[string]cty.Value{}
		for name := range ty.AttributeTypes() {
			if field, err := m.eval.Index(v, cty.StringVal(name), m.eval.At); err == nil {
				fields[name] = field
			}
		}
		v = cty.ObjectVal(fields)
	}
	if defaults != nil && !v.IsNull() {
		settled, size := m.eval.Settle(v)
		v = m.withDefaults(settled, defaults)
		if size.Unknown {
			m.eval.Measure(v)
			v = m.eval.Explain(v, settled)
		}
	}
	return m.eval.Convert(v, ty)
}

// withDefaults fills in optional attributes as HCL's Defaults.Apply does, which takes quadratic time for a list or map.
func (m *module) withDefaults(v cty.Value, defaults *typeexpr.Defaults) cty.Value {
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
			items[i] = m.withDefaults(item, child(strconv.Itoa(i)))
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
			fields[name] = m.withDefaults(field, child(name))
		}
		filled = cty.ObjectVal(fields)
		collection = cty.Map(cty.DynamicPseudoType)
	}
	if bare.Type().IsCollectionType() {
		if filled.LengthInt() == 0 {
			return v
		}
		if converted, err := m.eval.Convert(filled, collection); err == nil && converted.IsKnown() {
			filled = converted
		}
	}
	return filled.WithMarks(marks)
}
