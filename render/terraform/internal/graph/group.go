package graph

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/supplied"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// The arguments that decide which instances a block has.
const (
	count   = "count"
	forEach = "for_each"
	enabled = "enabled"
)

// group is a resource, data source or module block in one module instance.
type group struct {
	module *module
	block  *config.Block
	place  place
	// repeat is the name of the argument, if there is one.
	repeat    string
	argument  *hclsyntax.Attribute
	members   map[string]*instance
	guessed   *instance
	anyMember *instance
	cells     cells
}

// instance is one instance of a group.
type instance struct {
	group  *group
	module *module
	block  *config.Block
	place  place
	// isGeneric is set on the result of [group.generic].
	isGeneric bool
	// key is count.index or each.key.
	key cty.Value
	// item is each.value of an instance that stands for all, because for_each is unknown.
	item  *cty.Value
	cells cells
	child *module
}

func (m *module) group(block *config.Block) *group {
	if g := m.groups[block]; g != nil {
		return g
	}
	names := []string{block.Kind, block.Type, block.Name}
	switch block.Kind {
	case "resource":
		names = names[1:]
	case "module":
		names = []string{block.Kind, block.Name}
	}
	g := &group{module: m, block: block, place: m.place.attribute(names...)}
	g.place.resourceType = cmp.Or(block.Type, block.Kind)
	for _, lifecycle := range config.Nested(block.Body, "lifecycle") {
		g.argument = lifecycle.Attributes[enabled]
	}
	for _, name := range []string{count, forEach} {
		if attribute := block.Attributes[name]; attribute != nil {
			g.argument = attribute
		}
	}
	if g.argument != nil {
		g.repeat = g.argument.Name
	}
	if m.groups == nil {
		m.groups = map[*config.Block]*group{}
	}
	m.groups[block] = g
	return g
}

// repetition returns the checked value of count, for_each or enabled, which is true where there is none.
func (g *group) repetition() cty.Value {
	if g.argument == nil {
		return cty.True
	}
	m, at := g.module, syntax.Range(g.argument.Expr.Range())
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
			return failure(at, "%s cannot be known offline", g.repeat) // nothing else would tell that instances are missing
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
		if bare, _ := number.Unmark(); err != nil || bare.IsKnown() && (!bare.AsBigFloat().IsInt() || bare.AsBigFloat().Sign() < 0) {
			return v, errors.New("must be a whole number that is not negative")
		}
		return number, nil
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
	case !bare.IsKnown() && (ty == cty.DynamicPseudoType || bare.Type().IsCollectionType() || marks != nil), value.IsMapping(ty):
		return v, nil
	case !ty.IsSetType() || bare.LengthInt() > 0 && ty.ElementType() != cty.String:
		return v, fmt.Errorf("must be a map or a set of strings, not %s; toset() makes a set of a list", value.Describe(v))
	case bare.LengthInt() > 0 && bare.HasElement(cty.NullVal(cty.String)).RawEquals(cty.True):
		return v, errors.New("must not have null among its keys")
	}
	return v, nil
}

