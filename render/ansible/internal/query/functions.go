package query

import (
	"math"
	"slices"
	"strings"

	"github.com/jmespath-community/go-jmespath/pkg/parsing"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// reference is the value of &expression.
type reference func(value) value

func typeOf(v value) string {
	switch py.Known(v).(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case *py.List:
		return "array"
	case *py.Dict:
		return "object"
	case reference:
		return "expression"
	}
	if py.IsNumber(v) {
		return "number"
	}
	return py.TypeName(v)
}

// parameters returns the types that each argument of a function may have. A last "..." repeats the one before.
func parameters(function string) []string {
	switch function {
	case "abs", "ceil", "floor":
		return []string{"number"}
	case "avg", "sum", "max", "min", "sort":
		return []string{"array"}
	case "contains":
		return []string{"array string", "any"}
	case "starts_with", "ends_with":
		return []string{"string", "string"}
	case "join":
		return []string{"string", "array"}
	case "keys", "values":
		return []string{"object"}
	case "length":
		return []string{"string array object"}
	case "reverse":
		return []string{"string array"}
	case "map":
		return []string{"expression", "array"}
	case "max_by", "min_by", "sort_by":
		return []string{"array", "expression"}
	case "merge":
		return []string{"object", "..."}
	case "not_null":
		return []string{"any", "..."}
	case "to_array", "to_string", "to_number", "type":
		return []string{"any"}
	}
	py.Fail("JMESPath has no function %s", function)
	return nil
}

func (e evaluator) arguments(function string, expressions []node, v value) []value {
	types := parameters(function)
	if types[len(types)-1] == "..." {
		types = slices.Repeat(types[:1], max(1, len(expressions)))
	}
	if len(types) != len(expressions) {
		py.Fail("the JMESPath function %s takes %d arguments", function, len(types))
	}
	args := make([]value, len(expressions))
	for i, expression := range expressions {
		if expression.NodeType == parsing.ASTExpRef && types[i] == "expression" {
			args[i] = reference(func(item value) value { return e.eval(expression.Children[0], item) })
		} else {
			args[i] = e.eval(expression, v)
			if types[i] != "any" && !strings.Contains(types[i], typeOf(args[i])) {
				py.Fail("the JMESPath function %s cannot take a value of type %s", function, typeOf(args[i]))
			}
		}
	}
	return args
}

func (e evaluator) function(name string, expressions []node, v value) value {
	args := e.arguments(name, expressions, v)
	first := args[0]
	switch name {
	case "abs":
		return e.Sorted([]value{first, e.Negate(first)}, nil, true)[0]
	case "ceil":
		return py.Truncate(math.Ceil(py.AsFloat(first)))
	case "floor":
		return py.Truncate(math.Floor(py.AsFloat(first)))
	case "contains":
		return e.Contains(first, args[1])
	case "starts_with", "ends_with", "join", "keys", "values":
		return e.CallMethod(first, strings.ReplaceAll(name, "_", ""), args[1:]...)
	case "length":
		return e.Len(first)
	case "reverse":
		return e.Slice(first, nil, nil, -1)
	case "map":
		mapped := py.NewList()
		for _, item := range e.Items(args[1]) {
			e.CallMethod(mapped, "append", first.(reference)(item))
		}
		return mapped
	case "merge":
		merged := &py.Dict{}
		for _, dict := range args {
			e.CallMethod(merged, "update", dict)
		}
		return merged
	case "not_null":
		return append(slices.DeleteFunc(args, func(arg value) bool { return arg == nil }), nil)[0]
	case "to_array", "to_string", "to_number", "type":
		return e.convert(name, first)
	}
	return e.aggregate(name, args)
}

func (e evaluator) convert(function string, v value) value {
	kind := typeOf(v)
	switch {
	case function == "type":
		return kind
	case function == "to_"+kind:
		return v
	case function == "to_array":
		return py.NewList(v)
	case function == "to_string":
		return e.JSON(v, py.JSONOptions{Separators: py.NewTuple(",", ":")})
	case kind == "string":
		if n, ok := py.ParseInt(v.(string), 10); ok {
			return n
		}
		if f, ok := py.ParseFloat(v.(string)); ok {
			return f
		}
	}
	return nil
}

func (e evaluator) aggregate(function string, args []value) value {
	items := e.Items(args[0])
	if function == "sum" || function == "avg" {
		total := value(0)
		for _, item := range items {
			total = e.Binary("+", total, item)
		}
		if function == "sum" {
			return total
		}
		if len(items) == 0 {
			return nil
		}
		return e.Binary("/", total, len(items))
	}
	sorted := e.Sorted(items, func(item value) value {
		if len(args) > 1 {
			item = args[1].(reference)(item)
		}
		if kind := typeOf(item); kind != "number" && kind != "string" {
			py.Fail("the JMESPath function %s cannot order a value of type %s", function, kind)
		}
		return item
	}, strings.HasPrefix(function, "max"))
	if strings.HasPrefix(function, "sort") {
		return py.NewList(sorted...)
	}
	return append(sorted, nil)[0]
}
