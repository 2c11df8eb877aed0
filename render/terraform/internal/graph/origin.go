package graph

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	yaml "go.yaml.in/yaml/v3"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/supplied"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
)

// maxHops bounds how many locals and calls are followed to find where a value is written.
const maxHops = 8

// origin is where a part of an object is written, and where its own parts are, by key or index.
type origin struct {
	at    render.Range
	parts func() map[string]origin
}

// originOf follows an expression as far as its structure shows in the source.
func (i *instance) originOf(x hclsyntax.Expression, at render.Range) origin {
	return origin{at, func() map[string]origin {
		parts := map[string]origin{}
		i.addOrigins(parts, x, 0)
		return parts
	}}
}

func (i *instance) addOrigins(parts map[string]origin, x hclsyntax.Expression, hops int) {
	m := i.module
	if m.Step(4); hops > maxHops {
		return
	}
	switch x := x.(type) {
	case *hclsyntax.ParenthesesExpr:
		i.addOrigins(parts, x.Expression, hops+1)
	case *hclsyntax.ScopeTraversalExpr:
		if len(x.Traversal) == 2 && x.Traversal.RootName() == "local" {
			if local := m.config.Locals[supplied.StepName(x.Traversal[1])]; local != nil {
				i.addOrigins(parts, local.Expr, hops+1)
			}
		}
	case *hclsyntax.TupleConsExpr:
		m.Step(4 * len(x.Exprs))
		for n, item := range x.Exprs {
			parts[strconv.Itoa(n)] = i.originOf(item, syntax.Range(item.Range()))
		}
	case *hclsyntax.ObjectConsExpr:
		m.Step(4 * len(x.Items))
		for _, item := range x.Items {
			parts[literalKey(item.KeyExpr)] = i.originOf(item.ValueExpr, syntax.Range(item.KeyExpr.Range()))
		}
	case *hclsyntax.FunctionCallExpr:
		for _, arg := range x.Args {
			switch x.Name {
			case "merge", "yamlencode":
				i.addOrigins(parts, arg, hops+1)
			case "yamldecode", "provider::kubernetes::manifest_decode":
				i.addDecodedOrigins(parts, arg)
			}
		}
	}
}

func literalKey(x hclsyntax.Expression) string {
	if key, ok := x.(*hclsyntax.ObjectConsKeyExpr); ok {
		x = key.Wrapped
	}
	if quoted, ok := x.(*hclsyntax.TemplateExpr); ok && quoted.IsStringLiteral() {
		x = quoted.Parts[0]
	}
	if literal, ok := x.(*hclsyntax.LiteralValueExpr); ok && literal.Val.Type() == cty.String {
		return literal.Val.AsString()
	}
	return hcl.ExprAsKeyword(x)
}

func (i *instance) addDecodedOrigins(parts map[string]origin, source hclsyntax.Expression) {
	m := i.module
	text, _ := m.Value(source, i).Unmark()
	if !text.IsKnown() || text.IsNull() || text.Type() != cty.String {
		return
	}
	var document yaml.Node
	lines, located := m.Lines(text.AsString())
	m.Step(len(text.AsString()))
	if located && yaml.Unmarshal([]byte(text.AsString()), &document) == nil && len(document.Content) == 1 {
		addYAMLOrigins(parts, document.Content[0], lines)
	}
}

func addYAMLOrigins(parts map[string]origin, node *yaml.Node, lines rendered.LineMap) {
	for n, item := range node.Content {
		name, line := strconv.Itoa(n), item.Line
		if node.Kind == yaml.MappingNode {
			if n%2 == 0 {
				continue
			}
			name, line = node.Content[n-1].Value, node.Content[n-1].Line
		}
		parts[name] = origin{lines.Source(line), func() map[string]origin {
			inner := map[string]origin{}
			addYAMLOrigins(inner, item, lines)
			return inner
		}}
	}
}

// level is a mapping or list that a line of encoded text has opened.
type level struct {
	origin
	// indent is that of the key, or one more than that of the dash, so that a list may stand level with its key.
	indent     int
	isJSONList bool
	items      int
	known      map[string]origin
}

func (l *level) part(name string) origin {
	if l.known == nil && l.parts != nil {
		l.known = l.parts()
	}
	if part, found := l.known[name]; found {
		return part
	}
	return origin{at: l.at}
}

// trace maps the lines of indented JSON, or of yamlencode's output, to where their keys are written.
func trace(text string, root origin) (lines rendered.LineMap) {
	open := []level{{origin: root, indent: -1}}
	enter := func(indent int, name string, isItem bool) {
		parent := &open[len(open)-1]
		if isItem {
			name = strconv.Itoa(parent.items)
			parent.items++
		}
		open = append(open, level{origin: parent.part(name), indent: indent})
	}
	closeFrom := func(indent int) {
		open = slices.DeleteFunc(open, func(l level) bool { return l.indent >= indent })
	}
	number := 0
	for line := range strings.Lines(text) {
		rest := strings.TrimLeft(line, " ")
		indent := len(line) - len(rest)
		for ; strings.HasPrefix(rest, "- ") && len(open) < budget.MaxNesting; rest, indent = rest[2:], indent+2 {
			closeFrom(indent + 1)
			enter(indent+1, "", true)
		}
		if rest = strings.TrimSpace(rest); rest != "" {
			closeFrom(indent)
		}
		if open[len(open)-1].isJSONList && rest != "" && rest[0] != '}' && rest[0] != ']' {
			enter(indent, "", true)
		} else if quoted, err := strconv.QuotedPrefix(rest); err == nil && strings.HasPrefix(rest[len(quoted):], ":") {
			name, _ := strconv.Unquote(quoted)
			enter(indent, name, false)
		}
		inner := &open[len(open)-1]
		inner.isJSONList = inner.isJSONList || strings.HasSuffix(rest, "[")
		number++
		lines.Point(number, inner.at.File, inner.at.Line)
	}
	return lines
}
