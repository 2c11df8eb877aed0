// Package value adds to cty what the renderer needs of a value: why it is unknown, whether it is sensitive, what
// it costs to work on, and which source lines a text came from.
package value

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
)

type flag string

// The marks that Terraform itself has.
const (
	Sensitive flag = "sensitive"
	Ephemeral flag = "ephemeral"
)

// Cause marks an unknown value with one reason for it. A local or variable that fails is unknown too, so that it
// matters only where it is needed, and try() cannot hide it.
type Cause struct {
	Unknown render.Unknown
	// Failures, unless empty, stand in place of Unknown.
	Failures render.Diagnostics
}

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
	return d.Force(shape).WithMarks(Inherited(v))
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

// Failed returns the value of something that could not be evaluated.
func Failed(failures ...render.Diagnostic) cty.Value {
	return cty.DynamicVal.Mark(&Cause{Failures: failures})
}

// Unknown returns an unknown value with its cause. Equal causes share a mark, which keeps loops from piling them up.
func (c *Context) Unknown(u render.Unknown, ty cty.Type) cty.Value {
	c.Step(4 * NodeSteps)
	key := causeKey{u.Name, strings.Join(u.Path, "\x00"), u.Shape, u.Range}
	cause := c.causes[key]
	if cause == nil {
		c.Alloc(32 * render.ItemSize)
		cause = &Cause{Unknown: u}
		c.causes[key] = cause
	}
	return cty.UnknownVal(ty).Mark(cause)
}

type causeKey struct {
	name, path string
	shape      render.Shape
	at         render.Range
}

// Derived returns an unknown value that depends on the inputs, with all their causes.
func (c *Context) Derived(ty cty.Type, inputs ...cty.Value) cty.Value {
	return cty.UnknownVal(ty).WithMarks(c.Marks(inputs...))
}

// Marks returns the marks found anywhere in the values, once they are settled.
func (c *Context) Marks(values ...cty.Value) cty.ValueMarks {
	all := cty.ValueMarks{}
	c.Step(4 * NodeSteps)
	for _, v := range values {
		if v, size := c.Settle(v); size.Marked {
			_, marks := v.UnmarkDeep()
			for mark := range marks {
				all[mark] = struct{}{}
			}
		}
	}
	return all
}

// Settle forces every deferred value inside v, and measures the result.
func (c *Context) Settle(v cty.Value) (cty.Value, Size) {
	size := c.Measure(v)
	if !size.deferred {
		return v, size
	}
	v = Rewrite(v, func(part cty.Value) cty.Value {
		if AsDeferred(part) != nil {
			c.Check(c.Budget.Enter())
			defer c.Budget.Leave()
			part, _ = c.Settle(Force(part, render.ShapeAny))
		}
		return part
	})
	return v, c.Measure(v)
}

// Explain mends the result of an operation of cty on partly unknown inputs, which moves marks to the top or drops
// them: each unknown part gets a cause, and known parts lose theirs.
func (c *Context) Explain(result cty.Value, inputs ...cty.Value) cty.Value {
	var all cty.ValueMarks
	return Rewrite(result, func(part cty.Value) cty.Value {
		bare, marks := part.Unmark()
		if bare.Type().IsSetType() && !bare.IsWhollyKnown() {
			bare, marks = cty.UnknownVal(bare.Type()), nil
		}
		explained := false
		for mark := range marks {
			_, cause := mark.(*Cause)
			switch {
			case mark == Sensitive, mark == Ephemeral, cause && c.Placeholders && bare.IsKnown():
			case bare.IsKnown():
				delete(marks, mark)
			default:
				explained = true
			}
		}
		if bare.IsKnown() || explained {
			return bare.WithMarks(marks)
		}
		if all == nil {
			all = c.Marks(inputs...)
		}
		return bare.WithMarks(marks, all)
	})
}

// Rewrite maps each part of a value, inner parts first. A set counts as one part.
func Rewrite(v cty.Value, change func(cty.Value) cty.Value) cty.Value {
	bare, marks := v.Unmark()
	ty := bare.Type()
	if !bare.IsKnown() || bare.IsNull() || !bare.CanIterateElements() || ty.IsSetType() || bare.LengthInt() == 0 {
		return change(v)
	}
	if IsMapping(ty) {
		fields := bare.AsValueMap()
		for name, field := range fields {
			fields[name] = Rewrite(field, change)
		}
		if ty.IsMapType() && cty.CanMapVal(fields) {
			return change(cty.MapVal(fields).WithMarks(marks))
		}
		return change(cty.ObjectVal(fields).WithMarks(marks))
	}
	items := bare.AsValueSlice()
	for i, item := range items {
		items[i] = Rewrite(item, change)
	}
	if ty.IsListType() && cty.CanListVal(items) {
		return change(cty.ListVal(items).WithMarks(marks))
	}
	return change(cty.TupleVal(items).WithMarks(marks))
}

// IsMapping reports whether the type is a map or an object.
func IsMapping(ty cty.Type) bool { return ty.IsMapType() || ty.IsObjectType() }

// IsSequence reports whether the type is a list, a set or a tuple.
func IsSequence(ty cty.Type) bool { return ty.IsListType() || ty.IsSetType() || ty.IsTupleType() }

// WithPlaceholders puts a placeholder, which keeps its causes, for each unknown part of a settled value.
func WithPlaceholders(v cty.Value) cty.Value {
	return Rewrite(v, func(part cty.Value) cty.Value {
		if part.IsKnown() {
			return part
		}
		text := ""
		for mark := range part.Marks() {
			if cause, ok := mark.(*Cause); ok {
				if next := cause.Unknown.Placeholder(); text == "" || next < text {
					text = next
				}
			}
		}
		return cty.StringVal(text).WithSameMarks(part)
	})
}

// Conceal marks a value as sensitive, and keeps its texts out of messages.
func (c *Context) Conceal(v cty.Value) cty.Value {
	c.Measure(v)
	AddSecrets(c.Secrets, v)
	return v.Mark(Sensitive)
}

// ConcealDerived keeps a word that was made from a sensitive value out of messages. Documents and collections are
// left alone, for they mostly hold other text.
func (c *Context) ConcealDerived(v cty.Value) {
	if v, _ = v.Unmark(); v.Type() == cty.String && v.IsKnown() && !v.IsNull() && !strings.Contains(v.AsString(), "\n") {
		c.Secrets.Add(v.AsString())
	}
}

// AddSecrets registers each text and number in a value.
func AddSecrets(secrets *render.Secrets, v cty.Value) {
	for _, part := range cty.DeepValues(v) {
		if part, _ = part.Unmark(); part.IsKnown() && !part.IsNull() {
			if text, ok := Text(part); ok && part.Type() != cty.Bool {
				secrets.Add(text)
			}
		}
	}
}

// Causes returns the causes among some marks, in no order.
func Causes(marks cty.ValueMarks) (causes []*Cause) {
	for mark := range marks {
		if cause, ok := mark.(*Cause); ok {
			causes = append(causes, cause)
		}
	}
	return causes
}
