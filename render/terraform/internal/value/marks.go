package value

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
)

type label string

// The marks that Terraform itself has.
const (
	Sensitive label = "sensitive"
	Ephemeral label = "ephemeral"
)

// The marks that become those of an object's nodes. See [MarksOf].
const (
	// Protected is on a sensitive value, and on a well-known secret. Unlike Sensitive, nothing takes it off.
	Protected label = "protected"
	// Placeholder is on a value that stands for a missing one, or is computed from such a value.
	Placeholder label = "placeholder"
	// Guessed is on a text of which a directive with an unknown condition or collection may have left a part out.
	Guessed label = "guessed"
)

// isLabel reports whether a mark says something of a value other than why it is unknown.
func isLabel(mark any) bool {
	switch mark.(type) {
	case label, *markedText, *markedKeys:
		return true
	}
	return false
}

// Cause marks an unknown value with one reason for it. A local or variable that fails is unknown too, so that it
// matters only where it is needed, and try() cannot hide it.
type Cause struct {
	Unknown render.Unknown
	// Failures, unless empty, stand in place of Unknown.
	Failures render.Diagnostics
}

// IsFailure tells a cause that is an error from one that is a missing value.
func (c *Cause) IsFailure() bool { return len(c.Failures) > 0 }

// Failed returns the value of something that could not be evaluated.
func Failed(failures ...render.Diagnostic) cty.Value {
	return cty.DynamicVal.Mark(&Cause{Failures: failures})
}

// Unknown returns an unknown value with its cause. Equal causes share a mark, which keeps loops from piling them up.
func (c *Context) Unknown(u render.Unknown, ty cty.Type) cty.Value {
	key := causeKey{u.Name, strings.Join(u.Path, "\x00"), u.Shape, u.Range}
	cause := c.causes[key]
	if cause == nil {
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

// Explain repairs the result of an operation of cty on partly unknown inputs, which moves marks to the top or drops
// them: each unknown part gets a cause, and known parts lose theirs.
func (c *Context) Explain(result cty.Value, inputs ...cty.Value) cty.Value {
	var all cty.ValueMarks
	return Rewrite(result, func(part cty.Value) cty.Value {
		if Members(part) != nil {
			return part
		}
		bare, marks := part.Unmark()
		if bare.Type().IsSetType() && !bare.IsWhollyKnown() {
			bare = cty.UnknownVal(bare.Type())
			marks = nil
		}
		explained := false
		for mark := range marks {
			_, cause := mark.(*Cause)
			switch {
			case isLabel(mark), cause && c.Options.Placeholders && bare.IsKnown():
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
		return Widen(cty.StringVal(text).WithSameMarks(part)).Mark(Placeholder)
	})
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
