// Package pyyaml reads and writes YAML as PyYAML does under Ansible, and reads the JSON that Ansible accepts in its
// place.
//
// [Read] gives trees of [Node] with their lines, and [Dump] writes Python values.
package pyyaml

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/parseerror"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Kind says which fields of a node are set.
type Kind uint8

// The kinds of node.
const (
	Scalar Kind = iota
	Sequence
	Mapping
)

// Node is a value with its place. An alias is the same node as its anchor, merge keys are applied, and of keys that
// repeat the last has won. A node never changes.
type Node struct {
	Kind Kind
	// Value is that of a scalar.
	Value py.Value
	// Items are those of a sequence, or the values of a mapping. Keys are scalars.
	Items, Keys []*Node
	Line        int
	Column      int
	// Unsafe and Vault are Ansible's tags. Unsafe holds for everything below the node.
	Unsafe, Vault bool
	// Block says that the scalar is a literal block, whose lines are those of the file from the next one on.
	Block bool
	// Protected is set on the root of a file that was vault data.
	Protected bool
}

// Get returns the value of a key, or nil.
func (n *Node) Get(key string) *Node {
	for i, candidate := range n.Keys {
		if candidate.Value == key {
			return n.Items[i]
		}
	}
	return nil
}

// Data returns the node as a Python value. Each scalar goes through the function, unless that is nil.
func (n *Node) Data(scalar func(node *Node, unsafe bool) py.Value) py.Value {
	return Converter(scalar)(n)
}

// longScalar is the length from which remembering a text's value is cheaper than looking at it again.
const longScalar = 256

// Converter returns [Node.Data] as a function whose results share the values of the nodes that they have in common.
func Converter(scalar func(node *Node, unsafe bool) py.Value) func(*Node) py.Value {
	type visit struct {
		node   *Node
		unsafe bool
	}
	done := map[visit]py.Value{} // an alias must not cost what its anchor did
	var convert func(n *Node, unsafe bool) py.Value
	convert = func(n *Node, unsafe bool) py.Value {
		unsafe = unsafe || n.Unsafe
		text, _ := n.Value.(string)
		if n.Kind == Scalar && scalar == nil {
			return n.Value
		}
		if n.Kind == Scalar && len(text) < longScalar {
			return scalar(n, unsafe)
		}
		if v, ok := done[visit{n, unsafe}]; ok {
			return v
		} else if n.Kind == Scalar {
			v = scalar(n, unsafe)
			done[visit{n, unsafe}] = v
			return v
		}
		items := make([]py.Value, len(n.Items))
		for i, item := range n.Items {
			items[i] = convert(item, unsafe)
		}
		var v py.Value = py.NewList(items...)
		if n.Kind == Mapping {
			dict := py.NewDict(len(items))
			for i, key := range n.Keys {
				dict.Set(key.Value, items[i])
			}
			v = dict
		}
		done[visit{n, unsafe}] = v
		return v
	}
	return func(n *Node) py.Value { return convert(n, false) }
}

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
	merged  int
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
	node = &Node{Line: source.Line, Column: source.Column, Unsafe: source.Tag == "!unsafe"}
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
	var merged, own [][2]*Node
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
			merged, err = r.merge(merged, value, source.Content[i])
		} else {
			own = append(own, [2]*Node{key, value})
		}
		if err != nil {
			return err
		}
	}
	node.setEntries(append(merged, own...))
	return nil
}

func (r *reader) merge(entries [][2]*Node, value *Node, at *yaml.Node) ([][2]*Node, error) {
	sources := []*Node{value}
	if value.Kind == Sequence {
		sources = value.Items
	}
	for i := len(sources) - 1; i >= 0; i-- {
		if sources[i].Kind != Mapping {
			return nil, render.Errorf(r.at(at), render.CodeSyntax, "<< needs a dictionary, or a list of them")
		}
		r.merged += len(sources[i].Keys)
		if r.merged > maxMerged {
			return nil, new(render.Diagnose(py.LimitError("limit of %d merged keys", maxMerged), r.at(at), ""))
		}
		for j, key := range sources[i].Keys {
			entries = append(entries, [2]*Node{key, sources[i].Items[j]})
		}
	}
	return entries, nil
}

// setEntries makes the node a mapping. A key that repeats keeps its first place and takes its last value.
func (n *Node) setEntries(entries [][2]*Node) {
	n.Kind = Mapping
	places := py.NewDict(len(entries))
	for _, entry := range entries {
		if place, repeats := places.Get(entry[0].Value); repeats {
			n.Items[place.(int)] = entry[1]
		} else {
			places.Set(entry[0].Value, len(n.Keys))
			n.Keys = append(n.Keys, entry[0])
			n.Items = append(n.Items, entry[1])
		}
	}
}
