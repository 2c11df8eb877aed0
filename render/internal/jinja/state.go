// Package jinja evaluates Jinja templates, and has the filters, tests and functions that Jinja itself comes with.
//
// Package syntax parses a template, and package py has the values. An [Environment] is shared; a [State] renders
// with it on one goroutine. Where variables and other templates come from is left to a [Context].
//
// A value that is missing does not stop a render. It is noted, the branches that it hides are searched for more, and
// the result of the render is a [py.Marker] that names them all.
package jinja

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// Value is a Python value.
type Value = py.Value

// Dialect has the ways in which programs that embed Jinja change the language.
type Dialect struct {
	// Native makes a template, macro or block that prints one value yield that value, and None if it prints none.
	Native bool
	// DeferFailures makes a filter, test or call that fails, or that is given an undefined value, yield a marker,
	// which does no harm until it is used.
	DeferFailures bool
	// CopiesLiterals copies a list or dictionary that a template wrote whenever it enters or leaves a call, a
	// filter or an include, so that a change on one side does not show on the other. The copy is not copied again.
	CopiesLiterals bool
	// Sandboxed hides the attributes that start with an underscore.
	Sandboxed bool
	// Printable turns a list, dictionary or object into the one to print. It may be nil.
	Printable func(*py.Runtime, Value) Value
	// AfterFilter sees the result of each filter. It may be nil.
	AfterFilter func(s *State, filter *Builtin, result Value)
}

// Environment is what all renders share. It does not change once it is in use.
type Environment struct {
	Dialect Dialect
	Filters Table
	Tests   Table
	// Placeholders makes markers carry the text to print in their place.
	Placeholders bool
}

// Context gives one render its variables and the templates that it names.
type Context interface {
	// Variable returns a variable that the template did not set itself.
	Variable(name string) (Value, bool)
	// Global returns a value that even a template imported without context sees.
	Global(name string) (Value, bool)
	// Template returns the template to include, import or extend. It is nil if there is none of that name.
	Template(name string) (*syntax.Template, error)
}

// State renders templates on one goroutine.
type State struct {
	*py.Runtime
	Environment *Environment
	Dialect     *Dialect
	// Placeholders is that of the environment.
	Placeholders bool
	place
	chain []callSite
	// exploring has the conditions whose hidden branches are being searched.
	exploring []syntax.Expr
	arguments []Value
	callPool  pool[Call]
	loopPool  pool[loop]
	captured  capturedText
	// entered has each template that was run.
	entered map[*syntax.Template]bool
	// tracer is nil unless the run is traced.
	tracer *tracer
}

// pool has values that are free to be used again.
type pool[T any] []*T

func (p *pool[T]) take() *T {
	last := len(*p) - 1
	if last < 0 {
		return new(T)
	}
	spare := (*p)[last]
	*p = (*p)[:last]
	return spare
}

// place is where evaluation stands. Whatever catches a failure restores it.
type place struct {
	home
	at  syntax.Span
	out *output
	log *missingLog
	// unknownCondition is the condition that keeps it from being known whether this code runs.
	unknownCondition *py.Marker
	// chosenBy has the marks of the conditions that chose this code. What it prints or sets takes them.
	chosenBy rendered.Marks
	// guards are those conditions, and the items of loops, in a traced run.
	guards *trace.Guard
}

// home is where code was written: its template and the names that it sees.
type home struct {
	template *syntax.Template
	run      *run
	frame    *frame
}

// callSite is a place from which another template was entered.
type callSite struct {
	template *syntax.Template
	at       syntax.Span
	verb     string
}

// NewState returns a state that draws on the budget.
func NewState(environment *Environment, budget *budget.Budget) *State {
	return &State{
		Runtime:      py.NewRuntime(budget),
		Environment:  environment,
		Dialect:      &environment.Dialect,
		Placeholders: environment.Placeholders,
		entered:      map[*syntax.Template]bool{},
	}
}

// Context returns that of the render under way.
func (s *State) Context() Context { return s.run.context }

// Names returns the names that the templates which were run mention, also in branches that were not taken.
// It may have repeats.
func (s *State) Names() []string {
	var names []string
	for template := range s.entered {
		names = slices.AppendSeq(names, maps.Keys(template.Names))
	}
	return names
}

