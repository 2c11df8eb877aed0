package modules

import (
	"strconv"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// recorder is nil unless the run is traced.
func recorder(run *task.Run) *trace.Recorder { return run.Templar.Engine.Trace }

// tracedOption returns the text of an option, which in a traced run leads to what it was computed from.
func tracedOption(run *task.Run, text rendered.Document, names ...string) rendered.Document {
	return recorder(run).Print(text, run.ArgumentOrigin(names...))
}

// tracedItem is [tracedOption] for an item of a list.
func tracedItem(run *task.Run, text rendered.Document, name string, index int) rendered.Document {
	if recorder(run) == nil {
		return text
	}
	return recorder(run).Print(text, trace.Pick(run.ArgumentOrigin(name), strconv.Itoa(index)))
}

// tracedEntry is [tracedOption] for an entry of the dictionary that raw data has given.
func tracedEntry(run *task.Run, text rendered.Document, raw py.Value, key string) rendered.Document {
	if recorder(run) == nil {
		return text
	}
	return recorder(run).Print(text, trace.Pick(run.Templar.Origin(raw, nil), key))
}

// traceServed lets the entries of an object that a task has read lead to the object in the cluster.
func (s *Steps) traceServed(v py.Value, object *manifest.Node) py.Value {
	if s.session.Tracing() {
		stored := &trace.Origin{Kind: trace.Stored, Convert: func() *manifest.Node { return object }}
		s.session.AddInput(stored) // for a lookup
		for _, field := range object.Fields {
			py.AsDict(v).Define(field.Key, &py.Definition{Origin: trace.Pick(stored, field.Key)})
		}
	}
	return v
}

// traceContent lets an entry of a task's result lead to the file that it has the content of.
func traceContent(run *task.Run, result *py.Dict, key string, file rendered.Document) {
	if recorder(run) != nil {
		origin := recorder(run).File(file.Source(1).File, file)
		origin.Convert = run.Templar.Converter(task.Raw(result, key))
		result.Define(key, &py.Definition{Origin: origin})
	}
}
