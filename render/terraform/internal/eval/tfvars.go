package eval

import (
	"errors"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// TFVars returns the entries of a text in the form of a .tfvars file as an object.
func (e *Evaluator) TFVars(name, text string) (cty.Value, error) {
	body, err := e.parser.File(name, text)
	if err != nil {
		return cty.DynamicVal, err
	}
	if len(body.Blocks) > 0 {
		return cty.DynamicVal, render.Errorf(syntax.Range(body.Blocks[0].TypeRange), render.CodeSyntax,
			"a .tfvars file cannot have blocks").
			WithHint("write NAME = VALUE")
	}
	values := make(map[string]cty.Value, len(body.Attributes))
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		v, failures := e.attempt(body.Attributes[name].Expr, &env{scope: Constants{}})
		if len(failures) > 0 {
			return cty.DynamicVal, &failures[0]
		}
		values[name] = v
	}
	e.Measure(cty.ObjectVal(values))
	return cty.ObjectVal(values), nil
}

func (e *Evaluator) decodeTFVars(args []cty.Value) (cty.Value, error) {
	if len(args) == 1 && !args[0].IsKnown() {
		return e.Derived(cty.DynamicPseudoType, value.Force(args[0], render.ShapeText)), nil
	}
	if len(args) != 1 || args[0].IsNull() || args[0].Type() != cty.String {
		return cty.DynamicVal, errors.New("it takes one string")
	}
	text, marks := args[0].Unmark()
	v, err := e.TFVars("<decode_tfvars>", text.AsString())
	if e.Uncatchable(err) != nil && value.MarksOf(marks).Has(rendered.Protected) {
		err = value.Withheld(e.At, render.CodeEvaluation)
	}
	return v.WithMarks(marks), err
}
