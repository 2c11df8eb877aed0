package value

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
)

// Deferred marks an unknown value whose parts may be known, such as a resource, or whose name grows with each step.
type Deferred interface {
	// Step returns an attribute or element. The key is a known string or number, or unknown for "each item".
	Step(key cty.Value, at render.Range) (cty.Value, error)
	// Force returns the whole value, for a use that implies the shape. The result itself is not deferred.
	Force(shape render.Shape) cty.Value
}

// Object is a deferred value that can tell whether it surely is one object, and so neither null nor a list.
type Object interface {
	IsObject() bool
}

// IsObject reports whether a value is a deferred one that surely is an object.
func IsObject(v cty.Value) bool {
	object, ok := AsDeferred(v).(Object)
	return ok && object.IsObject()
}

// Defer returns the value that stands for d.
func Defer(d Deferred, ty cty.Type) cty.Value { return cty.UnknownVal(ty).Mark(d) }

// AsDeferred returns what a value stands for, or nil.
func AsDeferred(v cty.Value) Deferred {
	if v.IsMarked() && !v.IsKnown() {
		for mark := range v.Marks() {
			if d, ok := mark.(Deferred); ok {
				return d
			}
		}
	}
	return nil
}

// Force resolves a deferred value, and returns any other as it is.
func Force(v cty.Value, shape render.Shape) cty.Value {
	d := AsDeferred(v)
	if d == nil {
		return v
	}
	forced := d.Force(shape).WithMarks(Inherited(v))
	if v.HasMark(Protected) {
		flagSecretCauses(forced)
	}
	return forced
}

// Inherited returns the marks that pass from a deferred value to its parts.
func Inherited(v cty.Value) cty.ValueMarks {
	marks := v.Marks()
	for mark := range marks {
		if _, deferred := mark.(Deferred); deferred {
			delete(marks, mark)
		}
	}
	return marks
}

// Settle forces every deferred value inside v, and measures the result.
func (c *Context) Settle(v cty.Value) (cty.Value, Size) {
	size := c.Measure(v)
	if !size.deferred {
		return v, size
	}
	v = Rewrite(v, func(part cty.Value) cty.Value {
		if AsDeferred(part) != nil {
			c.Budget.Enter()
			defer c.Budget.Leave()
			part, _ = c.Settle(Force(part, render.ShapeAny))
		}
		return part
	})
	return v, c.Measure(v)
}
