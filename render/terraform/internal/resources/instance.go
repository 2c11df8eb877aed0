package resources

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// Instance is one instance of a resource, as its [Renderer] sees it.
type Instance struct {
	Eval    *eval.Evaluator
	Address string
	// Block is the resource's own. [eval.Evaluator.NestedBlocks] gives those inside it.
	Block eval.Block
	// Raw asks for Documents, whose text need not be an object.
	Raw bool
	// Argument returns an argument of the resource converted to a type, or null if it is not written.
	Argument func(name string, ty cty.Type) cty.Value
	// Written returns the expression that gives an argument its value, or nil if it is supplied or absent.
	Written func(name string) hclsyntax.Expression
	// Follow returns the expression that a plain reference to a local stands for, or nil.
	Follow func(reference hclsyntax.Expression) hclsyntax.Expression

	// What the renderer has found.
	Causes      []*value.Cause
	Diagnostics render.Diagnostics
	Documents   []rendered.Document
	// HasPostRenderer is that of [helm.Result].
	HasPostRenderer bool
}

// RangeOf returns the place of an argument's expression, or of the block if it is not written.
func (i *Instance) RangeOf(name string) render.Range {
	if attribute := i.Block.Body.Attributes[name]; attribute != nil {
		return syntax.Range(attribute.Expr.Range())
	}
	return i.Block.At
}

// Report records a message.
func (i *Instance) Report(diagnostic *render.Diagnostic) {
	i.Diagnostics = append(i.Diagnostics, *diagnostic)
}

// Require records why the value of an argument is not known, and returns it with placeholders for its unknown parts.
// It is of no use if it failed, nor if it lacks something and placeholders are off.
func (i *Instance) Require(name string, v cty.Value) (filled cty.Value, usable bool) {
	return i.RequireAt(name, i.RangeOf(name), v)
}

// RequireAt is [Instance.Require] for an argument of a nested block.
func (i *Instance) RequireAt(name string, at render.Range, v cty.Value) (filled cty.Value, usable bool) {
	i.Eval.At = at
	v, size := i.Eval.Settle(v)
	var causes []*value.Cause
	if size.Marked {
		causes = value.Causes(i.Eval.Marks(v))
	}
	i.Causes = append(i.Causes, causes...)
	for _, cause := range causes {
		if len(cause.Failures) > 0 {
			return v, false
		}
	}
	switch {
	case !size.Unknown:
		return v, true
	case len(causes) == 0:
		i.Report(render.Errorf(at, render.CodeEvaluation, "the %s of %s cannot be known offline", name, i.Address))
		return v, false
	}
	return value.WithPlaceholders(v), i.Eval.Options.Placeholders
}

// reportAbsent is the error for a required argument that is null.
func (i *Instance) reportAbsent(name string) {
	i.Report(render.Errorf(i.RangeOf(name), render.CodeEvaluation, "%s needs the argument %s", i.Address, name))
}