// Here returns the place in the source that is being evaluated.
func (s *State) Here() render.Range {
	if s.template == nil {
		return render.Range{}
	}
	return s.template.Range(s.at)
}

// Code returns the text of the expression that is being evaluated.
func (s *State) Code() string { return s.template.Text[s.at.Start:s.at.End] }

// SourceContains reports whether the text stands as it is in the expression that is being evaluated.
func (s *State) SourceContains(text string) bool {
	return strings.Contains(s.Code(), text)
}

// Render evaluates a template. The result is a marker if values were missing or the template failed.
// Only a limit unwinds.
func (s *State) Render(template *syntax.Template, context Context) Value {
	return s.render(template, context, &output{keepsPartial: true})
}

// RenderNative is [State.Render] as in Jinja's native environment, where a template that prints one value yields it.
func (s *State) RenderNative(template *syntax.Template, context Context) Value {
	return s.render(template, context, &output{bare: true, printsNone: true})
}

// RenderFile is [State.Render] with the map from the lines of the result to those of the sources.
func (s *State) RenderFile(template *syntax.Template, context Context) (Value, rendered.LineMap) {
	out := &output{mapped: true}
	result := s.render(template, context, out)
	return result, out.lines
}

// RenderBlock is [State.Render] with the map of lines, for a template that is a value in a file.
func (s *State) RenderBlock(template *syntax.Template, context Context) (Value, rendered.LineMap) {
	out := &output{keepsPartial: true, mapped: true}
	result := s.render(template, context, out)
	return result, out.lines
}

// Evaluate returns the value of a bare expression, which may be a marker.
func (s *State) Evaluate(expression *syntax.Template, context Context) Value {
	return s.render(expression, context, &output{bare: true})
}

func (s *State) render(template *syntax.Template, context Context, out *output) Value {
	return s.capture(out, func() {
		s.unknownCondition = nil
		s.chosenBy = 0
		s.guards = nil
		s.enter(template, "used", func() { s.runTemplate(template, &run{context: context}, nil) })
	})
}

// Run does work, and returns the error of the limit that ended it, with the place in the template if there is one.
func (s *State) Run(work func()) *render.Diagnostic {
	exceeded := s.Budget().Run(work)
	if exceeded != nil && exceeded.Range.File == "" {
		// A limit does not restore the place as it unwinds.
		exceeded.Range = s.Here()
		exceeded.Notes = s.notes()
	}
	return exceeded
}

// Attempt returns the result of the operation, or the marker that stopped it. Only a limit unwinds.
func (s *State) Attempt(operation func() Value) Value {
	result, _ := s.attempt(operation)
	return result
}

func (s *State) attempt(operation func() Value) (result Value, stopped *py.Marker) {
	before := s.place
	links := len(s.chain)
	arguments := len(s.arguments)
	stopped = s.Try(func() { result = operation() })
	if stopped == nil {
		return result, nil
	}
	if stopped.Kind == py.Failed && stopped.Err.Range.File == "" && s.template != nil {
		located := *stopped.Err
		located.Range = s.Here()
		located.Notes = append(s.notes(), located.Notes...)
		stopped = &py.Marker{Kind: py.Failed, Err: &located}
	}
	s.place = before
	s.chain = s.chain[:links]
	s.arguments = s.arguments[:arguments]
	return stopped, stopped
}

// enter runs code of another template, one level deeper.
func (s *State) enter(template *syntax.Template, verb string, code func()) {
	s.Enter()
	before := s.place
	s.chain = append(s.chain, callSite{s.template, s.at, verb})
	s.template = template
	s.at = syntax.Span{}
	s.entered[template] = true
	if template.Protected {
		s.chosenBy |= rendered.Protected
	}
	code()
	s.place = before
	s.chain = s.chain[:len(s.chain)-1]
	s.Leave()
}

// maxNotes keeps the chain of a runaway recursion short.
const maxNotes = 6

func (s *State) notes() (notes []render.Note) {
	for i := len(s.chain) - 1; i >= 0 && len(notes) < maxNotes; i-- {
		if from := s.chain[i]; from.template != nil {
			notes = append(notes, render.Note{Message: from.verb + " from here", Range: from.template.Range(from.at)})
		}
	}
	return notes
}
