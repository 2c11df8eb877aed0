package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// traceKind tells how the result of a function relates to its arguments.
func traceKind(function string) trace.Kind {
	switch function[strings.LastIndexByte(function, ':')+1:] {
	case "merge":
		return trace.Merged
	case "try", "coalesce", "coalescelist", "lookup", "element", "one", "concat", "flatten", "compact", "distinct",
		"reverse", "slice", "sort", "values", "zipmap", "setunion", "setproduct", "tolist", "toset", "tomap", "tostring",
		"tonumber", "tobool", "sensitive", "nonsensitive", "yamlencode", "jsonencode", "yamldecode", "jsondecode",
		"manifest_decode", "manifest_decode_multi", "manifest_encode", "indent", "trimspace", "chomp":
		return trace.Moved
	}
	return trace.Computed
}

// step stands among the inputs of a reference for one attribute or index that was applied.
type step struct {
	key string
	// deferred says that it was applied to a resource or module, whose attributes have origins of their own.
	deferred  bool
	attribute *trace.Origin
	result    cty.Value
}

// indexTraced is [Evaluator.indexUntraced] that adds a step to the inputs.
func (e *Evaluator) indexTraced(collection, key cty.Value, at hcl.Range) cty.Value {
	taken := &step{key: keyText(key), deferred: value.AsDeferred(collection) != nil}
	taken.attribute = e.Isolated(func() { taken.result = e.indexUntraced(collection, key, at) }).Last()
	if taken.attribute != nil && taken.result.HasMark(value.Protected) {
		protected := *taken.attribute // the step has protected it as a secret attribute
		protected.Convert = value.Converter(taken.result)
		taken.attribute = &protected
	}
	e.Inputs = append(e.Inputs, trace.Input{Syntax: taken})
	return taken.result
}

func keyText(key cty.Value) string {
	bare, _ := key.Unmark()
	if !bare.IsKnown() || bare.IsNull() {
		return ""
	}
	text, _ := value.Text(bare)
	return text
}

func lineOf(x hclsyntax.Expression) render.Range {
	return render.Range{File: x.Range().Filename, Line: x.Range().Start.Line}
}

// SourceOf returns the text of an expression on one line.
func SourceOf(x hclsyntax.Expression) string {
	return strings.Join(strings.Fields(syntax.Print(x)), " ")
}

// dispatchTraced is [Evaluator.dispatch] that adds the origin of the value to the inputs of the expression around it.
func (e *Evaluator) dispatchTraced(x hclsyntax.Expression, in *env) (v cty.Value) {
	inputs := e.Isolated(func() { v = e.dispatch(x, in) })
	origin := &trace.Origin{At: lineOf(x), Inputs: inputs.Origins(), Convert: value.Converter(v)}
	switch x := x.(type) {
	case *hclsyntax.ParenthesesExpr, *hclsyntax.TemplateWrapExpr, *hclsyntax.TemplateExpr,
		*hclsyntax.TemplateJoinExpr, *syntax.OneLine:
		sameAs(origin, inputs.Last())
	case *hclsyntax.ScopeTraversalExpr:
		sameAs(origin, followSteps(inputs, nil))
		if origin.Inputs == nil && v.IsKnown() && x.Traversal.RootName() != "path" {
			sameAs(origin, &trace.Origin{Kind: trace.Variable, Name: SourceOf(x), Note: "supplied", Convert: origin.Value})
		}
	case *hclsyntax.RelativeTraversalExpr:
		sameAs(origin, followSteps(inputs, nil))
	case *hclsyntax.IndexExpr:
		sameAs(origin, followSteps(inputs, x.Key))
	case *hclsyntax.SplatExpr:
		origin.Kind = trace.Moved
	case *hclsyntax.TupleConsExpr:
		describeTuple(origin, inputs)
	case *hclsyntax.ObjectConsExpr:
		describeObject(origin, inputs)
	case *hclsyntax.ForExpr:
		describeFor(origin, x, inputs)
	case *hclsyntax.ConditionalExpr:
		describeConditional(origin, x, inputs)
	case *hclsyntax.FunctionCallExpr:
		e.describeCall(origin, x, inputs, v)
	}
	e.Inputs = append(e.Inputs, trace.Input{Syntax: x, Origin: origin})
	return v
}

func sameAs(origin, other *trace.Origin) {
	origin.Inputs = nil
	if other != nil {
		origin.Kind = trace.Same
		origin.Inputs = []*trace.Origin{other}
	}
}

