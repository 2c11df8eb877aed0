package syntax

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

var operators = map[*hclsyntax.Operation]string{
	hclsyntax.OpLogicalOr:          "||",
	hclsyntax.OpLogicalAnd:         "&&",
	hclsyntax.OpLogicalNot:         "!",
	hclsyntax.OpEqual:              "==",
	hclsyntax.OpNotEqual:           "!=",
	hclsyntax.OpGreaterThan:        ">",
	hclsyntax.OpGreaterThanOrEqual: ">=",
	hclsyntax.OpLessThan:           "<",
	hclsyntax.OpLessThanOrEqual:    "<=",
	hclsyntax.OpAdd:                "+",
	hclsyntax.OpSubtract:           "-",
	hclsyntax.OpMultiply:           "*",
	hclsyntax.OpDivide:             "/",
	hclsyntax.OpModulo:             "%",
	hclsyntax.OpNegate:             "-",
}

// Print spells an expression in one way, whatever its comments and layout, and whether it was written in JSON.
func Print(x hclsyntax.Expression) string {
	var p printer
	p.write(x)
	return p.out.String()
}

type printer struct {
	out strings.Builder
}

// write appends strings as they are, and expressions.
func (p *printer) write(parts ...any) {
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			p.out.WriteString(part)
		case hclsyntax.Expression:
			p.expression(part)
		}
	}
}

func (p *printer) expression(x hclsyntax.Expression) {
	switch x := x.(type) {
	case *hclsyntax.LiteralValueExpr:
		p.write(printValue(x.Val))
	case *hclsyntax.ParenthesesExpr:
		p.write("(", x.Expression, ")")
	case *OneLine:
		p.write(x.Expression)
	case *hclsyntax.TemplateWrapExpr:
		p.write(x.Wrapped)
	case *hclsyntax.TemplateExpr:
		p.template(x)
	case *hclsyntax.TemplateJoinExpr:
		p.write(`join("", `, x.Tuple, ")")
	case *hclsyntax.ScopeTraversalExpr:
		p.write(PrintTraversal(x.Traversal))
	case *hclsyntax.RelativeTraversalExpr:
		p.write(x.Source, PrintTraversal(x.Traversal))
	case *hclsyntax.IndexExpr:
		p.write(x.Collection, "[", x.Key, "]")
	case *hclsyntax.SplatExpr:
		p.write(x.Source, "[*]", x.Each)
	case *hclsyntax.TupleConsExpr:
		p.write("[")
		p.list(x.Exprs)
		p.write("]")
	case *hclsyntax.ObjectConsExpr:
		p.write("{")
		for _, item := range x.Items {
			p.write(" ", item.KeyExpr, " = ", item.ValueExpr, ",")
		}
		p.write(" }")
	case *hclsyntax.ObjectConsKeyExpr:
		p.write(x.Wrapped)
	case *hclsyntax.ForExpr:
		p.loop(x)
	case *hclsyntax.ConditionalExpr:
		p.write(x.Condition, " ? ", x.TrueResult, " : ", x.FalseResult)
	case *hclsyntax.BinaryOpExpr:
		p.write(x.LHS, " ", operators[x.Op], " ", x.RHS)
	case *hclsyntax.UnaryOpExpr:
		p.write(operators[x.Op], x.Val)
	case *hclsyntax.FunctionCallExpr:
		p.write(x.Name, "(")
		p.list(x.Args)
		if x.ExpandFinal {
			p.write("...")
		}
		p.write(")")
	}
}

func (p *printer) list(items []hclsyntax.Expression) {
	for i, item := range items {
		if i > 0 {
			p.write(", ")
		}
		p.write(item)
	}
}

func (p *printer) template(x *hclsyntax.TemplateExpr) {
	p.write(`"`)
	for _, part := range x.Parts {
		if literal, ok := part.(*hclsyntax.LiteralValueExpr); ok && literal.Val.Type() == cty.String {
			quoted := printValue(literal.Val)
			p.write(quoted[1 : len(quoted)-1])
		} else {
			p.write("${", part, "}")
		}
	}
	p.write(`"`)
}

func (p *printer) loop(x *hclsyntax.ForExpr) {
	closer := "]"
	if x.KeyExpr == nil {
		p.write("[for ")
	} else {
		closer = "}"
		p.write("{for ")
	}
	if x.KeyVar != "" {
		p.write(x.KeyVar, ", ")
	}
	p.write(x.ValVar, " in ", x.CollExpr, " : ")
	if x.KeyExpr != nil {
		p.write(x.KeyExpr, " => ")
	}
	p.write(x.ValExpr)
	if x.Group {
		p.write("...")
	}
	if x.CondExpr != nil {
		p.write(" if ", x.CondExpr)
	}
	p.write(closer)
}

func printValue(v cty.Value) string {
	if v.Type() == cty.Number && !v.IsNull() {
		if number := v.AsBigFloat(); number.MantExp(nil) > 1024 || number.MantExp(nil) < -1024 {
			return number.Text('p', 0) // its decimal digits would take long to find
		}
	}
	return string(hclwrite.TokensForValue(v).Bytes())
}

// PrintTraversal spells a reference, or steps into a value.
func PrintTraversal(steps hcl.Traversal) string {
	var out strings.Builder
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			out.WriteString(step.Name)
		case hcl.TraverseAttr:
			out.WriteString("." + step.Name)
		case hcl.TraverseIndex:
			out.WriteString("[" + printValue(step.Key) + "]")
		}
	}
	return out.String()
}

// Literal returns the text of a plain string, a keyword or an object's plain key, and "" for any other expression.
func Literal(x hclsyntax.Expression) string {
	if key, ok := x.(*hclsyntax.ObjectConsKeyExpr); ok {
		x = key.Wrapped
	}
	if quoted, ok := x.(*hclsyntax.TemplateExpr); ok && quoted.IsStringLiteral() {
		x = quoted.Parts[0]
	}
	if literal, ok := x.(*hclsyntax.LiteralValueExpr); ok && !literal.Val.IsNull() {
		switch literal.Val.Type() {
		case cty.String:
			return literal.Val.AsString()
		case cty.Bool:
			return strconv.FormatBool(literal.Val.True())
		}
	}
	return hcl.ExprAsKeyword(x)
}
