package trace

import (
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// Reprinted leads from each line of the YAML that a tool has printed for some objects to the line that wrote its value.
// It parses the text, so a plain run makes do with the start of each object or field. A nil recorder changes nothing.
func (r *Recorder) Reprinted(document rendered.Document, objects ...*manifest.Object) rendered.Document {
	if r == nil {
		return document
	}
	var lines rendered.LineMap
	decoder := yaml.NewDecoder(strings.NewReader(document.Text))
	for _, object := range objects {
		var printed yaml.Node
		if decoder.Decode(&printed) != nil {
			return document
		}
		mapLines(&lines, printed.Content[0].Line, printed.Content[0], object.Root)
	}
	document.Lines = lines
	return document
}

func mapLines(lines *rendered.LineMap, line int, printed *yaml.Node, node *manifest.Node) {
	if at := node.Range(); at.File != "" {
		lines.Point(line, at.File, at.Line)
	}
	switch {
	case printed.Kind == yaml.MappingNode && node.Is(manifest.Map):
		find := node.Finder()
		for pair := range slices.Chunk(printed.Content, 2) {
			mapLines(lines, pair[0].Line, pair[1], find(pair[0].Value))
		}
	case len(printed.Content) == len(node.Elements()):
		for i, item := range printed.Content {
			mapLines(lines, item.Line, item, node.Items[i])
		}
	}
}
