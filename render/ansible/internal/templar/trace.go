package templar

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// origins is what a templar has recorded in a traced run.
type origins struct {
	variables map[string]*trace.Origin
	// sources has the latest value of each template of raw data.
	sources map[*Source]*trace.Origin
}

// Layered is a scope that is made of others.
type Layered interface {
	Layers() Layers
}

// Layers implements [Layered].
func (layers Layers) Layers() Layers { return layers }

func (t *Templar) recorded() *origins {
	if t.origins == nil {
		t.origins = &origins{variables: map[string]*trace.Origin{}, sources: map[*Source]*trace.Origin{}}
	}
	return t.origins
}

// renderTraced is [Templar.renderSource] that keeps the origin for [Templar.Origin]. Items are rendered when they are
// first read, which says nothing of the expression that happens to be under way.
func (t *Templar) renderTraced(source *Source) (v py.Value) {
	inputs := t.Isolated(func() { v = t.renderSource(source) })
	t.recorded().sources[source] = &trace.Origin{Kind: trace.Same, Inputs: inputs.Origins(), Convert: t.Converter(v)}
	return v
}

// traceRead makes a variable an input of the expression under way.
func (t *Templar) traceRead(name string) {
	if !t.Tracing() {
		return
	}
	variables := t.recorded().variables
	if variables[name] == nil {
		definitions := t.definitionsOf(name, t.scope, nil)
		if len(definitions) == 0 {
			return
		}
		variables[name] = definitions[0]
		variables[name].Overridden = definitions[1:]
		// The value of hostvars would take all variables of all hosts, and its entries are variables of their own.
		if raw, _ := t.scope.Lookup(name); py.Is[Computed](raw) && name != "hostvars" {
			variables[name].Convert = t.Converter(t.values[name])
		}
	}
	t.AddInput(variables[name])
}

// definitionsOf appends those that a scope has for a variable, highest precedence first.
func (t *Templar) definitionsOf(name string, scope Scope, found []*trace.Origin) []*trace.Origin {
	if layered, ok := scope.(Layered); ok {
		for _, layer := range slices.Backward(layered.Layers()) {
			found = t.definitionsOf(name, layer, found)
		}
		return found
	}
	raw, isSet := scope.Lookup(name)
	if !isSet {
		return found
	}
	var definition *py.Definition
	if vars, ok := scope.(Vars); ok && vars.Dict != nil {
		definition = vars.Definition(name)
	}
	if definition == nil && len(found) == 0 {
		definition = &py.Definition{Note: "set by Ansible"}
	}
	for ; definition != nil; definition = definition.Replaced {
		// A role's defaults are among those of the play too.
		isSame := func(other *trace.Origin) bool { return other.At == definition.At }
		if !slices.ContainsFunc(found, isSame) {
			value := t.Origin(raw, definition)
			found = append(found, &trace.Origin{
				Kind:    trace.Variable,
				Name:    name,
				Note:    definition.Note,
				At:      definition.At,
				Inputs:  []*trace.Origin{value},
				Convert: value.Value,
			})
		}
		raw = definition.ReplacedValue
	}
	return found
}

// Origin returns how the templar has computed raw data, which has the definition. That may be nil. A template that
// was never rendered stands as its text.
func (t *Templar) Origin(raw py.Value, definition *py.Definition) *trace.Origin {
	definition = cmp.Or(definition, &py.Definition{})
	if definition.Origin != nil {
		return definition.Origin
	}
	origin := &trace.Origin{At: definition.At, Convert: func() *manifest.Node { return t.rawNode(raw, 0) }}
	switch raw := py.Plain(raw).(type) {
	case *Source:
		origin.Kind = trace.Same
		if value := t.recorded().sources[raw]; value != nil {
			origin.Inputs = []*trace.Origin{value}
		}
	case *py.Dict:
		origin.Kind = trace.Collection
		origin.Part = func(name string) *trace.Origin {
			for key, item := range raw.All() {
				if t.scalarNode(key).Text == name {
					return t.Origin(item, raw.Definition(key))
				}
			}
			return nil
		}
	case *py.List:
		origin.Kind = trace.Collection
		origin.Part = func(key string) *trace.Origin {
			i, err := strconv.Atoi(key)
			if err != nil || i < 0 || i >= raw.Len() {
				return nil
			}
			item := &py.Definition{}
			if i < len(definition.ItemLines) {
				item.At = render.Range{File: definition.At.File, Line: definition.ItemLines[i]}
			}
			return t.Origin(raw.At(i), item)
		}
	}
	return origin
}

