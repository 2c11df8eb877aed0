package walk

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// traceLoop returns the origin of the items that were just evaluated, or nil unless the run is traced.
func (e *execution) traceLoop(items []py.Value) *trace.Origin {
	t := e.run.Templar
	if !t.Tracing() {
		return nil
	}
	loop := e.task.Loop
	origin := t.Origin(loop.Items, &py.Definition{At: loop.At, ItemLines: loop.ItemLines})
	if loop.Lookup != "" {
		origin = &trace.Origin{
			Kind:    trace.Moved,
			Inputs:  []*trace.Origin{origin},
			Convert: t.Converter(py.NewList(items...)),
		}
	}
	if playbook.ShortName(loop.Lookup) == "dict" {
		origin.Kind = trace.Entries
	}
	if len(items) == 0 {
		e.traceSkip(&trace.Origin{Kind: trace.Item, Name: e.loopName(), At: loop.At, Inputs: []*trace.Origin{origin}})
	}
	return origin
}

// loopName returns the expression that gives the items, or nothing for a list that is written out.
func (e *execution) loopName() string {
	if source, ok := e.task.Loop.Items.(*templar.Source); ok {
		return strings.Join(strings.Fields(strings.Trim(strings.TrimSpace(source.Text), "{}")), " ")
	}
	return ""
}

// traceItem defines the variable of a loop, and makes its item the task's innermost guard.
func (e *execution) traceItem(items *trace.Origin, index int, vars *py.Dict, name string) {
	if items == nil {
		return
	}
	item := &trace.Origin{
		Kind:    trace.Picked,
		Key:     strconv.Itoa(index),
		Inputs:  []*trace.Origin{items},
		Convert: e.run.Templar.Converter(task.Raw(vars, name)),
	}
	at := e.task.Loop.At
	vars.Define(name, &py.Definition{At: at, Origin: item})
	e.run.Guards = e.frame.guards.With(&trace.Origin{
		Kind:    trace.Item,
		Name:    e.loopName(),
		Key:     item.Key,
		At:      at,
		Inputs:  item.Inputs,
		Convert: item.Value,
	})
}

// traceRegister defines the variables that take the task's result.
func (e *execution) traceRegister(variables *py.Dict) {
	t := e.run.Templar
	if !t.Tracing() {
		return
	}
	for name, v := range variables.All() {
		origin := t.Origin(v, nil)
		if expression := task.Raw(cmp.Or(e.task.Projections, &py.Dict{}), t.Str(name)); expression != nil {
			origin = t.Origin(expression, nil)
		}
		origin.Convert = t.Converter(v)
		variables.Define(name, &py.Definition{At: e.task.At, Note: trace.Registered, Origin: origin})
	}
}

// keepReplaced lets the definitions of variables lead to those that they are about to replace in a store.
func keepReplaced(store, variables *py.Dict) {
	for _, name := range variables.Keys() {
		definition := variables.Definition(name)
		before := store.Definition(name)
		if definition == nil || before == nil || before.At == definition.At {
			continue
		}
		replacing := *definition
		replacing.Replaced = before
		replacing.ReplacedValue, _ = store.Get(name)
		variables.Define(name, &replacing)
	}
}

// traceSkip records that a guard, which is nil unless the run is traced, switches the task off.
func (e *execution) traceSkip(guard *trace.Origin) {
	if guard == nil {
		return
	}
	t := e.run.Templar
	var texts []string
	var written strings.Builder
	for key, raw := range e.task.Args.All() {
		writeRaw(&written, t.Text(key), raw, 0)
		switch key {
		case "src", "template", "definition", "file", "name", playbook.FreeForm:
			if text, ok := t.Value(raw).(string); ok {
				texts = append(texts, text)
			}
		}
	}
	texts = append(texts, written.String())
	e.walk.config.Engine.Trace.Skip(trace.Skipped{
		Name:    e.run.StepName(),
		At:      render.Range{File: e.task.At.File, Line: e.task.At.Line},
		Guard:   guard,
		Sources: func() []string { return withNamedFiles(t, texts) },
	})
}

// writeRaw writes the scalars of raw data as lines of YAML, without their nesting.
func writeRaw(out *strings.Builder, key string, raw py.Value, depth int) {
	const maxDepth = 4
	switch raw := raw.(type) {
	case string:
		out.WriteString(key + ": " + raw + "\n")
	case *templar.Source:
		out.WriteString(key + ": " + raw.Text + "\n")
	case *py.Dict:
		for inner, item := range raw.All() {
			if name, ok := inner.(string); ok && depth < maxDepth {
				writeRaw(out, name, item, depth+1)
			}
		}
	case *py.List:
		for _, item := range raw.Items() {
			if depth < maxDepth {
				writeRaw(out, key, item, depth+1)
			}
		}
	}
}

var fileName = regexp.MustCompile(`[\w./-]+\.(?:j2|ya?ml|json)\b`)

// withNamedFiles adds the files that the texts name, and those that these name in turn.
func withNamedFiles(t *templar.Templar, texts []string) []string {
	const maxFiles = 64
	seen := map[string]bool{}
	for i := 0; i < len(texts) && len(texts) < maxFiles; i++ {
		for _, name := range fileName.FindAllString(texts[i], maxFiles) {
			if seen[name] {
				continue
			}
			seen[name] = true
			texts = append(texts, readNamed(t, name))
		}
	}
	return texts
}

// readNamed returns the text of the first file of a name where tasks look for one, or nothing.
func readNamed(t *templar.Templar, name string) string {
	for _, subfolder := range []string{"templates", "files", "tasks"} {
		for _, folder := range t.Folders(subfolder) {
			path := filepath.Join(folder, name)
			if filepath.IsAbs(name) {
				path = name
			}
			if text, err := t.Engine.Files.ReadText(path); err == nil {
				return text
			}
		}
	}
	return ""
}
