package explain

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	yaml "go.yaml.in/yaml/v3"

	"github.com/kubeplain/kubeplain/internal/trace"
)

// This file tells apart the values that share a line, in JSON or in YAML's flow style. Nodes have no columns.

// flowValue is a scalar in brackets. Its bytes include its key.
type flowValue struct {
	path  []string
	text  string
	start int
	end   int
}

// flowExtent returns the bytes of a leaf that stands in brackets on a line, if it can be told from the others.
func (r *Run) flowExtent(text *trace.Text, line int, l leaf) (best *flowValue) {
	if r.flows[text] == nil {
		reader := flowReader{content: text.Content, starts: r.lineStarts(text), byLine: map[int][]*flowValue{}}
		reader.read()
		r.flows[text] = reader.byLine
	}
	bestScore := -1
	for _, value := range r.flows[text][line] {
		switch score := commonEnd(value.path, l.path); {
		case !strings.EqualFold(value.text, l.node.Text): // True is printed for true
		case score > bestScore:
			best = value
			bestScore = score
		case score == bestScore:
			best = nil
		}
	}
	return best
}

type flowReader struct {
	content string
	starts  []int
	byLine  map[int][]*flowValue
	// open is the latest value, which ends where the next node starts.
	open *flowValue
	// line, column and offset are those of the latest node.
	line   int
	column int
	offset int
}

func (f *flowReader) read() {
	decoder := yaml.NewDecoder(strings.NewReader(f.content))
	for {
		var document yaml.Node
		if decoder.Decode(&document) != nil { // the end, or a text that only another reader takes
			f.close(len(f.content))
			return
		}
		f.visit(document.Content[0], nil, nil, false)
	}
}

// visit takes a node with its key, which may be nil.
func (f *flowReader) visit(node, key *yaml.Node, path []string, inBrackets bool) {
	first := node
	if key != nil {
		first = key
	}
	start := f.seek(first)
	f.close(start)
	inBrackets = inBrackets || node.Style&yaml.FlowStyle != 0
	switch node.Kind {
	case yaml.SequenceNode:
		for i, item := range node.Content {
			f.visit(item, nil, append(slices.Clip(path), strconv.Itoa(i)), inBrackets)
		}
	case yaml.MappingNode:
		target := patchTarget(node)
		for pair := range slices.Chunk(node.Content, 2) {
			inner := append(slices.Clip(path), pair[0].Value)
			if target != nil && pair[0].Value == "value" {
				inner = target
			}
			f.visit(pair[1], pair[0], inner, inBrackets)
		}
	case yaml.ScalarNode:
		if inBrackets {
			f.open = &flowValue{path: path, text: node.Value, start: start}
			f.byLine[first.Line] = append(f.byLine[first.Line], f.open)
		}
	}
}

// patchTarget returns the path that a mapping names if it is an operation of a JSON patch, or nil.
func patchTarget(mapping *yaml.Node) []string {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pointer, isPointer := strings.CutPrefix(pair[1].Value, "/"); isPointer && pair[0].Value == "path" {
			return strings.Split(pointer, "/")
		}
	}
	return nil
}

func (f *flowReader) close(next int) {
	if f.open != nil {
		written := f.content[f.open.start:max(next, f.open.start)]
		f.open.end = f.open.start + len(strings.TrimRight(written, " \t\r\n,]}-"))
	}
	f.open = nil
}

// seek returns the offset of a node. Nodes come in the order of the text.
func (f *flowReader) seek(node *yaml.Node) int {
	if node.Line != f.line {
		f.line = node.Line
		f.column = 1
		f.offset = min(f.starts[min(node.Line, len(f.starts))-1], len(f.content))
	}
	for ; f.column < node.Column; f.column++ {
		_, size := utf8.DecodeRuneInString(f.content[f.offset:])
		f.offset += size
	}
	return f.offset
}
