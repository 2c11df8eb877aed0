package manifest

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/kubeplain/kubeplain/render"
)

// jsonReader reads what JSON allows and YAML does not: surrogate pairs, long keys, one value after another.
type jsonReader struct {
	budget     *render.Budget
	text       string
	tokens     *json.Decoder
	counted    int
	line       int
	duplicates []duplicate
}

// readJSON returns the values of a JSON stream whose first line has the given number.
func readJSON(budget *render.Budget, text string, firstLine int) ([]*Node, []duplicate, error) {
	r := &jsonReader{budget: budget, text: text, tokens: json.NewDecoder(strings.NewReader(text)), line: firstLine}
	r.tokens.UseNumber()
	var values []*Node
	for r.tokens.More() {
		value, err := r.value(0)
		if err != nil {
			return nil, nil, &lineError{r.line, err}
		}
		values = append(values, value)
	}
	if _, err := r.next(); !errors.Is(err, io.EOF) {
		return nil, nil, &lineError{r.line, errors.New("text follows the JSON value")}
	}
	return values, r.duplicates, nil
}

func (r *jsonReader) next() (json.Token, error) {
	token, err := r.tokens.Token()
	offset := int(r.tokens.InputOffset())
	r.line += strings.Count(r.text[r.counted:offset], "\n")
	r.counted = offset
	return token, err
}

func (r *jsonReader) value(depth int) (*Node, error) {
	token, err := r.next()
	if err := errors.Join(err, render.Nest(depth), r.budget.Step(20), r.budget.Alloc(nodeSize)); err != nil {
		return nil, err
	}
	node := &Node{Line: int32(r.line)}
	switch token := token.(type) {
	case string:
		node.Kind, node.Text = String, token
	case bool:
		node.Kind, node.Text = Bool, NewBool(token).Text
	case json.Number:
		if node.Kind, node.Text = resolve(string(token)); node.Kind != Number {
			return nil, errors.New("the number is too large")
		}
	case json.Delim:
		node.Kind = List
		if token == '{' {
			node.Kind = Map
		}
		return node, r.members(node, depth)
	}
	return node, nil
}

func (r *jsonReader) members(node *Node, depth int) error {
	fields := fieldSet{node: node}
	for r.tokens.More() {
		first, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		if node.Kind == List {
			node.Items = append(node.Items, first)
			continue
		}
		value, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		value.Line = first.Line
		if earlier := fields.write(first.Text, value); earlier != nil {
			r.duplicates = append(r.duplicates, duplicate{first.Text, int(earlier.Line), int(value.Line)})
		}
	}
	_, err := r.next()
	return err
}
