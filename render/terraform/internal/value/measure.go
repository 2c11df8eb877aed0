package value

import (
	"math/bits"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
)

// What operations cost in steps of the budget.
const (
	// NodeSteps is the cost of one part of a value, for cty walks it several times in each operation.
	NodeSteps = 28
	// FileSteps is the cost of one access to the disk.
	FileSteps = 500

	bytesPerStep  = 8
	setItemSteps  = 160 // a set is hashed and sorted on each walk
	fractionSteps = 600 // printing or comparing a fraction goes through its decimal digits
	// maxExponent bounds the binary exponent of a number, whose digits would otherwise fill the memory.
	maxExponent = 1 << 12
)

// Size describes a value as it would be written out. Shared parts count each time.
type Size struct {
	Bytes int
	Nodes int
	// Marked and Unknown say whether any part is.
	Marked, Unknown bool

	deferred bool
	// indents is the sum of the depths of all parts.
	indents int
	// pairs counts the comparisons of types that cty makes to unify the parts.
	pairs int
}

// Indented returns the bytes of the value when each part has an indented line.
func (s Size) Indented() int { return s.Bytes + 2*s.indents }

// Measure charges for one operation on a whole value. It ends the run if the value is too large or too deep, so
// it comes before any walk by cty.
func (c *Context) Measure(v cty.Value) (size Size) {
	c.measure(v, 0, NodeSteps, &size)
	return size
}

func (c *Context) measure(v cty.Value, depth, steps int, size *Size) {
	c.count(depth, steps, size)
	if v.IsMarked() {
		size.Marked, size.deferred = true, size.deferred || AsDeferred(v) != nil
		var marks cty.ValueMarks
		v, marks = v.Unmark()
		c.Step(NodeSteps * len(marks))
	}
	switch ty := v.Type(); {
	case !v.IsKnown() || v.IsNull():
		size.Unknown = size.Unknown || !v.IsKnown()
		c.measureType(ty, depth, size)
	case ty == cty.String:
		c.countText(v.AsString(), size)
		size.indents += depth * (len(v.AsString()) / 8) // a long text is broken into lines
	case ty == cty.Number:
		c.Step(NodeSteps / 2)
		for range 1 + 3*(steps/setItemSteps) { // several times for each comparison in a set
			c.CheckNumber(v)
		}
	case ty == cty.Bool:
	case ty.IsObjectType():
		size.pairs += v.LengthInt() * v.LengthInt()
		for name := range ty.AttributeTypes() {
			c.countText(name, size)
			c.measure(v.GetAttr(name), depth+1, steps, size)
		}
	case v.LengthInt() == 0:
		c.measureType(ty, depth, size)
	default:
		if ty.IsSetType() {
			// Each comparison of the sort writes out both items, unless they are texts.
			comparisons := bits.Len(uint(v.LengthInt()))
			if ty.ElementType() == cty.String {
				comparisons = 1
			}
			steps += setItemSteps*comparisons + steps/2
		} else if ty.IsTupleType() {
			size.pairs += v.LengthInt() * v.LengthInt()
		}
		for key, item := range v.Elements() {
			if ty.IsMapType() {
				c.countText(key.AsString(), size)
			}
			c.measure(item, depth+1, steps, size)
		}
	}
}

// measureType counts the parts of a type, which can be huge where the value is only null.
func (c *Context) measureType(ty cty.Type, depth int, size *Size) {
	var parts []cty.Type
	switch {
	case ty.IsCollectionType():
		parts = append(parts, ty.ElementType())
	case ty.IsTupleType():
		parts = ty.TupleElementTypes()
	case ty.IsObjectType():
		for _, part := range ty.AttributeTypes() {
			parts = append(parts, part)
		}
	}
	for _, part := range parts {
		c.count(depth+1, NodeSteps/2, size)
		c.measureType(part, depth+1, size)
	}
}

func (c *Context) count(depth, steps int, size *Size) {
	size.Nodes++
	size.Bytes += render.ItemSize
	size.indents += depth
	c.Step(steps + depth/4)
	c.Check(render.Nest(depth))
	c.Check(c.Budget.Fit(size.Bytes))
}

func (c *Context) countText(text string, size *Size) {
	size.Bytes += len(text)
	c.Step(len(text) / bytesPerStep)
	c.Check(c.Budget.Fit(size.Bytes))
}

// CheckNumber charges for a known number, and ends the run if it has too many digits to print.
func (c *Context) CheckNumber(v cty.Value) {
	number := v.AsBigFloat()
	exponent := number.MantExp(nil)
	if exponent = max(exponent, -exponent); exponent > maxExponent {
		c.Check(errNumberSize())
	}
	if exponent > 63 || !number.IsInt() {
		c.Step(fractionSteps + 4*exponent)
	}
}

func errNumberSize() error {
	return render.Errorf(render.Range{}, render.CodeLimit, "a number is past the size limit of 2 to the power of ±%d", maxExponent)
}
