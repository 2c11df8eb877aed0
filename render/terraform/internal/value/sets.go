package value

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Distinct drops the repeats among known, unmarked items of one type.
func (c *Context) Distinct(items []cty.Value) (kept []cty.Value) {
	byHash := map[int][]cty.Value{}
	for _, item := range items {
		c.measure(item, level{steps: setItemSteps}, &Size{})
		hash := item.Hash()
		rivals := byHash[hash]
		c.Step(NodeSteps / 2 * len(rivals)) // cty compares them again when it makes the set
		if !slices.ContainsFunc(rivals, func(rival cty.Value) bool { return c.Equals(item, rival).True() }) {
			byHash[hash], kept = append(rivals, item), append(kept, item)
			c.crowding = max(c.crowding, len(rivals))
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

// Equals compares two values as cty does, which walks them again at each level, and twice for each level of sets.
func (c *Context) Equals(a, b cty.Value) cty.Value {
	if isPlain(a, cty.String) && isPlain(b, cty.String) {
		c.Step(2 + min(len(a.AsString()), len(b.AsString()))/(8*bytesPerStep))
		return cty.BoolVal(a.AsString() == b.AsString())
	}
	if isPlain(a, cty.Number) && isPlain(b, cty.Number) {
		if x, y := a.AsBigFloat(), b.AsBigFloat(); x.IsInt() && y.IsInt() {
			c.Step(8)
			return cty.BoolVal(x.Cmp(y) == 0)
		}
	}
	for _, v := range [2]cty.Value{a, b} {
		if isPlain(v, cty.Number) {
			c.Step(NodeSteps + 3*c.numberSteps(v))
			continue
		}
		size := c.Measure(v)
		c.Step(size.depths*(4+size.depths/size.Nodes/16) + size.Steps*(1<<min(size.sets, 30)-1))
	}
	return a.Equals(b)
}

func isPlain(v cty.Value, ty cty.Type) bool {
	return v.Type() == ty && v.IsKnown() && !v.IsNull() && !v.IsMarked()
}
