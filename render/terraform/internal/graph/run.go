// Package graph evaluates a tree of modules on demand. It starts at the manifest resources and follows their
// references through variables, locals, outputs and other resources, each of which is evaluated once.
package graph

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
	"github.com/kubeplain/kubeplain/render/terraform/internal/supplied"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// Sources are what all runs share.
type Sources struct {
	// Given wins over the configuration, and Fallback fills in what the configuration leaves unknown.
	Given, Fallback *supplied.Values
}

// run is the evaluation of one input.
type run struct {
	*eval.Evaluator
	Sources
	raw       bool
	parser    *syntax.Parser
	loader    *config.Loader
	automatic supplied.Values
	result    renderer.Result
	reported  map[*value.Cause]bool
	// pending are the addresses being evaluated, outermost first.
	pending []string
	// checks are validations and preconditions. They run last, for they may refer to what is being evaluated.
	checks []func()
	// surveyed has the modules whose files and notices are accounted for.
	surveyed    map[*config.Module]bool
	noticed     map[*config.Block]bool
	instances   int
	constraints map[*config.Block]typeConstraint
	// nearest has the declared name that is suggested for an undeclared one, or "".
	nearest map[undeclaredName]string
}

// Render yields the manifests of the module in the context's folder. If the input is a file and not that folder,
// it yields only that file's.
func Render(c *value.Context, parser *syntax.Parser, sources Sources, input renderer.Input, isFile bool) renderer.Result {
	r := &run{
		Evaluator: eval.New(c, parser), Sources: sources, raw: input.Raw, parser: parser, loader: config.NewLoader(c, parser),
		reported: map[*value.Cause]bool{}, surveyed: map[*config.Module]bool{}, noticed: map[*config.Block]bool{},
		nearest: map[undeclaredName]string{}, constraints: map[*config.Block]typeConstraint{},
	}
	c.At = render.Range{File: input.Path}
	if limit := c.Run(func() { r.render(input, isFile) }); limit != nil {
		r.result = renderer.Result{Diagnostics: render.Diagnostics{*limit}}
	}
	r.result.Diagnostics = r.result.Diagnostics.Sorted()
	r.result.Used = slices.Sorted(maps.Keys(c.Used))
	slices.SortFunc(r.result.Unknowns, compareUnknowns)
	return r.result
}

func (r *run) render(input renderer.Input, isFile bool) {
	root := &module{run: r, dir: ".", place: place{given: r.Given.Addresses.Root(), fallback: r.Fallback.Addresses.Root()}}
	only := ""
	var err error
	if isFile {
		root.config, only = r.loader.File(input), r.Files.Name(input.Path)
	} else if root.config, err = r.loader.Folder(input.Path); err != nil {
		r.say(new(render.Diagnose(err, render.Range{}, render.CodeFile)))
		return
	}
	r.automatic.AddAutomatic(r.Context, r.parser)
	r.result.Diagnostics = slices.Concat(root.config.Problems, r.automatic.Problems)
	if len(r.result.Diagnostics) > 0 {
		return
	}
	root.concealVariables()
	root.walk(only, nil)
	for len(r.checks) > 0 {
		check := r.checks[0]
		r.checks = r.checks[1:]
		check()
	}
}

func (r *run) say(diagnostic *render.Diagnostic) {
	r.Alloc(32*budget.ItemSize + len(diagnostic.Message))
	r.result.Diagnostics = append(r.result.Diagnostics, *diagnostic)
}

// report records why values that matter are unknown, and returns whether any of them failed.
func (r *run) report(values ...cty.Value) (failed bool) {
	for _, cause := range value.Causes(r.Marks(values...)) {
		failed = failed || len(cause.Failures) > 0
		switch {
		case r.reported[cause]:
		case len(cause.Failures) > 0:
			r.result.Diagnostics = append(r.result.Diagnostics, cause.Failures...)
		default:
			r.result.Unknowns = append(r.result.Unknowns, cause.Unknown)
		}
		r.reported[cause] = true
	}
	return failed
}

func compareUnknowns(a, b render.Unknown) int {
	if order := a.Range.Compare(b.Range); order != 0 {
		return order
	}
	return slices.Compare(append([]string{a.Name, string(a.Shape)}, a.Path...), append([]string{b.Name, string(b.Shape)}, b.Path...))
}

// cells keeps values that are evaluated once, by address. An entry without a value is being evaluated.
type cells map[string]*cty.Value

// once returns the value at an address, and computes it on first use. A reference to it meanwhile is a cycle.
func (r *run) once(store *cells, address string, compute func() cty.Value) cty.Value {
	if v, found := (*store)[address]; v != nil {
		return *v
	} else if found {
		cycle := append(slices.Clone(r.pending[max(0, slices.Index(r.pending, address)):]), address)
		r.Step(value.NodeSteps * len(cycle))
		return value.Failed(*render.Errorf(r.At, render.CodeEvaluation, "the references form a cycle: %s", strings.Join(cycle, " → ")).
			WithHint("change one of them so that it does not depend on the next"))
	}
	if *store == nil {
		*store = cells{}
	}
	(*store)[address] = nil
	r.Alloc(8*budget.ItemSize + len(address))
	r.Check(r.Budget.ChargeEnter())
	at := r.At
	r.pending = append(r.pending, address)
	v := compute()
	r.pending, r.At = r.pending[:len(r.pending)-1], at
	r.Budget.Leave()
	(*store)[address] = &v
	return v
}

func failure(at render.Range, format string, args ...any) cty.Value {
	return value.Failed(*render.Errorf(at, render.CodeEvaluation, format, args...))
}
