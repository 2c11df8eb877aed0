package graph

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// repetition returns the checked value of count, for_each or enabled, which is true where there is none.
func (g *group) repetition() cty.Value {
	if g.argument == nil {
		return cty.True
	}
	m := g.module
	at := syntax.Range(g.argument.Expr.Range())
	return m.run.once(&g.cells, g.place.address+"."+g.repeat, func() cty.Value {
		if g.repeat == forEach && g.block.Attributes[count] != nil {
			return failure(at, "a block cannot have both count and for_each")
		}
		v := m.eval.Value(g.argument.Expr, m)
		m.eval.At = at
		v, err := g.checked(v)
		if err != nil {
			return failure(at, "%s %v", g.repeat, err)
		}
		if !v.IsKnown() && value.AsDeferred(v) == nil && len(value.Causes(v.Marks())) == 0 {
			// Nothing else would tell that instances are missing.
			return failure(at, "%s cannot be known offline", g.repeat)
		}
		return v
	})
}

func (g *group) checked(v cty.Value) (cty.Value, error) {
	m := g.module
	if v.IsNull() {
		return v, errors.New("must not be null")
	}
	switch g.repeat {
	case enabled:
		if flag, err := m.eval.Convert(v, cty.Bool); err == nil {
			return flag, nil
		}
		return v, fmt.Errorf("must be true or false, not %s", value.Describe(v))
	case count:
		number, err := m.eval.Convert(v, cty.Number)
		if bare, _ := number.Unmark(); err != nil ||
			bare.IsKnown() && (!bare.AsBigFloat().IsInt() || bare.AsBigFloat().Sign() < 0) {
			return v, errors.New("must be a whole number that is not negative")
		}
		return number, nil
	}
	if members := value.Members(v); members != nil {
		v = m.withPlaceholderKeys(v, members)
	}
	if value.IsObject(v) || value.AsDeferred(v) != nil && value.Force(v, render.ShapeMap).IsKnown() {
		v = value.Force(v, render.ShapeMap)
	}
	if v.Type().IsTupleType() && g.takesSuppliedSet() {
		if set, err := m.eval.Convert(v, cty.Set(cty.String)); err == nil {
			v = set
		}
	}
	bare, marks := v.Unmark()
	switch ty := v.Type(); {
	case marks.Has(value.Sensitive) && bare.IsKnown():
		return v, errors.New("must not be sensitive, because its keys become addresses; use nonsensitive()")
	case value.IsMapping(ty), !bare.IsKnown() && (ty == cty.DynamicPseudoType || ty.IsCollectionType() || marks != nil):
		return v, nil
	case !ty.IsSetType() || bare.LengthInt() > 0 && ty.ElementType() != cty.String:
		return v, fmt.Errorf("must be a map or a set of strings, not %s; toset() makes a set of a list",
			value.Describe(v))
	case bare.LengthInt() > 0 && bare.HasElement(cty.NullVal(cty.String)).RawEquals(cty.True):
		return v, errors.New("must not have null among its keys")
	}
	return v, nil
}

// withPlaceholderKeys returns a set with a placeholder for each unknown member. Whatever that turns out to be, it has
// an instance. The set stays unknown if one placeholder would stand for two members.
func (m *module) withPlaceholderKeys(set cty.Value, members []cty.Value) cty.Value {
	list, err := m.eval.Convert(cty.TupleVal(members), cty.List(cty.String))
	if err != nil || !list.IsKnown() || m.run.failed(list) {
		return set
	}
	keys, err := m.eval.Convert(value.WithPlaceholders(list), cty.Set(cty.String))
	if bare, _ := keys.Unmark(); err != nil || bare.LengthInt() != len(members) {
		return set
	}
	return keys
}

// takesSuppliedSet reports whether for_each is an attribute or an output. A tuple there may be a set that had to be
// supplied as a list, or that a provider's schema would make one.
func (g *group) takesSuppliedSet() bool {
	reference, problems := hcl.AbsTraversalForExpr(g.argument.Expr)
	return !problems.HasErrors() && len(reference) > 2 && reference.RootName() != "var" &&
		reference.RootName() != "local"
}

// keys returns the keys of the instances for a known repetition.
func (g *group) keys(repetition cty.Value) (keys []cty.Value) {
	m := g.module
	repetition, _ = repetition.Unmark()
	switch ty := repetition.Type(); {
	case ty == cty.Bool && repetition.True():
		return []cty.Value{cty.NilVal}
	case ty == cty.Number:
		n, accuracy := repetition.AsBigFloat().Int64()
		m.eval.At = g.block.Range
		if accuracy != big.Exact {
			n = m.eval.Budget.Limits().Count + 1
		}
		m.eval.Budget.Count(int(n), "instances")
		for i := range n {
			keys = append(keys, cty.NumberIntVal(i))
		}
	case ty != cty.Bool:
		for key := range repetition.Elements() {
			keys = append(keys, key)
		}
	}
	return keys
}
