package kustomize

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// YAML returns objects as kustomize prints them. Lines and marks are those of each top-level field.
func YAML(objects ...*manifest.Object) rendered.Document {
	var document rendered.Document
	var text []byte
	line := 1
	for i, object := range objects {
		if i > 0 {
			text = append(text, "---\n"...)
			line++
		}
		for _, field := range sortedFields(object) {
			alone := manifest.NewMap(field)
			printed, err := yaml.JSONToYAML(manifest.AppendJSON(nil, alone))
			if err != nil { // a character that JSON allows as it is, and YAML does not
				printed = manifest.AppendYAML(nil, alone)
			}
			at := object.Range(field.Value)
			document.Lines.Point(line, at.File, at.Line)
			document.Spans = appendSpan(document.Spans, len(text), len(printed), field.Value)
			text = append(text, printed...)
			line += bytes.Count(printed, []byte("\n"))
		}
	}
	document.Text = string(text)
	return document
}

// JSON returns an object on one line, as the library marshals it.
func JSON(object *manifest.Object) rendered.Document {
	var document rendered.Document
	document.Lines.Point(1, object.Range(nil).File, object.Range(nil).Line)
	text := []byte("{")
	for i, field := range sortedFields(object) {
		if i > 0 {
			text = append(text, ',')
		}
		// The way through Go's maps sorts the keys, and escapes as the library does.
		var value any
		decoder := json.NewDecoder(bytes.NewReader(manifest.AppendJSON(nil, manifest.NewMap(field))))
		decoder.UseNumber()
		_ = decoder.Decode(&value) // a tree always gives valid JSON
		printed, _ := json.Marshal(value)
		printed = printed[1 : len(printed)-1]
		document.Spans = appendSpan(document.Spans, len(text), len(printed), field.Value)
		text = append(text, printed...)
	}
	document.Text = string(text) + "}"
	return document
}

func sortedFields(object *manifest.Object) []manifest.Field {
	return slices.SortedFunc(slices.Values(object.Root.Fields), func(a, b manifest.Field) int {
		return cmp.Compare(a.Key, b.Key)
	})
}

func appendSpan(spans []rendered.Span, start, length int, value *manifest.Node) []rendered.Span {
	if marks := marksIn(value); marks != 0 {
		return append(spans, rendered.Span{Start: start, End: start + length, Marks: marks})
	}
	return spans
}

func marksIn(root *manifest.Node) (marks rendered.Marks) {
	root.Walk(func(node *manifest.Node) { marks |= node.Marks })
	return marks
}
