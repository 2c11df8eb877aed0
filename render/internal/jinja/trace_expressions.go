package jinja

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// traceKind tells how the result of a filter, function or method relates to its arguments.
func traceKind(name string) trace.Kind {
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "combine", "update":
		return trace.Merged
	case "items", "dict2items", "dictsort":
		return trace.Entries
	case "b64decode", "b64encode":
		return trace.Same
	case "join":
		return trace.Concatenated
	case "length", "count":
		return trace.Counted
	case "default", "d", "mandatory", "list", "first", "last", "unique", "sort", "reverse", "flatten", "union",
		"difference", "intersect", "select", "reject", "selectattr", "rejectattr", "map", "extract", "items2dict",
		"zip", "product", "subelements", "get", "values", "copy", "dict", "namespace", "string", "indent", "trim",
		"safe", "to_yaml", "to_nice_yaml", "to_json", "to_nice_json", "tojson", "from_yaml", "from_yaml_all",
		"from_json", "lookup", "query", "q", "json_query", "quote":
		return trace.Moved
	}
	return trace.Computed
}

// evalTraced is [State.eval] that adds the origin of the value to the inputs of the expression around it.
func (s *State) evalTraced(e syntax.Expr) (v Value) {
	if e == nil {
		return nil
	}
	mutations := s.Mutations
	inputs := s.Isolated(func() { v = s.evalUntraced(e) })
	origin := &trace.Origin{At: s.lineOf(e.Where()), Inputs: inputs.Origins(), Convert: s.Converter(v)}
	switch e := e.(type) {
	case *syntax.Name:
		s.describeName(origin, e.Name, v)
	case *syntax.Attr:
		describePick(origin, inputs, e.Name)
	case *syntax.Item:
		describePick(origin, inputs, trace.KeyText(inputs.Of(e.Key)))
	case *syntax.Choice:
		s.describeChoice(origin, e.Condition, inputs.Of(e.Condition), inputs.Of(e.Then) != nil, inputs.Last())
	case *syntax.Logical:
		origin.Kind = trace.Moved
	case *syntax.Binary:
		if py.Is[*py.List](v) {
			origin.Kind = trace.Moved
		} else if e.Operator == "+" {
			origin.Kind = trace.Concatenated
		}
	case *syntax.Concat:
		origin.Kind = trace.Concatenated
	case *syntax.Sequence:
		describeParts(origin, inputs, e.Items, strconv.Itoa)
	case *syntax.Dict:
		for i, value := range e.Values {
			inputs.Of(value).KeyFrom = inputs.Of(e.Keys[i])
		}
		describeParts(origin, inputs, e.Values, func(i int) string { return trace.KeyText(inputs.Of(e.Keys[i])) })
	case *syntax.Filter:
		s.describeFilter(origin, e, inputs)
	case *syntax.Call:
		s.describeCall(origin, e, inputs, s.Mutations != mutations)
	}
	s.tracer.inputs = append(s.tracer.inputs, trace.Input{Syntax: e, Origin: origin})
	return v
}

func (s *State) describeName(origin *trace.Origin, name string, v Value) {
	if bound := s.tracer.bound[s.bindingOf(name)]; bound != nil {
		origin.Inputs = []*trace.Origin{bound}
	}
	if len(origin.Inputs) == 0 && py.IsUndefined(v) {
		origin.Inputs = []*trace.Origin{{Kind: trace.Variable, Name: name}}
	}
	if len(origin.Inputs) > 0 {
		origin.Kind = trace.Same
	}
}

// describePick describes subject[key]. An entry of vars or hostvars is a variable of its own.
func describePick(origin *trace.Origin, inputs trace.Inputs, key string) {
	origin.Kind = trace.Picked
	origin.Key = key
	if variable := inputs.Of(nil); variable != nil && variable.Kind == trace.Variable && variable.Name == key {
		origin.Kind = trace.Same
		origin.Inputs = []*trace.Origin{variable}
	}
}

func (s *State) describeChoice(
	origin *trace.Origin, e syntax.Expr, condition *trace.Origin, holds bool, chosen *trace.Origin,
) {
	origin.Kind = trace.Same
	origin.Guards = origin.Guards.With(trace.NewCondition(s.sourceOf(e), s.lineOf(e.Where()), holds, condition))
	origin.Inputs = nil
	if chosen != condition {
		origin.Inputs = []*trace.Origin{chosen}
	}
}

func describeParts(origin *trace.Origin, inputs trace.Inputs, values []syntax.Expr, keyAt func(int) string) {
	origin.Kind = trace.Collection
	origin.Inputs = nil
	origin.Part = func(key string) *trace.Origin {
		for i, value := range slices.Backward(values) {
			if keyAt(i) == key {
				return inputs.Of(value)
			}
		}
		return nil
	}
}

func (s *State) describeFilter(origin *trace.Origin, e *syntax.Filter, inputs trace.Inputs) {
	if e.Test {
		return
	}
	origin.Kind = traceKind(e.Name)
	if !strings.HasSuffix(e.Name, "ternary") || len(e.Positional) != 2 {
		return
	}
	for i, branch := range e.Positional {
		if chosen := inputs.Of(branch); chosen.Value().Equal(origin.Value()) {
			s.describeChoice(origin, e.Subject, inputs.Of(e.Subject), i == 0, chosen)
			return
		}
	}
}

func (s *State) describeCall(origin *trace.Origin, e *syntax.Call, inputs trace.Inputs, mutates bool) {
	switch callee := e.Callee.(type) {
	case *syntax.Name:
		origin.Kind = traceKind(callee.Name)
	case *syntax.Attr:
		origin.Kind = traceKind(callee.Name)
		if mutates && py.IsInPlaceMethod(callee.Name) && len(origin.Inputs) > 0 {
			s.traceChange(callee.Subject, origin.Inputs[1:], changeKind(origin.Kind))
		}
	}
	// What a macro prints leads to the arguments that it used.
	if printed := inputs.Of(nil); printed != nil && origin.Kind == trace.Computed {
		origin.Kind = trace.Same
		origin.Inputs = []*trace.Origin{printed}
	}
}

func changeKind(ofMethod trace.Kind) trace.Kind {
	if ofMethod == trace.Merged {
		return trace.Merged
	}
	return trace.Joined
}

// traceArguments keeps the origins of the arguments that were just evaluated, for the macro that may take them.
func (s *State) traceArguments(a *syntax.Arguments) {
	s.tracer.arguments = nil
	for _, e := range a.Positional {
		s.tracer.arguments = append(s.tracer.arguments, s.tracer.inputs.Of(e))
	}
	for _, named := range a.Named {
		s.tracer.arguments = append(s.tracer.arguments, s.tracer.inputs.Of(named.Value))
	}
}
