package task

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Trace returns what has gone into the run, or nil unless it is traced.
func (r *Run) Trace() *trace.Step {
	if !r.Templar.Tracing() {
		return nil
	}
	step := &trace.Step{Guards: r.Guards}
	for _, raw := range r.Sources() {
		step.Inputs = append(step.Inputs, r.Templar.Origin(raw, nil))
	}
	return step
}

// ArgumentOrigin returns that of an option which has just been evaluated, or nil unless the run is traced.
func (r *Run) ArgumentOrigin(names ...string) *trace.Origin {
	if !r.Templar.Tracing() {
		return nil
	}
	for _, raw := range slices.Backward(r.Sources()) {
		arguments := r.Templar.Origin(raw, nil)
		for _, name := range names {
			if written, isDict := raw.(*py.Dict); isDict && written.Has(name) {
				return arguments.Part(name)
			} else if !isDict && arguments.Value().Get(name) != nil {
				return trace.Pick(arguments, name)
			}
		}
	}
	return nil
}

// DefineFact records that a variable has the value of the argument with a key, if the run is traced.
func (r *Run) DefineFact(facts *py.Dict, name string, key py.Value) {
	if !r.Templar.Tracing() {
		return
	}
	for _, arguments := range r.arguments {
		raw, isGiven := arguments.Get(key)
		if !isGiven {
			continue
		}
		definition := py.Definition{At: r.Task.At}
		if written := arguments.Definition(key); written != nil {
			definition = *written
		}
		definition.Note = r.Action
		definition.Origin = &trace.Origin{
			Kind:    trace.Same,
			Inputs:  []*trace.Origin{r.Templar.Origin(raw, &definition)},
			Guards:  r.Guards,
			Convert: r.Templar.Converter(Raw(facts, name)),
		}
		facts.Define(name, &definition)
	}
}
