package eval

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// output is the text of a template so far, with the source of each line.
type output struct {
	loop
	text  strings.Builder
	lines rendered.LineMap
	spans []rendered.Span
	// breaks counts the line ends written, and begun says that the line after them has more than indentation.
	breaks int
	begun  bool
	// incomplete says that an unknown value left a gap which no placeholder fills.
	incomplete bool
	// pieces and guards are those of a traced run.
	pieces []trace.Piece
	guards *trace.Guard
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
		if out.incomplete || !e.Options.Placeholders {
			return value.Widen(cty.UnknownVal(cty.String).WithMarks(out.marks...))
		}
	}
	if e.Tracing() {
		e.traceTemplate(&out)
	}
	text := e.Located(out.text.String(), out.lines).WithMarks(out.marks...)
	return value.WithSpans(text, out.text.String(), out.spans)
}

// markFrom gives the text that was written since an offset the marks of the values that decided on it.
func (out *output) markFrom(start int, marks rendered.Marks) {
	if marks != 0 {
		out.spans = append(out.spans, rendered.Span{Start: start, End: out.text.Len(), Marks: marks})
	}
}

// writeLoop writes a for directive.
func (e *Evaluator) writeLoop(out *output, x *hclsyntax.ForExpr, in *env) {
	start := out.text.Len()
	var pass loop
	guards := out.guards
	e.iterate(x, in, &pass, func(inner *env) {
		out.guards = guards.With(inner.guard)
		e.write(out, x.ValExpr, inner)
	})
	out.guards = guards
	out.markFrom(start, value.MarksOf(pass.marks...))
	out.marks = append(out.marks, pass.marks...)
	if pass.undecided != nil {
		out.guess(pass.undecided...)
	}
}

// guess records that the text goes on without knowing what a directive would write.
func (out *output) guess(undecided ...cty.Value) {
	out.undecided = append(out.undecided, undecided...)
	out.marks = append(out.marks, cty.NewValueMarks(value.Guessed))
}

// write appends a part of a template. Directives write in place, so that their lines keep their sources.
func (e *Evaluator) write(out *output, x hclsyntax.Expression, in *env) {
	e.depth++
	e.Budget.Descend(e.depth / depthPerLevel)
	switch x := x.(type) {
	case *hclsyntax.TemplateExpr:
		for _, part := range x.Parts {
			e.write(out, part, in)
		}
	case *hclsyntax.TemplateJoinExpr:
		e.writeLoop(out, x.Tuple.(*hclsyntax.ForExpr), in)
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
	start := out.text.Len()
	condition := e.required(x.Condition, in, cty.Bool, "a condition")
	guards := out.guards
	if e.Tracing() {
		e.traceDirective(out, x)
	}
	switch {
	case !condition.IsKnown():
		out.guess(condition, e.speculate(x.TrueResult, in))
		outer := e.failures
		e.write(out, x.FalseResult, in)
		e.failures = outer
		out.markFrom(start, rendered.Placeholder)
	case out.unmark(condition).True():
		e.write(out, x.TrueResult, in)
	default:
		e.write(out, x.FalseResult, in)
	}
	out.guards = guards
	out.markFrom(start, value.MarksOf(condition.Marks()))
}

func (e *Evaluator) interpolate(out *output, x hclsyntax.Expression, in *env) {
	v := value.Force(e.eval(x, in), render.ShapeText)
	at := x.Range()
	e.At = syntax.Range(at)
	if v.IsNull() {
		v = e.fail(at, "the value is null, which cannot stand in a template")
	} else if v.IsKnown() && !v.Type().IsPrimitiveType() {
		v = e.fail(at, "%s cannot stand in a template; use jsonencode(), join() or a for directive", value.Describe(v))
	}
	if !v.IsKnown() {
		out.undecided = append(out.undecided, v)
		if !e.Options.Placeholders || !v.IsMarked() {
			out.incomplete = true
			return
		}
		v = value.WithPlaceholders(v)
	}
	for _, span := range value.Spans(v) {
		span.Start += out.text.Len()
		span.End += out.text.Len()
		out.spans = append(out.spans, span)
	}
	v = out.unmark(v)
	if v.Type() == cty.Number {
		e.CheckNumber(v)
	}
	text, _ := value.Text(v)
	if lines, found := e.Lines(text); found {
		last := out.breaks + 1 + strings.Count(text, "\n")
		for line := out.firstOwnLine(); line <= last; line++ {
			from := lines.Source(line - out.breaks)
			out.lines.Copy(line, from.File, from.Line)
		}
	} else if !out.begun || strings.Contains(text, "\n") {
		out.lines.Point(out.firstOwnLine(), at.Filename, at.Start.Line)
	}
	e.append(out, text)
	e.tracePiece(out, e.Inputs.Of(x))
}

func (e *Evaluator) writeLiteral(out *output, text string, at hcl.Range) {
	breaks := strings.Count(text, "\n")
	spanned := at.End.Line - at.Start.Line
	first := out.firstOwnLine()
	source := at.Start.Line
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
	e.tracePiece(out, nil)
}

// firstOwnLine returns the first line that belongs to what is written next. A line belongs to what begins it.
func (out *output) firstOwnLine() int {
	if out.begun {
		return out.breaks + 2
	}
	return out.breaks + 1
}

func (e *Evaluator) append(out *output, text string) {
	e.CheckSize(out.text.Len() + len(text))
	out.text.Grow(len(text))
	out.text.WriteString(text)
	if end := strings.LastIndexByte(text, '\n'); end >= 0 {
		out.breaks += strings.Count(text, "\n")
		out.begun = false
		text = text[end+1:]
	}
	out.begun = out.begun || strings.TrimLeft(text, " ") != ""
}
