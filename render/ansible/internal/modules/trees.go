package modules

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// parseRoots returns the documents of a text as PyYAML reads them, without the empty ones.
func parseRoots(run *task.Run, document rendered.Document) []*manifest.Node {
	t := run.Templar
	nodes, err := t.Engine.ReadYAML(document.Text)
	if err != nil {
		failure := render.Diagnose(err, render.Range{}, render.CodeSyntax)
		failure.Range = document.Lines.Source(max(failure.Range.Line, 1))
		py.Check(&failure)
	}
	values := lists.Map(nodes, func(node *pyyaml.Node) py.Value { return node.Data(nil) })
	// Placeholders show in the text itself, so only protection has to be followed through the parser.
	protected := slices.DeleteFunc(slices.Clone(document.Spans), func(span rendered.Span) bool {
		return !span.Marks.Has(rendered.Protected)
	})
	if len(protected) > 0 {
		values = py.AsList(t.Derive([]py.Value{t.MarkText(document.Text, protected)}, parseValues)).Items()
	}
	var roots []*manifest.Node
	for i, v := range values {
		if py.Truth(py.Plain(v)) {
			roots = append(roots, treeOf(run, v, nodes[i], document.Lines))
		}
	}
	return roots
}

func parseValues(operands []py.Value) py.Value {
	nodes, err := pyyaml.Read("text", py.AsText(operands[0]))
	py.Check(err)
	return py.NewList(lists.Map(nodes, func(node *pyyaml.Node) py.Value { return node.Data(nil) })...)
}

// treeOf returns a value as a tree. Written is the value as it is written, or the nearest thing around it.
func treeOf(run *task.Run, v py.Value, written *pyyaml.Node, lines rendered.LineMap) *manifest.Node {
	root := run.Templar.ToNode(v, render.Range{})
	place(root, written, written.Line, lines)
	return root
}

// place gives each node the line where it is written, and marks the placeholders that it spells out.
func place(node *manifest.Node, written *pyyaml.Node, line int, lines rendered.LineMap) {
	node.At(lines.Source(line))
	if strings.Contains(node.Text, render.PlaceholderPrefix) {
		node.Mark(rendered.Placeholder)
	}
	for i, item := range node.Items {
		inner := itemNode(written, i)
		place(item, inner, inner.Line, lines)
	}
	// Keys come in their written order, but for a few that were left out or added.
	const lookAhead = 16
	next := 0
	for _, field := range node.Fields {
		keys := written.Keys[next:min(len(written.Keys), next+lookAhead)]
		i := slices.IndexFunc(keys, func(key *pyyaml.Node) bool { return key.Value == field.Key })
		if i < 0 {
			place(field.Value, &pyyaml.Node{Line: written.Line}, written.Line, lines)
			continue
		}
		place(field.Value, written.Items[next+i], keys[i].Line, lines)
		next += i + 1
	}
}

// itemNode returns an item of a node, or else the node itself.
func itemNode(node *pyyaml.Node, i int) *pyyaml.Node {
	if node.Kind == pyyaml.Sequence && i < len(node.Items) {
		return node.Items[i]
	}
	return node
}

// readOption is the value of an option, with what tells the lines of its text.
type readOption struct {
	value py.Value
	// files are those that its lookups have read.
	files []rendered.Document
	// lines is empty unless the option is a block scalar with markup.
	lines rendered.LineMap
}

// optionWithLines evaluates an option, with its marks and markers.
func optionWithLines(run *task.Run, world *World, names ...string) (option readOption) {
	world.session.OnRead = func(document rendered.Document) { option.files = append(option.files, document) }
	defer func() { world.session.OnRead = nil }()
	raw := run.RawArgument(names...)
	option.lines = run.Templar.WithLines(raw, func() { option.value = run.MarkedValue(raw) })
	return option
}

var definitionOptions = []string{"definition", "resource_definition", "inline"}

// inlineRoots returns the documents of the option definition.
func inlineRoots(run *task.Run, inline py.Value, read readOption) []*manifest.Node {
	whole := run.ArgumentNode(definitionOptions...)
	inTask := rendered.FromFile(run.Task.At.File, "").Lines
	var sources []writtenObject
	if len(whole.Keys) == 0 {
		sources = objectsIn(run, read.files)
	}
	var roots []*manifest.Node
	for i, item := range task.Listed(inline) {
		source := writtenObject{node: itemNode(whole, i), lines: inTask}
		if py.Is[string](py.Plain(item)) {
			roots = append(roots, parseRoots(run, textDefinition(run, item, source.node, read))...)
			continue
		}
		if !py.Truth(py.Plain(item)) {
			continue
		}
		at := slices.IndexFunc(sources, func(other writtenObject) bool { return other.isLike(item) })
		if at >= 0 && len(source.node.Keys) == 0 {
			source = sources[at]
			sources = sources[at+1:]
		}
		roots = append(roots, treeOf(run, item, source.node, source.lines))
	}
	return roots
}

// textDefinition returns an option that is text, with the lines of the file that it came from if there is one.
func textDefinition(run *task.Run, text py.Value, node *pyyaml.Node, read readOption) rendered.Document {
	document := documentOf(text, run.Task.At.File, node)
	isSource := func(file rendered.Document) bool { return strings.HasPrefix(file.Text, document.Text) }
	if i := slices.IndexFunc(read.files, isSource); i >= 0 {
		document.Lines = read.files[i].Lines
	} else if read.lines.Source(1).File != "" {
		document.Lines = read.lines
	}
	return document
}

// writtenObject is a document in a file that a lookup has read.
type writtenObject struct {
	node  *pyyaml.Node
	lines rendered.LineMap
}

func objectsIn(run *task.Run, files []rendered.Document) []writtenObject {
	var objects []writtenObject
	for _, file := range files {
		nodes, _ := run.Templar.Engine.ReadYAML(file.Text) // a file that is no YAML has no lines to offer
		for _, node := range nodes {
			objects = append(objects, writtenObject{node: node, lines: file.Lines})
		}
	}
	return objects
}

// isLike reports whether a value has the same kind and name.
func (o writtenObject) isLike(v py.Value) bool {
	written := o.node.Data(nil)
	same := func(keys ...string) bool {
		a, _ := py.Field(written, keys...).(string)
		b, _ := py.Plain(py.Field(v, keys...)).(string)
		return a == b
	}
	return py.Truth(written) && same("kind") && same("metadata", "name")
}
