package manifest

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// jsonReader reads what JSON allows and YAML does not: surrogate pairs, long keys, one value after another.
type jsonReader struct {
	budget     *budget.Budget
	text       string
	tokens     *json.Decoder
	counted    int
	line       int
	spans      []rendered.Span
	duplicates []duplicate
}

// readJSON returns the values of a JSON stream whose first line has the given number.
func readJSON(budget *budget.Budget, text string, firstLine int, spans []rendered.Span) ([]*Node, []duplicate, error) {
	r := &jsonReader{
		budget: budget,
		text:   text,
		tokens: json.NewDecoder(strings.NewReader(text)),
		line:   firstLine,
		spans:  spans,
	}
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
	r.budget.Step()
	start := r.counted
	token, err := r.next()
	if err := errors.Join(err, budget.Nest(depth)); err != nil {
		return nil, err
	}
	node := &Node{Line: int32(r.line)}
	switch token := token.(type) {
	case string:
		node.Kind = String
		node.Text = token
	case bool:
		node.Kind = Bool
		node.Text = NewBool(token).Text
	case json.Number:
		node.Kind, node.Text = resolve(string(token))
		if node.Kind != Number {
			return nil, errors.New("the number is too large")
		}
	case json.Delim:
		node.Kind = List
		if token == '{' {
			node.Kind = Map
		}
		return node, r.members(node, depth)
	}
	node.Marks = marksIn(r.spans, start, r.counted)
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
		node.Marks |= first.Marks
		if earlier := fields.write(first.Text, value); earlier != nil {
			r.duplicates = append(r.duplicates, duplicate{node, first.Text, int(earlier.Line), int(value.Line)})
		}
	}
	node.Mark(node.Marks)
	_, err := r.next()
	return err
}
