package graph

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
	"github.com/kubeplain/kubeplain/render/terraform/internal/supplied"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// onceTraced is [run.computeOnce] that makes the declaration an input of the expression under way.
func (r *run) onceTraced(store *cells, address string, compute func() cty.Value) (v cty.Value) {
	inputs := r.eval.Isolated(func() { v = r.computeOnce(store, address, compute) })
	cell := (*store)[address]
	if cell == nil {
		return v // a cycle
	}
	if r.origins[cell] == nil {
		definition := &trace.Origin{Kind: trace.Moved, Inputs: inputs.Origins(), Convert: value.Converter(v)}
		if len(inputs) > 0 && inputs[0].Syntax != nil {
			definition = inputs[0].Origin // what follows are flags such as sensitive
		}
		r.origins[cell] = &trace.Origin{
			Kind:    trace.Variable,
			Name:    address,
			At:      definition.At,
			Inputs:  []*trace.Origin{definition},
			Convert: value.Converter(v),
		}
	}
	r.eval.AddInput(r.origins[cell])
	return v
}

// traceVariable gives the variable that was just read its definitions, unless it has them.
func (m *module) traceVariable(name string, block *config.Block) {
	variable := m.eval.Inputs.Last()
	if variable == nil || variable.Overridden != nil {
		return
	}
	definitions := m.definitionsOf(name, block)
	variable.Overridden = []*trace.Origin{}
	if len(definitions) == 0 {
		return
	}
	// A null that the variable refuses gives way to the default.
	if definitions[0].Value().Is(manifest.Null) && !variable.Value().Is(manifest.Null) {
		definitions = slices.Concat(definitions[len(definitions)-1:], definitions[:len(definitions)-1])
	}
	variable.At = definitions[0].At
	variable.Note = definitions[0].Note
	variable.Inputs = definitions[0].Inputs
	variable.Overridden = append(variable.Overridden, definitions[1:]...)
	if block != nil && block.Attributes["type"] != nil {
		variable.Declared = func(name string) render.Range { return findAttribute(block.Attributes["type"].Expr, name) }
	}
}

// findAttribute returns where a type first has an attribute of a name.
func findAttribute(constraint hclsyntax.Expression, name string) (at render.Range) {
	_ = hclsyntax.VisitAll(constraint, func(node hclsyntax.Node) hcl.Diagnostics {
		if key, ok := node.(*hclsyntax.ObjectConsKeyExpr); ok && at.File == "" && syntax.Literal(key) == name {
			at = syntax.Range(key.Range())
		}
		return nil
	})
	return at
}

// definitionsOf returns all that may give a variable its value, highest precedence first.
func (m *module) definitionsOf(name string, block *config.Block) (definitions []*trace.Origin) {
	add := func(origin *trace.Origin, note string) {
		definitions = append(definitions, &trace.Origin{
			Kind:    trace.Variable,
			Note:    note,
			At:      origin.At,
			Inputs:  []*trace.Origin{origin},
			Convert: origin.Value,
		})
	}
	addSupplied := func(values *supplied.Values) {
		given, found := values.Variables[name]
		for next := &given; found && next != nil; next = next.Replaced {
			add(next.Origin(m.eval.Context, m.run.parser, name), "")
		}
	}
	if m.caller == nil {
		addSupplied(m.run.sources.Given)
		addSupplied(&m.run.automatic)
		if text, found := m.eval.Options.Env.Visible["TF_VAR_"+name]; found {
			add(&trace.Origin{
				At:      render.Range{File: "<TF_VAR_" + name + ">"},
				Convert: value.Converter(cty.StringVal(text)),
			}, "")
		}
	} else if argument := m.caller.block.Attributes[name]; argument != nil {
		add(m.eval.Isolated(func() { m.eval.Value(argument.Expr, m.caller) }).Last(), "")
	}
	if block != nil && block.Attributes["default"] != nil {
		fallback := block.Attributes["default"].Expr
		add(m.eval.Isolated(func() { m.eval.Value(fallback, eval.Constants{}) }).Last(), "default")
	}
	if m.caller == nil {
		addSupplied(m.run.sources.Fallback)
	}
	return definitions
}

