package funcs

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// maxTyped is the most parts of arguments for which the type of an unknown result is sought, in quadratic time.
const maxTyped = 256

// Call converts the arguments, which it may overwrite, and passes unknown values and marks through. An error about
// one argument is a [function.ArgError].
func (f Function) Call(c *value.Context, args []cty.Value) (cty.Value, error) {
	if err := f.bind(c, args); err != nil {
		return cty.DynamicVal, err
	}
	if f.reach == raw {
		return f.run(c, args)
	}
	marked := slices.Clone(args)
	marks := cty.ValueMarks{}
	unknown := false
	partial := false
	nodes := 0
	for i := range args {
		if f.reach == picks && i >= len(f.params) {
			break // a default matters only if it is picked
		}
		var size value.Size
		marked[i], size = f.settle(c, i, args[i])
		var found cty.ValueMarks
		if size.Marked && f.reach < moves {
			args[i], found = marked[i].UnmarkDeep()
		} else {
			args[i], found = marked[i].Unmark()
		}
		maps.Copy(marks, found)
		partial = partial || size.Unknown
		nodes += size.Nodes
		unknown = unknown || size.Unknown && f.reach < moves || !args[i].IsKnown()
	}
	if unknown || f.isUndecided != nil && c.Options.Placeholders && f.isUndecided(marked) {
		ty := cty.DynamicPseudoType
		if nodes < maxTyped {
			ty = f.returns(args)
		}
		return c.Derived(ty, args...).WithMarks(marks), nil
	}
	result, err := f.finish(c, args, marks, partial)
	if err != nil || value.MarksOf(marks) == 0 {
		return result, err
	}
	result = value.Widen(result)
	if f.copiesText {
		result = c.Narrow(result, marked, func(masked []cty.Value) (cty.Value, error) {
			return f.runGuarded(c, masked)
		})
	}
	if result.HasMark(value.Protected) {
		c.ConcealDerived(result)
	}
	return result, nil
}

// settle resolves as much of an argument as the function looks at.
func (f Function) settle(c *value.Context, position int, arg cty.Value) (cty.Value, value.Size) {
	switch f.reach {
	case picks:
		return arg, value.Size{}
	case moves:
		return arg, c.Measure(arg)
	}
	arg, size := c.Settle(arg)
	if f.reach != prints {
		return arg, size
	}
	c.Budget.Reserve(size.Escaped())
	if size.Unknown && c.Options.Placeholders && (arg.IsKnown() || !f.param(position).Type.IsCollectionType()) {
		arg = value.WithPlaceholders(arg)
		size.Unknown = false
	}
	return arg, size
}

func (f Function) runGuarded(c *value.Context, args []cty.Value) (cty.Value, error) {
	if f.guard != nil {
		f.guard(c, args)
	}
	return c.Safely(func() (cty.Value, error) { return f.run(c, args) })
}

func (f Function) finish(c *value.Context, args []cty.Value, marks cty.ValueMarks, partial bool) (cty.Value, error) {
	result, err := f.runGuarded(c, args)
	var crash function.PanicError
	switch {
	case c.Uncatchable(err) != nil && (partial || value.IsProvisional(marks)):
		return c.Derived(cty.DynamicPseudoType, args...).WithMarks(marks), nil
	case err != nil && value.MarksOf(marks, c.Marks(args...)).Has(rendered.Protected):
		// The code says whether try() may catch the error.
		code := render.Diagnose(err, c.At, render.CodeEvaluation).Code
		return cty.DynamicVal, value.Withheld(render.Range{}, code)
	case errors.As(err, &crash):
		return cty.DynamicVal, fmt.Errorf("%v", crash.Value)
	case err != nil:
		return cty.DynamicVal, err
	case f.reach == picks:
		return result.WithMarks(marks), nil
	}
	c.Measure(result)
	if partial {
		result = c.Explain(result, args...)
	}
	for _, arg := range args {
		if arg.Type() == cty.String && arg.IsKnown() && !arg.IsNull() {
			c.Inherit(result, arg.AsString())
		}
	}
	return result.WithMarks(marks), nil
}

func (f Function) param(i int) *function.Parameter {
	if i < len(f.params) {
		return &f.params[i]
	}
	return f.rest
}

func (f Function) bind(c *value.Context, args []cty.Value) (err error) {
	if wanted := len(f.params); len(args) < wanted && f.rest != nil {
		return fmt.Errorf("it takes at least %s, not %d", arguments(wanted), len(args))
	} else if len(args) != wanted && f.rest == nil {
		return fmt.Errorf("it takes %s, not %d", arguments(wanted), len(args))
	}
	for i := range args {
		param := f.param(i)
		if f.reach != raw && (f.reach != picks || i < len(f.params)) {
			shape := value.ShapeOf(param.Type)
			if param.Type == cty.DynamicPseudoType && (i == 0 || len(f.params) == 0) {
				shape = f.takes
			}
			args[i] = value.Force(args[i], shape)
		}
		if args[i].IsNull() && !param.AllowNull {
			return function.NewArgErrorf(i, "it must not be null")
		}
		if args[i], err = c.Convert(args[i], param.Type); err != nil {
			return function.NewArgError(i, err)
		}
	}
	return nil
}

func arguments(n int) string {
	if n == 1 {
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", n)
}
