package eval

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// output is the text of a template so far, with the source of each line.
type output struct {
	loop
	text  strings.Builder
	lines rendered.LineMap
	// breaks counts the line ends written, and begun says that the line after them has more than indentation.
	breaks int
	begun  bool
	// incomplete says that an unknown value left a gap which no placeholder fills.
	incomplete bool
}

func (e *Evaluator) template(x hclsyntax.Expression, in *env) cty.Value {
	if plain, ok := x.(*hclsyntax.TemplateExpr); ok && plain.IsStringLiteral() {
		literal := plain.Parts[0].(*hclsyntax.LiteralValueExpr)
		if literal.Val.Type() == cty.String && literal.SrcRange.Start.Line == literal.SrcRange.End.Line {
			return literal.Val
		}
	}
	var out output
	if folded, ok := x.(*syntax.OneLine); ok {
		e.write(&out, folded.Expression, in)
		out.lines = rendered.LineMap{}
		out.lines.Point(1, folded.SrcRange.Filename, folded.SrcRange.Start.Line)
	} else {
		e.write(&out, x, in)
	}
	if out.undecided != nil {
		out.marks = append(out.marks, e.Marks(out.undecided...))
		if out.incomplete || !e.Placeholders {
			return cty.UnknownVal(cty.String).WithMarks(out.marks...)
		}
	}
	return e.Located(out.text.String(), out.lines).WithMarks(out.marks...)
}

// write appends a part of a template. Directives write in place, so that their lines keep their sources.
func (e *Evaluator) write(out *output, x hclsyntax.Expression, in *env) {
	e.depth++
	e.Check(budget.Nest(e.depth / depthPerLevel))
	e.Step(8)
	switch x := x.(type) {
	case *hclsyntax.TemplateExpr:
		for _, part := range x.Parts {
			e.write(out, part, in)
		}
	case *hclsyntax.TemplateJoinExpr:
		each := x.Tuple.(*hclsyntax.ForExpr)
		e.iterate(each, in, &out.loop, func(inner *env) { e.write(out, each.ValExpr, inner) })
	case *hclsyntax.ConditionalExpr:
		e.writeConditional(out, x, in)
	case *hclsyntax.LiteralValueExpr:
		if x.Val.Type() == cty.String {
			e.writeLiteral(out, x.Val.AsString(), x.SrcRange)
		} else {
			e.interpolate(out, x, in)
		}
	default:
		e.interpolate(out, x, in)
	}
	e.depth--
}

func isText(x hclsyntax.Expression) bool {
	switch x := x.(type) {
	case *hclsyntax.TemplateExpr:
		return true
	case *hclsyntax.LiteralValueExpr:
		return x.Val.Type() == cty.String
	}
	return false
}

// writeConditional skips the other branch where both are text. With an unknown condition, text that holds
// placeholders goes on with the second branch.
func (e *Evaluator) writeConditional(out *output, x *hclsyntax.ConditionalExpr, in *env) {
	if !syntax.IsDirective(x) || !isText(x.TrueResult) || !isText(x.FalseResult) {
		e.interpolate(out, x, in)
		return
	}
	switch condition := e.required(x.Condition, in, cty.Bool, "a condition"); {
	case !condition.IsKnown():
		out.undecided = append(out.undecided, condition, e.perhaps(x.TrueResult, in))
		outer := e.failures
		e.write(out, x.FalseResult, in)
		e.failures = outer
	case out.unmark(condition).True():
		e.write(out, x.TrueResult, in)
	default:
		e.write(out, x.FalseResult, in)
	}
}

func (e *Evaluator) interpolate(out *output, x hclsyntax.Expression, in *env) {
	v, at := value.Force(e.eval(x, in), render.ShapeText), x.Range()
	e.At = syntax.Range(at)
	if v.IsNull() {
		v = e.fail(at, "the value is null, which cannot stand in a template")
	} else if v.IsKnown() && !v.Type().IsPrimitiveType() {
		v = e.fail(at, "%s cannot stand in a template; use jsonencode(), join() or a for directive", value.Describe(v))
	}
	if !v.IsKnown() {
		out.undecided = append(out.undecided, v)
		if !e.Placeholders || !v.IsMarked() {
			out.incomplete = true
			return
		}
		v = value.WithPlaceholders(v)
	}
	if v = out.unmark(v); v.Type() == cty.Number {
		e.CheckNumber(v)
	}
	text, _ := value.Text(v)
	if lines, found := e.Lines(text); found {
		last := out.breaks + 1 + strings.Count(text, "\n")
		for line := out.firstOwnLine(); line <= last; line++ {
			from := lines.Source(line - out.breaks)
			out.lines.Copy(line, from.File, from.Line)
			e.Step(2)
		}
	} else if !out.begun || strings.Contains(text, "\n") {
		out.lines.Point(out.firstOwnLine(), at.Filename, at.Start.Line)
	}
	e.append(out, text)
}

func (e *Evaluator) writeLiteral(out *output, text string, at hcl.Range) {
	breaks, spanned := strings.Count(text, "\n"), at.End.Line-at.Start.Line
	first, source := out.firstOwnLine(), at.Start.Line
	if spanned > breaks && at.Start.Column > 1 && !strings.HasPrefix(text, "\n") {
		source++ // a ~ took the rest of the line before
	}
	switch {
	case text == "" || out.begun && breaks == 0:
	case spanned < breaks: // a quoted string with \n in it
		out.lines.Point(first, at.Filename, source)
	default:
		out.lines.Copy(first, at.Filename, source+first-out.breaks-1)
	}
	e.append(out, text)
}

// firstOwnLine returns the first line that belongs to what is written next. A line belongs to what begins it.
func (out *output) firstOwnLine() int {
	if out.begun {
		return out.breaks + 2
	}
	return out.breaks + 1
}

func (e *Evaluator) append(out *output, text string) {
	e.Check(e.Budget.Fit(out.text.Len() + len(text)))
	e.Alloc(len(text))
	e.Step(value.TextSteps(text))
	out.text.Grow(len(text))
	out.text.WriteString(text)
	if end := strings.LastIndexByte(text, '\n'); end >= 0 {
		out.breaks, out.begun, text = out.breaks+strings.Count(text, "\n"), false, text[end+1:]
	}
	out.begun = out.begun || strings.TrimLeft(text, " ") != ""
}