// repetitionOrigin returns that of the group's count, for_each or enabled.
func (g *group) repetitionOrigin() *trace.Origin {
	cell := g.module.eval.Isolated(func() { g.repetition() }).Last()
	if cell == nil {
		return nil
	}
	return cell.Inputs[0]
}

// traceEach reads count.index, each.key or each.value, and in a traced run makes it an input.
func (i *instance) traceEach(name string, read func() cty.Value) (v cty.Value) {
	e := i.module.eval
	if !e.Tracing() {
		return read()
	}
	e.Isolated(func() { v = read() })
	var repetition cty.Value
	e.Isolated(func() { repetition = i.group.repetition() })
	key, item := eval.ItemOrigins(i.group.repetitionOrigin(), repetition, i.key, v, name, name)
	switch name {
	case "each.value":
		e.AddInput(item)
	case "each.key":
		key.Convert = value.Converter(v) // with the marks of for_each
		e.AddInput(key)
	default:
		e.AddInput(&trace.Origin{Kind: trace.Variable, Name: name, Convert: value.Converter(v)})
	}
	return v
}

// guard returns why the group has the instance with a key, or has none.
func (g *group) guard(key cty.Value, exists bool) *trace.Origin {
	x := g.argument.Expr
	if g.repeat == forEach && exists {
		return eval.ItemGuard(x, g.repetitionOrigin(), key)
	}
	at := render.Range{File: x.Range().Filename, Line: x.Range().Start.Line}
	guard := trace.NewCondition(g.repeat+" = "+eval.SourceOf(x), at, exists, g.repetitionOrigin())
	guard.Note = "gives no instance"
	if exists {
		guard.Note = "gives this instance"
	}
	return guard
}

// trace returns what has gone into the instance's step, or nil unless the run is traced.
func (i *instance) trace() *trace.Step {
	e := i.module.eval
	if !e.Tracing() {
		return nil
	}
	step := &trace.Step{Guards: i.guards()}
	for _, origin := range e.Inputs.Origins() {
		if origin.Kind == trace.Variable && strings.HasPrefix(origin.Name, i.place.address+".") {
			origin = origin.Inputs[0]
		}
		if origin.Kind != trace.Variable {
			step.Inputs = append(step.Inputs, origin)
		}
	}
	return step
}

func (i *instance) guards() *trace.Guard {
	if i == nil {
		return nil
	}
	outer := i.module.caller.guards()
	if i.group.argument == nil {
		return outer
	}
	return outer.With(i.group.guard(i.key, true))
}

var templateName = lazy.Regexp(`[\w./-]+\.(?:ya?ml|json|tftpl|tpl|tmpl)\b`)

// traceSkip records that the group has no instance.
func (g *group) traceSkip() {
	m := g.module
	if !m.eval.Tracing() {
		return
	}
	var paths []string
	if g.block.Kind == "module" {
		if source := m.source(g.block); source.IsKnown() && !source.IsNull() {
			paths = append(paths, m.eval.Path(source.AsString()))
		}
	}
	m.eval.Options.Trace.Skip(trace.Skipped{
		Name:    g.place.address,
		At:      render.Range{File: g.block.Range.File, Line: g.block.Range.Line},
		Guard:   g.guard(cty.NilVal, false),
		Sources: func() []string { return g.sources(paths) },
	})
}

// sources returns the text of the group's block, of the module in some folders, and of the files that these name.
func (g *group) sources(folders []string) []string {
	m := g.module
	read := func(path string) string {
		text, _ := m.eval.Files.ReadText(path) // what cannot be read gives no hint
		return text
	}
	lines := strings.Split(read(g.block.Range.File), "\n")
	end := min(g.block.SrcRange.End.Line, len(lines))
	texts := []string{strings.Join(lines[min(g.block.Range.Line-1, end):end], "\n")}
	for _, folder := range folders {
		entries, _ := m.eval.Files.ReadDir(folder)
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".tf" {
				texts = append(texts, read(filepath.Join(folder, entry.Name())))
			}
		}
	}
	for _, name := range templateName().FindAllString(strings.Join(texts, "\n"), -1) {
		for _, folder := range append([]string{m.eval.Path(m.dir)}, folders...) {
			texts = append(texts, read(filepath.Join(folder, name)))
		}
	}
	return texts
}
