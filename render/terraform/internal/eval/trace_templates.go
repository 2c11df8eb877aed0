package eval

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// ItemOrigins returns the origins of the key and the value of an element of a collection, as variables with the names.
func ItemOrigins(of *trace.Origin, collection, key, item cty.Value, keyName, itemName string) (_, _ *trace.Origin) {
	keyOrigin := &trace.Origin{
		Kind:    trace.KeyOf,
		Key:     keyText(key),
		Inputs:  []*trace.Origin{of},
		Convert: value.Converter(key),
	}
	itemOrigin := &trace.Origin{
		Kind:    trace.Picked,
		Key:     keyOrigin.Key,
		Inputs:  keyOrigin.Inputs,
		Convert: value.Converter(item),
	}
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

// PlaceOf returns the place for the value of an expression that was just evaluated in a block. In a traced run, that in
// a dynamic block leads to its own pass, since all passes share the line.
func (e *Evaluator) PlaceOf(x hclsyntax.Expression, block Block, at render.Range) render.Range {
	if !e.Tracing() {
		return at
	}
	if guards := guardsOf(block.Scope); guards != nil {
		return e.Options.Trace.Computed(at, e.Inputs.Of(x), guards)
	}
	return at
}

func guardsOf(scope Scope) *trace.Guard {
	if iterator, ok := scope.(*iteratorScope); ok {
		return guardsOf(iterator.outer).With(iterator.guard)
	}
	return nil
}
