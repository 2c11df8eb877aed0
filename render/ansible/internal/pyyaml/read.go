// Package pyyaml reads and writes YAML as PyYAML does under Ansible, and reads the JSON that Ansible accepts in its
// place.
//
// [Read] gives trees of [Node] with their lines, and [Dump] writes Python values.
package pyyaml

import (
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/parseerror"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// maxNodes keeps the trees of one text within the memory of a small machine.
const maxNodes = 2_000_000

// mostNodes returns about how many nodes a text can have at most.
func mostNodes(text string) (count int) {
	for _, mark := range []string{",", ": ", ":\n", "- ", "-\n", "[", "{", "?"} {
		count += strings.Count(text, mark)
	}
	return count
}

func checkSize(file, text string) error {
	if len(text) > maxNodes && mostNodes(text) > maxNodes {
		return new(render.Diagnose(py.LimitError("limit of %d values in one YAML or JSON text", maxNodes),
			render.Range{File: file}, ""))
	}
	return nil
}

// ReadOne reads a file as Ansible's loader does: as JSON if it is that, else as at most one YAML document.
// An empty file gives a null. The error is a *[render.Diagnostic].
func ReadOne(file, text string) (*Node, error) {
	if node, err := ReadJSON(text); err == nil {
		return node, nil
	}
	documents, err := Read(file, text)
	switch {
	case err != nil:
		return nil, err
	case len(documents) == 0:
		return &Node{Line: 1, Column: 1}, nil
	case len(documents) > 1:
		return nil, render.Errorf(render.Range{File: file, Line: documents[1].Line}, render.CodeSyntax,
			"expected one YAML document, but a second starts here")
	}
	return documents[0], nil
}

// Read reads all the documents of a text. The error is a *[render.Diagnostic].
func Read(file, text string) (documents []*Node, err error) {
	if err := checkSize(file, text); err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	r := reader{file: file, anchors: map[*yaml.Node]*Node{}}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, syntaxError(file, text, err)
		}
		r.anchorLines = map[string]int{}
		node, err := r.node(document.Content[0], 0)
		if err != nil {
			return nil, err
		}
		documents = append(documents, node)
	}
}

func syntaxError(file, text string, err error) error {
	line, cause := parseerror.YAML(err, text)
	at := render.Range{File: file, Line: line}
	if parseerror.IsTooDeep(cause) {
		return new(render.Diagnose(budget.Nest(budget.MaxNesting+1), at, ""))
	}
	return render.Errorf(at, render.CodeSyntax, "this is not valid YAML: %v", cause)
}

// maxMerged bounds the entries that merge keys copy in one file.
const maxMerged = 5_000_000

type reader struct {
	file string
	// anchors has nil for a node that is still being read.
	anchors map[*yaml.Node]*Node
	// anchorLines has the names of the anchors in the current document.
	anchorLines map[string]int
	// openAnchors counts the anchors around the node that is being read.
	openAnchors int
	merged      int
}

func (r *reader) at(source *yaml.Node) render.Range {
	return render.Range{File: r.file, Line: source.Line, Column: source.Column}
}

