package pyyaml

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// ReadJSON reads a text as Python's json.loads does, with Ansible's forms for unsafe and encrypted strings.
func ReadJSON(text string) (*Node, error) {
	if err := checkSize("", text); err != nil {
		return nil, err
	}
	r := jsonReader{Decoder: json.NewDecoder(strings.NewReader(text)), text: text, line: 1}
	r.UseNumber()
	node, err := r.node(0)
	if err != nil {
		return nil, err
	}
	if _, err := r.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is more text after the value")
	}
	return node, nil
}

type jsonReader struct {
	*json.Decoder
	text    string
	line    int
	counted int
}

func (r *jsonReader) node(depth int) (*Node, error) {
	token, err := r.Token()
	if err != nil {
		return nil, err
	}
	offset := int(r.InputOffset())
	r.line += strings.Count(r.text[r.counted:offset], "\n")
	r.counted = offset
	node := &Node{Line: r.line, Column: 1, Value: token}
	switch token := token.(type) {
	case json.Number:
		var integer bool
		node.Value, integer = py.ParseInt(token.String(), 10)
		if !integer {
			node.Value, _ = py.ParseFloat(token.String())
		}
	case json.Delim:
		node.Value = nil
		return r.collection(node, token, depth+1)
	}
	return node, nil
}

func (r *jsonReader) collection(node *Node, opening json.Delim, depth int) (*Node, error) {
	if err := budget.Nest(depth); err != nil {
		return nil, err
	}
	var items []*Node
	for r.More() {
		item, err := r.node(depth)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, err := r.Token(); err != nil {
		return nil, err
	}
	if opening == '[' {
		node.Kind = Sequence
		node.Items = items
		return node, nil
	}
	keys := make([]*Node, len(items)/2)
	values := make([]*Node, len(keys))
	for i := range keys {
		keys[i] = items[2*i]
		values[i] = items[2*i+1]
	}
	if len(keys) == 1 && py.Is[string](items[1].Value) {
		items[1].Unsafe = items[0].Value == "__ansible_unsafe"
		items[1].Vault = items[0].Value == "__ansible_vault"
		if items[1].Unsafe || items[1].Vault {
			return items[1], nil
		}
	}
	node.setEntries(keys, values)
	return node, nil
}