// followSteps returns the origin at the end of a reference. Key, unless nil, is the expression of its index.
func followSteps(inputs trace.Inputs, key hclsyntax.Expression) *trace.Origin {
	var current, computedKey *trace.Origin
	for _, input := range inputs {
		taken, isStep := input.Syntax.(*step)
		switch {
		case key != nil && input.Syntax == key:
			computedKey = input.Origin
		case !isStep:
			current = input.Origin
		case taken.deferred:
			current = taken.attribute
		case current != nil:
			current = &trace.Origin{
				Kind:    trace.Picked,
				Key:     taken.key,
				Inputs:  []*trace.Origin{current, computedKey},
				Convert: value.Converter(taken.result),
			}
		}
	}
	return current
}

func describeTuple(origin *trace.Origin, inputs trace.Inputs) {
	parts := map[string]*trace.Origin{}
	for i, item := range inputs.Evaluated() {
		parts[strconv.Itoa(i)] = item
	}
	asCollection(origin, parts)
}

func describeObject(origin *trace.Origin, inputs trace.Inputs) {
	parts := map[string]*trace.Origin{}
	for pair := range slices.Chunk(inputs.Evaluated(), 2) {
		if len(pair) == 2 {
			pair[1].KeyFrom = pair[0]
			parts[trace.KeyText(pair[0])] = pair[1]
		}
	}
	asCollection(origin, parts)
}

func asCollection(origin *trace.Origin, parts map[string]*trace.Origin) {
	origin.Kind = trace.Collection
	origin.Inputs = nil
	origin.Part = trace.Parts(parts)
}

func describeFor(origin *trace.Origin, x *hclsyntax.ForExpr, inputs trace.Inputs) {
	if x.Group {
		origin.Kind = trace.Moved
		return
	}
	parts := map[string]*trace.Origin{}
	var guards *trace.Guard
	var key *trace.Origin
	for _, input := range inputs {
		switch input.Syntax {
		case nil:
		case x.CondExpr:
			guards = (*trace.Guard)(nil).With(conditionGuard(x.CondExpr, input.Origin))
		case x.KeyExpr:
			key = input.Origin
		case x.ValExpr:
			name := strconv.Itoa(len(parts))
			if key != nil {
				name = trace.KeyText(key)
			}
			parts[name] = &trace.Origin{Guards: guards, KeyFrom: key, Convert: input.Origin.Value}
			sameAs(parts[name], input.Origin)
		}
	}
	if len(parts) > 0 {
		asCollection(origin, parts)
	}
}

func conditionGuard(x hclsyntax.Expression, origin *trace.Origin) *trace.Origin {
	return trace.NewCondition(SourceOf(x), lineOf(x), trace.KeyText(origin) == "true", origin)
}

func describeConditional(origin *trace.Origin, x *hclsyntax.ConditionalExpr, inputs trace.Inputs) {
	guard := conditionGuard(x.Condition, inputs.Of(x.Condition))
	origin.Guards = origin.Guards.With(guard)
	if guard.Value().IsTrue() {
		sameAs(origin, inputs.Of(x.TrueResult))
	} else {
		sameAs(origin, inputs.Of(x.FalseResult))
	}
}

func (e *Evaluator) describeCall(origin *trace.Origin, x *hclsyntax.FunctionCallExpr, inputs trace.Inputs, v cty.Value) {
	origin.Kind = traceKind(x.Name)
	bare, _ := v.Unmark()
	switch strings.TrimPrefix(x.Name, "core::") {
	case "templatefile", "templatestring":
		sameAs(origin, inputs.Last())
	case "file":
		if !bare.IsKnown() || bare.IsNull() {
			return
		}
		if lines, found := e.Lines(bare.AsString()); found {
			origin.Kind = trace.Printed
			origin.Text = &trace.Text{File: lines.Source(1).File, Content: bare.AsString(), Lines: lines}
		}
	}
}

// ItemOrigins returns the origins of the key and the value of an element of a collection, as variables with the names.
func ItemOrigins(of *trace.Origin, collection, key, item cty.Value, keyName, itemName string) (_, _ *trace.Origin) {
	keyOrigin := &trace.Origin{Kind: trace.KeyOf, Key: keyText(key), Inputs: []*trace.Origin{of}, Convert: value.Converter(key)}
	itemOrigin := &trace.Origin{Kind: trace.Picked, Key: keyOrigin.Key, Inputs: keyOrigin.Inputs, Convert: value.Converter(item)}
	if collection.Type().IsSetType() {
		itemOrigin.Kind = trace.Moved
		keyOrigin = itemOrigin
	}
	named := func(name string, origin *trace.Origin) *trace.Origin {
		return &trace.Origin{Kind: trace.Variable, Name: name, Inputs: []*trace.Origin{origin}, Convert: origin.Value}
	}
	return named(keyName, keyOrigin), named(itemName, itemOrigin)
}

