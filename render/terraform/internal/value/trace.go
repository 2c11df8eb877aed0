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

// Converter returns a function for [trace.Origin.Convert]. It leaves what is unknown as null.
func Converter(v cty.Value) func() *manifest.Node {
	return func() *manifest.Node {
		if !v.IsKnown() {
			return nil
		}
		return toNode(v)
	}
}

func toNode(v cty.Value) *manifest.Node {
	bare, marks := v.Unmark()
	node := &manifest.Node{}
	switch ty := bare.Type(); {
	case !bare.IsKnown() || bare.IsNull():
	case ty == cty.String:
		node = manifest.NewString(bare.AsString())
	case ty == cty.Bool:
		node = manifest.NewBool(bare.True())
	case ty == cty.Number:
		node.Kind = manifest.Number
		node.Text, _ = Text(bare)
	case IsMapping(ty):
		node.Kind = manifest.Map
		for key, part := range bare.Elements() {
			node.Fields = append(node.Fields, manifest.Field{Key: key.AsString(), Value: toNode(part)})
		}
	default:
		node.Kind = manifest.List
		for _, part := range bare.Elements() {
			node.Items = append(node.Items, toNode(part))
		}
	}
	node.Mark(MarksOf(marks))
	return node
}
