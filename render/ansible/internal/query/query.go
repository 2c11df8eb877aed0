// Package query evaluates JMESPath on Python values, for the filter json_query.
//
// The parser is go-jmespath's. Its evaluator works on Go maps and floats, and so would lose the order of keys and
// the difference between 1 and 1.0.
package query

import (
	"encoding/json"
	"strings"

	"github.com/jmespath-community/go-jmespath/pkg/parsing"

	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// maxLength also bounds how deeply the parser recurses.
const maxLength = 16 << 10

type (
	value = py.Value
	node  = parsing.ASTNode
)

type evaluator struct{ *py.Runtime }

// Search returns what the expression selects, or fails as package py does.
func Search(r *py.Runtime, expression string, data value) value {
	if len(expression) > maxLength {
		py.Check(py.LimitError("size limit of %d KiB for a JMESPath expression", maxLength>>10))
	}
	tree, err := parsing.NewParser().Parse(wrapLiterals(expression))
	if err != nil {
		py.Fail("the JMESPath expression is not valid: %v", err)
	}
	return evaluator{r}.eval(tree, data)
}

// wrapLiterals puts the text of each `literal` into a list, so that the parser hands it over as it was written.
// A 'raw string' becomes a literal too, because Python keeps its backslashes.
func wrapLiterals(expression string) string {
	var out strings.Builder
	for {
		start := strings.IndexAny(expression, "`'\"")
		if start < 0 {
			return out.String() + expression
		}
		end := start + 1
		for ; end < len(expression) && expression[end] != expression[start]; end++ {
			if expression[end] == '\\' {
				end++
			}
		}
		if end >= len(expression) {
			return out.String() + expression
		}
		token := expression[start : end+1]
		if quote := token[:1]; quote != `"` {
			var literal any = strings.ReplaceAll(token[1:len(token)-1], `\`+quote, quote)
			if quote == "`" {
				literal = []any{literal}
			}
			wrapped, _ := json.Marshal(literal) // strings always encode
			token = "`" + strings.ReplaceAll(string(wrapped), "`", "\\`") + "`"
		}
		out.WriteString(expression[:start] + token)
		expression = expression[end+1:]
	}
}

// literal reads JSON, or a bare word as Python's jmespath still does.
func (e evaluator) literal(parsed any) value {
	wrapped, ok := parsed.([]any)
	if !ok {
		return parsed
	}
	text := wrapped[0].(string)
	tree, err := pyyaml.ReadJSON(text)
	if err != nil {
		tree, err = pyyaml.ReadJSON(`"` + strings.TrimLeft(text, " \t\n") + `"`)
	}
	py.Check(err)
	return tree.Data(nil)
}

func truth(v value) bool { return py.IsNumber(v) && v != false || py.Truth(v) }

func (e evaluator) eval(n node, v value) value {
	e.Budget().Step()
	switch n.NodeType {
	case parsing.ASTIdentity, parsing.ASTCurrentNode:
		return v
	case parsing.ASTLiteral:
		return e.literal(n.Value)
	case parsing.ASTField, parsing.ASTIndex:
		if py.Is[string](v) || n.NodeType == parsing.ASTIndex && py.Is[*py.Dict](v) {
			return nil
		}
		item, _ := e.Item(py.Known(v), n.Value)
		return py.Known(item)
	case parsing.ASTSubexpression, parsing.ASTIndexExpression, parsing.ASTPipe:
		return e.eval(n.Children[1], e.eval(n.Children[0], v))
	case parsing.ASTOrExpression, parsing.ASTAndExpression:
		if left := e.eval(n.Children[0], v); truth(left) == (n.NodeType == parsing.ASTOrExpression) {
			return left
		}
		return e.eval(n.Children[1], v)
	case parsing.ASTNotExpression:
		return !truth(e.eval(n.Children[0], v))
	case parsing.ASTComparator:
		return e.compare(n.Value, e.eval(n.Children[0], v), e.eval(n.Children[1], v))
	case parsing.ASTProjection, parsing.ASTFilterProjection, parsing.ASTValueProjection:
		return e.project(n, e.eval(n.Children[0], v))
	case parsing.ASTFlatten:
		return e.flatten(e.eval(n.Children[0], v))
	case parsing.ASTSlice:
		return e.slice(n.Value.([]*int), v)
	case parsing.ASTMultiSelectList, parsing.ASTMultiSelectHash:
		return e.multiSelect(n, v)
	case parsing.ASTFunctionExpression:
		return e.function(n.Value.(string), n.Children, v)
	}
	py.Fail("the expression is not one of standard JMESPath")
	return nil
}

func (e evaluator) compare(token any, a, b value) value {
	if token == parsing.TOKEQ || token == parsing.TOKNE {
		return (py.Is[bool](a) == py.Is[bool](b) && e.Equal(a, b)) == (token == parsing.TOKEQ)
	}
	for _, operand := range []value{a, b} {
		if kind := typeOf(operand); kind != "number" && kind != "string" {
			return nil
		}
	}
	return e.Holds(
		map[any]string{parsing.TOKLT: "<", parsing.TOKLTE: "<=", parsing.TOKGT: ">", parsing.TOKGTE: ">="}[token],
		a,
		b,
	)
}

func (e evaluator) project(n node, source value) value {
	if n.NodeType == parsing.ASTValueProjection {
		if !py.Is[*py.Dict](source) {
			return nil
		}
		source = e.CallMethod(source, "values")
	}
	if !py.Is[*py.List](source) {
		return nil
	}
	results := py.NewList()
	for _, item := range e.Items(source) {
		if n.NodeType == parsing.ASTFilterProjection && !truth(e.eval(n.Children[2], item)) {
			continue
		}
		if result := e.eval(n.Children[1], item); result != nil {
			e.Budget().Step()
			results.Append(result)
		}
	}
	return results
}

func (e evaluator) flatten(source value) value {
	if !py.Is[*py.List](source) {
		return nil
	}
	flat := py.NewList()
	for _, item := range e.Items(source) {
		if !py.Is[*py.List](py.Known(item)) {
			item = py.NewList(item)
		}
		e.CallMethod(flat, "extend", item)
	}
	return flat
}

func (e evaluator) slice(parts []*int, source value) value {
	if !py.Is[*py.List](source) {
		return nil
	}
	var bounds [3]value
	for i, part := range parts {
		if part != nil {
			bounds[i] = *part
		}
	}
	return e.Slice(source, bounds[0], bounds[1], bounds[2])
}

func (e evaluator) multiSelect(n node, v value) value {
	if v == nil {
		return nil
	}
	list := py.NewList()
	dict := &py.Dict{}
	for _, child := range n.Children {
		if child.NodeType == parsing.ASTKeyValPair {
			dict.Set(child.Value, e.eval(child.Children[0], v))
		} else {
			list.Append(e.eval(child, v))
		}
	}
	if n.NodeType == parsing.ASTMultiSelectHash {
		return dict
	}
	return list
}