// rawNode returns raw data with the values that its templates have had. It renders nothing, since the variables may
// have changed by now.
func (t *Templar) rawNode(raw py.Value, depth int) *manifest.Node {
	const maxDepth = 32
	var node *manifest.Node
	part := func(raw py.Value) *manifest.Node { return cmp.Or(t.rawNode(raw, depth+1), &manifest.Node{}) }
	switch plain := py.Plain(raw).(type) {
	case *Source:
		node = manifest.NewString(plain.Text)
		if value := t.recorded().sources[plain]; value != nil {
			node = value.Value().Clone()
		}
	case *Encrypted:
		node = manifest.NewString(manifest.Masked)
		_ = t.Run(func() { t.Try(func() { node = t.ToNode(t.open(plain), render.Range{}) }) }) // else it stays masked
		node.Mark(rendered.Protected)
	case Computed, lockedVariable:
	case *py.Dict:
		node = manifest.NewMap()
		for key, item := range plain.All() {
			if depth < maxDepth {
				node.Fields = append(node.Fields, manifest.Field{Key: t.scalarNode(key).Text, Value: part(item)})
			}
		}
		node.Mark(plain.KeyMarks)
	case *py.List:
		node = manifest.NewList()
		for _, item := range plain.Items() {
			if depth < maxDepth {
				node.Items = append(node.Items, part(item))
			}
		}
	default:
		node = t.Converter(raw)()
	}
	node.Mark(py.MarksOf(raw))
	return node
}

// TracedCondition is [Templar.Condition], with its guard in a traced run.
func (t *Templar) TracedCondition(raw py.Value, at render.Range) (v py.Value, guard *trace.Origin) {
	if !t.Tracing() {
		return t.Condition(raw, at), nil
	}
	expression := t.Isolated(func() { v = t.Condition(raw, at) }).Last()
	text := t.scalarNode(py.Plain(raw)).Text
	if source, ok := raw.(*Source); ok {
		text = strings.Join(strings.Fields(source.Text), " ")
		expression = cmp.Or(expression, t.recorded().sources[t.SourceOf(strings.TrimSpace(source.Text), source.At)])
	}
	return v, trace.NewCondition(text, at, v != false, expression)
}

// traceFile makes a file that a lookup reads an input of the expression under way.
func (s *Session) traceFile(name string, document rendered.Document) {
	if s.Tracing() {
		origin := s.Engine.Trace.File(name, document)
		origin.Convert = s.Converter(s.MarkText(document.Text, document.Spans))
		s.AddInput(origin)
	}
}

// TraceVariables lets the entries of a dictionary that a lookup was given, and takes as variables, lead to it.
func (s *Session) TraceVariables(variables *py.Dict, note string) {
	if !s.Tracing() {
		return
	}
	given := s.TakeArgument(variables)
	for key := range variables.All() {
		if given != nil {
			variables.Define(key, &py.Definition{At: given.At, Note: note, Origin: trace.Pick(given, s.Str(key))})
		}
	}
}

// TraceEnvironment makes an environment variable an input of the expression under way. It goes without its value,
// which may be a credential that a condition only tests for.
func (s *Session) TraceEnvironment(name string, isSet bool) {
	if !s.Tracing() {
		return
	}
	origin := &trace.Origin{Kind: trace.Variable, Name: "$" + name}
	if isSet {
		origin.Note = "from the environment"
	}
	s.AddInput(origin)
}
