package value

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
)

// Distinct drops the repeats among known, unmarked items of one type.
func (c *Context) Distinct(items []cty.Value) (kept []cty.Value) {
	byHash := map[int][]cty.Value{}
	for _, item := range items {
		hash := item.Hash()
		if !slices.ContainsFunc(byHash[hash], func(other cty.Value) bool { return c.Same(item, other) }) {
			byHash[hash] = append(byHash[hash], item)
			kept = append(kept, item)
		}
	}
	return kept
}

// Set makes a set of at least one item. If a part of one is unknown, so is the set.
func (c *Context) Set(items []cty.Value) cty.Value {
	list, marks := cty.ListVal(items).UnmarkDeep()
	if !list.IsWhollyKnown() {
		return cty.UnknownVal(cty.Set(list.Type().ElementType())).WithMarks(marks)
	}
	return cty.SetVal(c.Distinct(list.AsValueSlice())).WithMarks(marks)
}

// Equals compares two values as cty does, which is slow for the commonest: it copies strings and prints numbers.
func (c *Context) Equals(a, b cty.Value) cty.Value {
	c.Budget.Step()
	if isPlain(a, cty.String) && isPlain(b, cty.String) {
		return cty.BoolVal(a.AsString() == b.AsString())
	}
	if isPlain(a, cty.Number) && isPlain(b, cty.Number) && a.AsBigFloat().IsInt() && b.AsBigFloat().IsInt() {
		return cty.BoolVal(a.AsBigFloat().Cmp(b.AsBigFloat()) == 0)
	}
	return a.Equals(b)
}

// Same reports whether two wholly known, unmarked values are equal. A search mostly meets objects that differ in a
// name, which is found without cty's walks through both.
func (c *Context) Same(a, b cty.Value) bool {
	c.Budget.Step()
	if a.Type().IsObjectType() && b.Type().IsObjectType() && !a.IsNull() && !b.IsNull() {
		for name, ty := range a.Type().AttributeTypes() {
			if ty == cty.String && b.Type().HasAttribute(name) && c.Equals(a.GetAttr(name), b.GetAttr(name)).False() {
				return false
			}
		}
	}
	return c.Equals(a, b).True()
}

func isPlain(v cty.Value, ty cty.Type) bool {
	return v.Type() == ty && v.IsKnown() && !v.IsNull() && !v.IsMarked()
}

// openSet is a set of which some members are not wholly known. Its order and length are unknown, since members may
// turn out to be equal, but each of them is in it.
type openSet struct {
	members []cty.Value
	whole   cty.Value
}

func (s *openSet) Step(cty.Value, render.Range) (cty.Value, error) {
	return cty.DynamicVal.WithSameMarks(s.whole), nil
}

func (s *openSet) Force(render.Shape) cty.Value { return s.whole }

// keepMembers returns the unknown set that was made of a known list, in a form that [Members] can look into.
func (c *Context) keepMembers(whole, list cty.Value) cty.Value {
	list, err := c.Convert(list, cty.List(whole.Type().ElementType()))
	if err != nil || !list.IsKnown() {
		return whole
	}
	list, marks := list.Unmark()
	var plain []cty.Value
	var others []cty.Value
	for _, member := range list.Elements() {
		if size := c.Measure(member); size.Unknown || size.Marked {
			others = append(others, member)
		} else {
			plain = append(plain, member)
		}
	}
	set := &openSet{whole: whole}
	for _, member := range slices.Concat(c.Distinct(plain), others) {
		set.members = append(set.members, member.WithMarks(PartMarks(member, marks)))
	}
	return Defer(set, whole.Type())
}

// Members returns those of a set that is unknown only because parts of them are, or nil. Some may be equal.
func Members(v cty.Value) (members []cty.Value) {
	if set, isOpen := AsDeferred(v).(*openSet); isOpen {
		for _, member := range set.members {
			members = append(members, member.WithMarks(PartMarks(member, Inherited(v))))
		}
	}
	return members
}
