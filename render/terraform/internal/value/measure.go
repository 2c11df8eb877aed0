package value

import (
	"math/bits"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/unicode/norm"

	"github.com/kubeplain/kubeplain/internal/budget"
)

// What operations cost in steps of the budget.
const (
	// NodeSteps is the cost of one part of a value, for cty walks it several times in each operation.
	NodeSteps = 28
	// FileSteps is the cost of one access to the disk.
	FileSteps = 500

	bytesPerStep  = 8
	yamlSteps     = 400 // setting up a reader
	setItemSteps  = 160 // a set is hashed and sorted on each walk
	fractionSteps = 600 // printing or comparing a fraction goes through its decimal digits
)

// Size describes a value as it would be written out. Shared parts count each time.
type Size struct {
	Bytes int
	Nodes int
	// Steps is what one operation on the value costs.
	Steps int
	// Marked and Unknown say whether any part is.
	Marked, Unknown bool

	deferred bool
	// depths is the sum of the depths of all parts, and wraps that of the further lines of long texts.
	depths, wraps int
	// escapes is the number of characters that JSON writes in six bytes.
	escapes int
	// sets is how deeply sets nest.
	sets int
}

// Escaped returns the bytes of the value when its texts are quoted.
func (s Size) Escaped() int { return s.Bytes + 5*s.escapes }

// Indented returns the bytes of the value when each part has an indented line.
func (s Size) Indented() int { return s.Escaped() + 2*(s.depths+s.wraps) }

// Measure charges for one operation on a whole value. It ends the run if the value is too large or too deep, so
// it comes before any walk by cty.
func (c *Context) Measure(v cty.Value) (size Size) {
	c.measure(v, level{steps: NodeSteps}, &size)
	return size
}

// level is where a part lies in a value.
type level struct {
	depth, sets int
	// steps is the cost of each part, which grows inside a set.
	steps int
}

func (c *Context) measure(v cty.Value, at level, size *Size) {
	c.count(at.depth, at.steps, size)
	if v.IsMarked() {
		size.Marked, size.deferred = true, size.deferred || AsDeferred(v) != nil
		var marks cty.ValueMarks
		v, marks = v.Unmark()
		c.spend(NodeSteps*len(marks), size)
	}
	// A part of a set is written out for each comparison.
	comparisons, inner := at.steps/setItemSteps, level{at.depth + 1, at.sets, at.steps}
	switch ty := v.Type(); {
	case !v.IsKnown() || v.IsNull():
		size.Unknown = size.Unknown || !v.IsKnown()
		c.measureType(ty, at.depth, size)
	case ty == cty.String:
		steps := c.countText(v.AsString(), size)
		c.spend(2*steps*max(comparisons, 4*(comparisons-2)), size)
		size.wraps += at.depth * (len(v.AsString()) / 8)
	case ty == cty.Number:
		c.spend(NodeSteps/2+c.numberSteps(v)*(1+3*comparisons), size)
	case ty == cty.Bool:
	case ty.IsObjectType():
		for name := range ty.AttributeTypes() {
			c.countText(name, size)
			c.spend(len(name)/bytesPerStep*comparisons, size)
			c.measure(v.GetAttr(name), inner, size)
		}
	case v.LengthInt() == 0:
		c.measureType(ty, at.depth, size)
	default:
		if ty.IsSetType() {
			inner.sets, inner.steps = at.sets+1, at.steps+at.steps/2+c.sortingSteps(v)
			size.sets = max(size.sets, inner.sets)
		}
		for key, item := range v.Elements() {
			if ty.IsMapType() {
				c.countText(key.AsString(), size)
				c.spend(len(key.AsString())*comparisons, size)
			}
			c.measure(item, inner, size)
		}
	}
}

// sortingSteps is what a walk of a set costs for each of its parts.
func (c *Context) sortingSteps(set cty.Value) int {
	length := set.LengthInt()
	comparisons := bits.Len(uint(length))
	if set.Type().ElementType() == cty.String {
		comparisons = 1 + comparisons/15 // texts are compared as they are
	}
	return setItemSteps*comparisons + setItemSteps/4*min(c.crowding, length)
}

// measureType counts the parts of a type, which can be huge where the value is only null.
func (c *Context) measureType(ty cty.Type, depth int, size *Size) {
	for name, part := range eachPartType(ty) {
		c.countText(name, size)
		c.count(depth+1, NodeSteps/2, size)
		c.measureType(part, depth+1, size)
	}
}

func (c *Context) spend(steps int, size *Size) {
	size.Steps += steps
	c.Step(steps)
}

func (c *Context) count(depth, steps int, size *Size) {
	size.Nodes++
	size.Bytes += budget.ItemSize
	size.depths += depth
	c.spend(steps+depth/4, size)
	c.Check(budget.Nest(depth))
	c.Check(c.Budget.Fit(size.Bytes))
}

func (c *Context) countText(text string, size *Size) (steps int) {
	steps, escapes := scan(text)
	size.Bytes, size.escapes = size.Bytes+len(text), size.escapes+escapes
	c.spend(steps, size)
	c.Check(c.Budget.Fit(size.Bytes))
	return steps
}

// TextSteps is the cost of making a string value of a text, which cty normalizes.
func TextSteps(text string) int {
	steps, _ := scan(text)
	return steps
}

// KeySteps is the cost of using a text as a key, which cty normalizes at each turn.
func KeySteps(key string) int { return 4 * TextSteps(key) }

func scan(text string) (steps, escapes int) {
	wide := 0
	for i := range len(text) {
		switch char := text[i]; {
		case char >= utf8.RuneSelf:
			wide++
		case char > '>':
		case char == '<' || char == '>' || char == '&' || char < ' ' && char != '\n':
			escapes++
		}
	}
	if steps = len(text)/bytesPerStep + wide; wide > 0 && norm.NFC.QuickSpanString(text) < len(text) {
		steps += 4 * wide // combining characters take a slow path
	}
	return steps, escapes
}

// Carry charges for passing on a value, which copies its marks.
func (c *Context) Carry(v cty.Value) {
	if v.IsMarked() {
		c.Step(NodeSteps * (len(v.Marks()) - 1))
	}
}
