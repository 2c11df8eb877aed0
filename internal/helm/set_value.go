package helm

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// value reads what follows an equals sign, with the comma after it.
func (p *setParser) value() (*manifest.Node, error) {
	switch {
	case p.Type == SetJSON:
		return p.jsonValue()
	case p.Type == SetLiteral || p.atEnd():
		text, _ := p.until("")
		return derived(text, p.Value), nil
	case !p.skip('{'):
		text, _ := p.until(",")
		return p.scalar(text)
	}
	list := manifest.NewList().From(p.Value)
	for {
		text, stop := p.until(",}")
		if stop == 0 {
			return nil, errors.New("a value that starts with { is a list, and has no }")
		}
		item, err := p.scalar(text)
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, item)
		if stop == '}' {
			p.skip(',')
			return list, nil
		}
	}
}

func (p *setParser) scalar(text string) (*manifest.Node, error) {
	p.values.budget.Step()
	node := manifest.NewString(text)
	integer, notInteger := strconv.ParseInt(text, 10, 64)
	switch {
	case p.Type == SetFile:
		content, err := p.ReadFile(text)
		if err != nil {
			return nil, err
		}
		content.Mark(p.Value.Marks)
		return content, nil
	case p.Type == SetString:
	case strings.EqualFold(text, "true"), strings.EqualFold(text, "false"):
		node = manifest.NewBool(strings.EqualFold(text, "true"))
	case strings.EqualFold(text, "null"):
		node = &manifest.Node{}
	case notInteger == nil && (text == "0" || text[0] != '0'):
		node = manifest.NewInt(integer)
		p.values.integers[node] = true
	}
	return node.From(p.Value), nil
}

// jsonValue reads a JSON value. An empty one is null.
func (p *setParser) jsonValue() (*manifest.Node, error) {
	if p.skipSeparator() {
		return (&manifest.Node{}).From(p.Value), nil
	}
	rest := p.text[p.position:]
	if placeholder := placeholderPattern().FindString(rest); placeholder != "" && strings.HasPrefix(rest, placeholder) {
		p.position = len(p.text)
		return derived(placeholder, p.Value), nil
	}
	errInvalid := errors.New("the value is not valid JSON")
	var text json.RawMessage
	decoder := json.NewDecoder(strings.NewReader(rest))
	if decoder.Decode(&text) != nil {
		return nil, errInvalid
	}
	p.position += int(decoder.InputOffset())
	p.skipSeparator()
	// Only in an object is it read as JSON, and not as YAML.
	wrapped := &rendered.Document{Text: `{"value":` + string(text) + "}"}
	root, _, problems := manifest.ReadFirstValue(p.values.budget, wrapped)
	if problems.HasErrors() {
		return nil, errInvalid
	}
	root.Walk(func(node *manifest.Node) { node.From(p.Value) })
	roundNumbers(root)
	return root.Get("value"), nil
}

// skipSeparator passes white space, and reports whether the text then ends or has a comma, which it passes too.
func (p *setParser) skipSeparator() bool {
	p.position = len(p.text) - len(strings.TrimLeftFunc(p.text[p.position:], unicode.IsSpace))
	return p.atEnd() || p.skip(',')
}

var keyEscaper = strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`)

// integerSetters returns a setter for each int64 below a node, which a file of values would turn into a float64.
func (v *Values) integerSetters(node *manifest.Node, path string) (setters []string) {
	if v.integers[node] {
		return []string{strings.TrimPrefix(path, ".") + "=" + node.Text}
	}
	for index, item := range node.Items {
		setters = append(setters, v.integerSetters(item, path+"["+strconv.Itoa(index)+"]")...)
	}
	for _, field := range node.Fields {
		setters = append(setters, v.integerSetters(field.Value, path+"."+keyEscaper.Replace(field.Key))...)
	}
	return setters
}
