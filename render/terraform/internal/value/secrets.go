package value

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Conceal marks a value as sensitive, and keeps its texts out of messages.
func (c *Context) Conceal(v cty.Value) cty.Value {
	c.Measure(v)
	c.AddSecrets(v)
	return v.Mark(Sensitive)
}

// ConcealDerived keeps a word that was made from a sensitive value out of messages. Documents and collections are
// left alone, for they mostly hold other text.
func (c *Context) ConcealDerived(v cty.Value) {
	if v, _ = v.Unmark(); v.Type() == cty.String && v.IsKnown() && !v.IsNull() && !strings.Contains(v.AsString(), "\n") {
		c.addSecret(v.AsString())
	}
}

// AddSecrets registers each text and number in a value.
func (c *Context) AddSecrets(v cty.Value) {
	for _, part := range cty.DeepValues(v) {
		if part, _ = part.Unmark(); part.IsKnown() && !part.IsNull() {
			if text, ok := Text(part); ok && part.Type() != cty.Bool {
				c.addSecret(text)
			}
		}
	}
}

// addSecret charges for the several spellings in which each line of a secret is kept.
func (c *Context) addSecret(text string) {
	c.Alloc(len(text))
	c.Step(2*len(text) + 2*NodeSteps*(1+strings.Count(text, "\n")))
	c.Secrets.Add(text)
}
