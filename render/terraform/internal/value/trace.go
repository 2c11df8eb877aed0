package value

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/trace"
)

// Tracing reports whether origins are recorded.
func (c *Context) Tracing() bool { return c.Options.Trace != nil }

// AddInput says that the expression under way has read a value.
func (c *Context) AddInput(origin *trace.Origin) {
	c.Inputs = append(c.Inputs, trace.Input{Origin: origin})
}

// Isolated returns what work reads, which then does not count for the expression under way.
func (c *Context) Isolated(work func()) trace.Inputs {
	outer := c.Inputs
	c.Inputs = nil
	defer func() { c.Inputs = outer }()
	work()
	return c.Inputs
}

// Converter returns a function for [trace.Origin.Convert].
func Converter(v cty.Value) func() *manifest.Node {
	return func() *manifest.Node {
		if !v.IsKnown() {
			return nil
		}
		return Node(v)
	}
}