// takesSuppliedSet reports whether for_each is an attribute or an output. A tuple there may be a set that had to be
// supplied as a list, or that a provider's schema would make one.
func (g *group) takesSuppliedSet() bool {
	reference, problems := hcl.AbsTraversalForExpr(g.argument.Expr)
	return !problems.HasErrors() && len(reference) > 2 && reference.RootName() != "var" && reference.RootName() != "local"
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

func (g *group) instance(key cty.Value) *instance {
	p := g.place
	if g.repeat == count || g.repeat == forEach {
		p = p.element(key)
		if g.block.Kind == "module" {
			step, _ := value.Text(key)
			p.given = g.place.given.Instance(step)
		}
	}
	if g.members[p.address] == nil {
		m := g.module
		m.run.instances++
		m.eval.Budget.Count(m.run.instances, "instances")
		if g.members == nil {
			g.members = map[string]*instance{}
		}
		g.members[p.address] = g.newInstance(p, key)
	}
	return g.members[p.address]
}

// standIn returns an instance that stands for all, to learn what they would need once the repetition is known.
func (g *group) standIn(repetition cty.Value) *instance {
	m := g.module
	if g.repeat != forEach {
		return g.instance(cty.Zero)
	}
	if g.guessed != nil {
		return g.guessed
	}
	key := m.eval.Derived(cty.String, value.Force(repetition, render.ShapeMap))
	item := m.eval.Derived(cty.DynamicPseudoType, key)
	if deferred := value.AsDeferred(repetition); deferred != nil {
		item, _ = deferred.Step(cty.DynamicVal, g.block.Range)
	}
	g.guessed = g.newInstance(g.place, key)
	g.guessed.item = &item
	return g.guessed
}

func (g *group) newInstance(p place, key cty.Value) *instance {
	return &instance{group: g, module: g.module, block: g.block, place: p, key: key}
}

// generic returns an instance that has the group's own address, and for which nothing of count or each is known.
func (g *group) generic() *instance {
	if g.argument == nil {
		return g.instance(cty.NilVal)
	}
	if g.anyMember == nil {
		unknown := g.module.eval.Unknown(render.Unknown{Name: g.repeat, Range: g.block.Range}, cty.DynamicPseudoType)
		g.anyMember = g.newInstance(g.place, unknown)
		g.anyMember.item = &unknown
		g.anyMember.isGeneric = true
	}
	return g.anyMember
}

// orGeneric returns the instance, unless it is only a stand-in for a guessed repetition.
func (i *instance) orGeneric(guess []cty.Value) *instance {
	if len(guess) > 0 {
		return i.group.generic()
	}
	return i
}

// value returns the group as a reference sees it: an object, or a list or map of them.
func (g *group) value() cty.Value {
	m := g.module
	if g.argument == nil {
		return g.instance(cty.NilVal).value()
	}
	if v := g.cells[g.place.address]; v != nil {
		return *v
	}
	repetition, isGiven := g.suppliedRepetition(g.place.given)
	if !isGiven {
		repetition = g.repetition()
	}
	if !repetition.IsKnown() {
		stored, isStored := g.suppliedRepetition(g.place.fallback)
		switch {
		case isStored:
			repetition = stored
		case m.run.failed(repetition):
			return m.eval.Derived(cty.DynamicPseudoType, repetition)
		case g.block.Kind == "module" && m.isRendered(g.block):
			return value.Defer(&uncounted{group: g, repetition: repetition}, cty.DynamicPseudoType)
		default:
			return value.Defer(&uncounted{g, repetition, m.run.opaque(g.place, reasonFor(g.block))}, cty.DynamicPseudoType)
		}
	}
	return m.run.once(&g.cells, g.place.address, func() cty.Value { return g.collect(g.keys(repetition)) })
}

func (g *group) collect(keys []cty.Value) cty.Value {
	switch {
	case g.repeat == count:
		items := make([]cty.Value, len(keys))
		for i, key := range keys {
			items[i] = g.instance(key).value()
		}
		return cty.TupleVal(items)
	case g.repeat == forEach:
		fields := make(map[string]cty.Value, len(keys))
		for _, key := range keys {
			fields[key.AsString()] = g.instance(key).value()
		}
		return cty.ObjectVal(fields)
	case len(keys) == 0:
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return g.instance(keys[0]).value()
}

// suppliedRepetition reads the instances from a list or map that is supplied for the whole group.
func (g *group) suppliedRepetition(view supplied.View) (cty.Value, bool) {
	v, found := view.Value()
	v, _ = v.Unmark()
	switch {
	case !found:
	case g.repeat == enabled:
		return cty.BoolVal(!v.IsNull()), true
	case v.IsNull():
	case g.repeat == count && v.Type().IsTupleType():
		return v.Length(), true
	case g.repeat == forEach && v.Type().IsObjectType():
		return v, true
	}
	return cty.NilVal, false
}

// uncounted is a group whose repetition is unknown. An instance for which something is supplied surely exists.
type uncounted struct {
	group      *group
	repetition cty.Value
	// opaque asks for the group's own address. A module that is at hand has none, and asks for the repetition.
	opaque cty.Value
}

func (u *uncounted) Step(key cty.Value, at render.Range) (cty.Value, error) {
	g, m := u.group, u.group.module
	switch {
	case key.IsKnown() && g.repeat != enabled && g.place.element(key).given.HasOverrides():
		return g.instance(key).value(), nil
	case u.opaque != cty.NilVal:
		return value.AsDeferred(u.opaque).Step(key, at)
	case g.repeat == enabled:
		return m.eval.Index(m.eval.Guess(u.Force(""), g.standIn(u.repetition).value()), key, at)
	}
	return m.eval.Guess(u.Force(""), g.standIn(u.repetition).value()), nil
}

func (u *uncounted) Force(render.Shape) cty.Value {
	switch {
	case u.opaque == cty.NilVal:
		return u.group.module.eval.Derived(cty.DynamicPseudoType, value.Force(u.repetition, render.ShapeMap))
	case u.group.repeat == count:
		return value.Force(u.opaque, render.ShapeList)
	}
	return value.Force(u.opaque, render.ShapeMap)
}

// Resolve adds count and each to the names of the module.
func (i *instance) Resolve(reference hcl.Traversal) (cty.Value, int, error) {
	if root := reference.RootName(); len(reference) > 1 && (root == count || root == "each") {
		switch i.group.repeat + " " + root + "." + supplied.StepName(reference[1]) {
		case "count count.index", "for_each each.key":
			return i.markedKey(), 2, nil
		case "for_each each.value":
			v, err := i.eachValue()
			return v, 2, err
		}
	}
	return i.module.Resolve(reference)
}

func (i *instance) eachValue() (cty.Value, error) {
	if i.item != nil {
		return *i.item, nil
	}
	if repetition := i.group.repetition(); !repetition.Type().IsSetType() {
		return i.module.eval.Index(repetition, i.key, i.module.eval.At)
	}
	return i.markedKey(), nil
}

// markedKey returns each.key with the marks of for_each, which may have passed through nonsensitive().
func (i *instance) markedKey() cty.Value {
	if i.group.repeat != forEach || i.item != nil {
		return i.key
	}
	_, marks := i.group.repetition().Unmark()
	return value.WithNodeMarks(i.key, value.MarksOf(marks))
}
