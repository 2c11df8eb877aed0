package funcs

import (
	"errors"
	"fmt"
	"maps"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// maxTyped is the most parts of arguments for which the type of an unknown result is sought, in quadratic time.
const maxTyped = 256

// Call converts the arguments, which it may overwrite, passes unknown values and marks through, and charges the
// budget. An error about one argument is a [function.ArgError].
func (f Function) Call(c *value.Context, args []cty.Value) (cty.Value, error) {
	if err := f.bind(c, args); err != nil {
		return cty.DynamicVal, err
	}
	if f.reach == raw {
		return f.run(c, args)
	}
	marks := cty.ValueMarks{}
	unknown, partial, nodes := false, false, 0
	for i := range args {
		var size value.Size
		var found cty.ValueMarks
		switch f.reach {
		case picks:
			if i >= len(f.params) {
				continue // a default matters only if it is picked
			}
			chargePick(c, args[i])
		case moves:
			size = c.Measure(args[i])
		default:
			if args[i], size = c.Settle(args[i]); f.reach == prints {
				c.Check(c.Budget.Fit(size.Escaped()))
			}
			if size.Unknown && f.reach == prints && c.Placeholders && (args[i].IsKnown() || !f.param(i).Type.IsCollectionType()) {
				args[i], size.Unknown = value.WithPlaceholders(args[i]), false
			}
		}
		if size.Marked && f.reach < moves {
			args[i], found = args[i].UnmarkDeep()
		} else {
			args[i], found = args[i].Unmark()
		}
		maps.Copy(marks, found)
		partial, nodes = partial || size.Unknown, nodes+size.Nodes
		unknown = unknown || size.Unknown && f.reach < moves || !args[i].IsKnown()
	}
	if unknown {
		ty := cty.DynamicPseudoType
		if nodes < maxTyped {
			c.Step(nodes * nodes)
			ty = f.returns(args)
		}
		return c.Derived(ty, args...).WithMarks(marks), nil
	}
	return f.finish(c, args, marks, partial)
}

// chargePick charges for what is not constant in picking: to read a key, and to count the items of a set.
func chargePick(c *value.Context, arg cty.Value) {
	switch arg, _ = arg.Unmark(); {
	case !arg.IsKnown() || arg.IsNull():
	case arg.Type().IsSetType():
		c.Step(arg.LengthInt())
	case arg.Type() == cty.String:
		c.Step(value.KeySteps(arg.AsString()))
	}
}

func (f Function) finish(c *value.Context, args []cty.Value, marks cty.ValueMarks, partial bool) (cty.Value, error) {
	if f.guard != nil {
		f.guard(c, args)
	}
	result, err := value.Safely(func() (cty.Value, error) { return f.run(c, args) })
	var crash function.PanicError
	switch {
	case err != nil && partial:
		return c.Derived(cty.DynamicPseudoType, args...).WithMarks(marks), nil
	case err != nil && (marks.Has(value.Sensitive) || marks.Has(value.Ephemeral)):
		// The code says whether try() may catch the error.
		code := render.Diagnose(err, c.At, render.CodeEvaluation).Code
		return cty.DynamicVal, render.Errorf(render.Range{}, code, "the arguments do not fit, and the reason is not shown because one is sensitive")
	case errors.As(err, &crash):
		return cty.DynamicVal, fmt.Errorf("%v", crash.Value)
	case err != nil:
		return cty.DynamicVal, err
	case f.reach == picks:
		return result.WithMarks(marks), nil
	}
	c.Alloc(c.Measure(result).Bytes)
	if partial {
		result = c.Explain(result, args...)
	}
	for _, arg := range args {
		if arg.Type() == cty.String && arg.IsKnown() && !arg.IsNull() {
			c.Inherit(result, arg.AsString())
		}
	}
	if marks.Has(value.Sensitive) {
		c.ConcealDerived(result)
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