func (r *reader) node(source *yaml.Node, depth int) (node *Node, err error) {
	if source.Kind == yaml.AliasNode {
		node = r.anchors[source.Alias]
		if node != nil {
			return node, nil
		}
		depth = budget.MaxNesting + 1 // it contains itself
	}
	if err := budget.Nest(depth); err != nil {
		return nil, new(render.Diagnose(err, r.at(source), ""))
	}
	if first, repeats := r.anchorLines[source.Anchor]; repeats {
		const message = "this anchor is defined a second time, which PyYAML refuses; the first is %d lines above"
		return nil, render.Errorf(r.at(source), render.CodeSyntax, message, source.Line-first).
			WithHint("rename one of them")
	}
	if source.Anchor != "" {
		r.anchorLines[source.Anchor] = source.Line
		r.openAnchors++
	}
	node = &Node{Line: source.Line, Column: source.Column, Unsafe: source.Tag == "!unsafe", repeats: r.openAnchors > 0}
	switch {
	case source.Kind == yaml.ScalarNode:
		err = r.scalar(source, node)
	case source.Tag != "!!map" && source.Tag != "!!seq" && !node.Unsafe:
		err = r.unknownTag(source)
	case source.Kind == yaml.MappingNode:
		err = r.mapping(source, node, depth)
	default:
		node.Kind = Sequence
		node.Items = make([]*Node, len(source.Content))
		for i := 0; i < len(node.Items) && err == nil; i++ {
			node.Items[i], err = r.node(source.Content[i], depth+1)
		}
	}
	if source.Anchor != "" {
		r.openAnchors--
		r.anchors[source] = node
	}
	return node, err
}

// unknownTag does not quote the tag, which may be a password that starts with an exclamation mark.
func (r *reader) unknownTag(source *yaml.Node) error {
	return render.Errorf(r.at(source), render.CodeSyntax, "the value has a YAML tag that is not supported here").
		WithHint("if it is meant as text, put the value in quotes")
}

func (r *reader) scalar(source *yaml.Node, node *Node) error {
	tag := source.Tag
	node.Block = source.Style&yaml.LiteralStyle != 0
	if source.Style == 0 {
		tag = resolve(source.Value)
	} else {
		node.Vault = tag == "!vault" || tag == "!vault-encrypted"
		if node.Vault || node.Unsafe {
			tag = tagString
		}
	}
	var valid bool
	node.Value, valid = construct(tag, source.Value)
	if valid {
		return nil
	}
	if source.Style&yaml.TaggedStyle != 0 {
		return r.unknownTag(source)
	}
	return render.Errorf(r.at(source), render.CodeSyntax, "YAML reads this value as %s, but it is not a valid one",
		tag).
		WithHint("if it is meant as text, put it in quotes")
}

func (r *reader) mapping(source *yaml.Node, node *Node, depth int) error {
	var merged Node
	keys := make([]*Node, 0, len(source.Content)/2)
	values := make([]*Node, 0, len(source.Content)/2)
	for i := 0; i < len(source.Content); i += 2 {
		var key *Node
		var err error
		if written := source.Content[i]; written.Tag != tagMerge {
			key, err = r.node(written, depth+1)
			if err != nil {
				return err
			}
			if key.Kind != Scalar {
				return render.Errorf(r.at(written), render.CodeSyntax, "a list or dictionary cannot be a key").
					WithHint(`a value that starts with {{ needs quotes around it: "{{ name }}"`)
			}
		}
		value, err := r.node(source.Content[i+1], depth+1)
		if err == nil && key == nil {
			err = r.merge(&merged, value, source.Content[i])
		} else {
			keys = append(keys, key)
			values = append(values, value)
		}
		if err != nil {
			return err
		}
	}
	node.setEntries(slices.Insert(keys, 0, merged.Keys...), slices.Insert(values, 0, merged.Items...))
	return nil
}

// merge adds the entries that a merge key names to those of a node.
func (r *reader) merge(into, value *Node, at *yaml.Node) error {
	sources := []*Node{value}
	if value.Kind == Sequence {
		sources = value.Items
	}
	for i := len(sources) - 1; i >= 0; i-- {
		if sources[i].Kind != Mapping {
			return render.Errorf(r.at(at), render.CodeSyntax, "<< needs a dictionary, or a list of them")
		}
		r.merged += len(sources[i].Keys)
		if r.merged > maxMerged {
			return new(render.Diagnose(py.LimitError("limit of %d merged keys", maxMerged), r.at(at), ""))
		}
		into.Keys = append(into.Keys, sources[i].Keys...)
		into.Items = append(into.Items, sources[i].Items...)
	}
	return nil
}
