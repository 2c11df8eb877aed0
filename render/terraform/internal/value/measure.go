package value

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/limit"
)

// Size describes a value as it would be written out. Shared parts count each time.
type Size struct {
	Bytes int
	Nodes int
	// Marked and Unknown say whether any part is.
	Marked  bool
	Unknown bool

	deferred bool
	// depths is the sum of the depths of all lines.
	depths int
	// escapes is the number of characters that JSON writes in six bytes.
	escapes int
}

// Escaped returns the bytes of the value when its texts are quoted.
func (s Size) Escaped() int { return s.Bytes + 5*s.escapes }

// Indented returns the bytes of the value when each part has an indented line.
func (s Size) Indented() int { return s.Escaped() + 2*s.depths }

// Measure ends the run if a value is too large or too deep. Parts are shared, so a small value can be huge to walk:
// this comes before any walk by cty, which cannot be interrupted.
func (c *Context) Measure(v cty.Value) (size Size) {
	c.measure(v, 0, 0, &size)
	return size
}

// measure adds a part that lies at a depth, inside a number of sets.
func (c *Context) measure(v cty.Value, depth, sets int, size *Size) {
	c.count(depth, size)
	if v.IsMarked() {
		size.Marked = true
		size.deferred = size.deferred || AsDeferred(v) != nil
		v, _ = v.Unmark()
	}
	switch ty := v.Type(); {
	case !v.IsKnown() || v.IsNull():
		size.Unknown = size.Unknown || !v.IsKnown()
		c.measureType(ty, depth, size)
	case ty == cty.String:
		const shortLine = 8 // YAML may wrap a text at each space, and indent each line
		c.countText(v.AsString(), size)
		size.depths += depth * (len(v.AsString()) / shortLine)
	case ty == cty.Number:
		c.CheckNumber(v)
	case ty == cty.Bool:
	case ty.IsObjectType():
		for name := range ty.AttributeTypes() {
			c.countText(name, size)
			c.measure(v.GetAttr(name), depth+1, sets, size)
		}
	case v.LengthInt() == 0:
		c.measureType(ty, depth, size)
	default:
		if ty.IsSetType() {
			sets++
		}
		if sets > limit.NestedSets {
			c.Budget.Exceed(render.Errorf(c.At, render.CodeLimit, "sets nest past the limit of %d", limit.NestedSets))
		}
		for key, item := range v.Elements() {
			if ty.IsMapType() {
				c.countText(key.AsString(), size)
			}
			c.measure(item, depth+1, sets, size)
		}
	}
}

// measureType counts the parts of a type, which can be huge where the value is only null.
func (c *Context) measureType(ty cty.Type, depth int, size *Size) {
	for name, part := range eachPartType(ty) {
		c.countText(name, size)
		c.count(depth+1, size)
		c.measureType(part, depth+1, size)
	}
}

func (c *Context) count(depth int, size *Size) {
	size.Nodes++
	size.Bytes += budget.ItemSize
	size.depths += depth
	c.Budget.Descend(depth)
	c.CheckSize(size.Bytes)
}

func (c *Context) countText(text string, size *Size) {
	size.Bytes += len(text)
	c.CheckSize(size.Bytes)
	for i := range len(text) {
		if char := text[i]; char == '<' || char == '>' || char == '&' || char < ' ' && char != '\n' {
			size.escapes++
		}
	}
}

// CheckSize ends the run if a running total of bytes is past the size limit.
func (c *Context) CheckSize(bytes int) {
	if most := c.Budget.Limits().Size; int64(bytes) > most {
		c.Budget.Exceed(budget.SizeError(most))
	}
}