// ItemGuard returns the guard for the element with a key of the collection that an expression gives.
func ItemGuard(x hclsyntax.Expression, collection *trace.Origin, key cty.Value) *trace.Origin {
	return &trace.Origin{
		Kind:    trace.Item,
		Name:    SourceOf(x),
		Key:     keyText(key),
		At:      lineOf(x),
		Inputs:  []*trace.Origin{collection},
		Convert: value.Converter(key),
	}
}

// traceItem gives the names that a for expression has just bound their origins.
func traceItem(x *hclsyntax.ForExpr, inner *env, of *trace.Origin, collection, key cty.Value) {
	keyOrigin, itemOrigin := ItemOrigins(of, collection, key, inner.value, x.KeyVar, x.ValVar)
	inner.origin = itemOrigin
	inner.guard = ItemGuard(x.CollExpr, of, key)
	if x.KeyVar != "" {
		inner.outer.origin = keyOrigin
	}
}

// tracePiece ends the piece of a template that a value, or nil, has printed.
func (e *Evaluator) tracePiece(out *output, origin *trace.Origin) {
	if e.Tracing() {
		out.pieces = append(out.pieces, trace.Piece{End: out.text.Len(), Origin: origin, Guards: out.guards})
	}
}

// traceDirective adds the condition that was just evaluated to the guards of a template.
func (e *Evaluator) traceDirective(out *output, x *hclsyntax.ConditionalExpr) {
	guard := conditionGuard(x.Condition, e.Inputs.Of(x.Condition))
	out.guards = out.guards.With(guard)
	if !guard.Value().IsTrue() {
		e.tracePiece(out, nil)
		out.pieces[len(out.pieces)-1].Untaken = strings.ReplaceAll(syntax.Print(x.TrueResult), `\n`, "\n")
	}
}

// traceTemplate gives the expression under way the origin of a template, whose lines then lead to its text.
func (e *Evaluator) traceTemplate(out *output) {
	text := &trace.Text{Content: out.text.String(), Lines: out.lines, Pieces: out.pieces}
	out.lines = e.Options.Trace.Register(text)
	whole := value.WithSpans(cty.StringVal(text.Content).WithMarks(out.marks...), text.Content, out.spans)
	e.AddInput(&trace.Origin{Kind: trace.Printed, Text: text, Convert: value.Converter(whole)})
}

// traceVariable makes a variable of a template an input of the expression under way.
func (e *Evaluator) traceVariable(scope *templateScope, name string) {
	picked := &trace.Origin{
		Kind:    trace.Picked,
		Key:     name,
		Inputs:  []*trace.Origin{scope.origin},
		Convert: value.Converter(scope.variables[name]),
	}
	e.AddInput(&trace.Origin{Kind: trace.Variable, Name: name, Inputs: []*trace.Origin{picked}, Convert: picked.Value})
}

// traceName makes a name that a scope other than a module gives an input of the expression under way.
func (e *Evaluator) traceName(scope Scope, name string) {
	if template, ok := scope.(*templateScope); ok {
		e.traceVariable(template, name)
	}
	for inner, ok := scope.(*iteratorScope); ok; inner, ok = inner.outer.(*iteratorScope) {
		if inner.name == name {
			e.AddInput(inner.origin)
			return
		}
	}
}

// providerVariables returns the origin of the variables that the data source under way has for its templates.
func (e *Evaluator) providerVariables() *trace.Origin {
	variables := &trace.Origin{Kind: trace.Merged}
	merged := manifest.NewMap()
	for _, argument := range e.Inputs.Origins() {
		if argument.Kind == trace.Variable && strings.HasSuffix(argument.Name, "vars") {
			variables.Inputs = append(variables.Inputs, argument.Inputs...)
			for _, field := range argument.Value().Entries() {
				merged.Set(field.Key, field.Value)
			}
		}
	}
	variables.Convert = func() *manifest.Node { return merged }
	return variables
}

// nameText records the file of the template that was just evaluated, whose origin may be nil.
func nameText(template *trace.Origin, name string) {
	if template != nil && len(template.Inputs) == 1 && template.Inputs[0].Text != nil {
		template.Inputs[0].Text.File = name
	}
}

// traceIterator returns the origin of the iterator of a dynamic block.
func traceIterator(name string, of *trace.Origin, collection, key, item cty.Value) *trace.Origin {
	keyOrigin, itemOrigin := ItemOrigins(of, collection, key, item, name+".key", name+".value")
	return &trace.Origin{
		Kind:    trace.Collection,
		Part:    trace.Parts(map[string]*trace.Origin{"key": keyOrigin, "value": itemOrigin}),
		Convert: value.Converter(cty.ObjectVal(map[string]cty.Value{"key": key, "value": item})),
	}
}
