package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	yamlnode "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/parseerror"
	"github.com/kubeplain/kubeplain/render"
)

// GuardNumerals ends the run if a text has a run of digits that would take too long to read as a number.
func (c *Context) GuardNumerals(text string) {
	start := 0
	for end := range len(text) {
		if char := text[end]; (char < '0' || char > '9') && char != '.' && char != '_' {
			c.CheckNumeral(text[start:end])
			start = end + 1
		}
	}
	c.CheckNumeral(text[start:])
}

// FromJSON reads one JSON value, with numbers at full precision.
func (c *Context) FromJSON(text []byte) (cty.Value, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var data any
	if err := decoder.Decode(&data); err != nil {
		return cty.DynamicVal, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return cty.DynamicVal, errors.New("there is more text after the JSON value")
	}
	return c.FromData(data), nil
}

// FromData converts what encoding/json decoded, with json.Number for numbers.
func (c *Context) FromData(data any) cty.Value { return c.fromData(data, 0) }

func (c *Context) fromData(data any, depth int) cty.Value {
	c.Budget.Descend(depth)
	switch data := data.(type) {
	case string:
		return cty.StringVal(data)
	case bool:
		return cty.BoolVal(data)
	case json.Number:
		c.CheckNumeral(string(data))
		number, err := cty.ParseNumberVal(string(data))
		if err != nil { // only an exponent can be out of range
			c.Budget.Exceed(errNumberSize())
		}
		c.CheckNumber(number)
		return number
	case []any:
		items := make([]cty.Value, len(data))
		for i, item := range data {
			items[i] = c.fromData(item, depth+1)
		}
		return cty.TupleVal(items)
	case map[string]any:
		fields := make(map[string]cty.Value, len(data))
		for name, field := range data {
			fields[name] = c.fromData(field, depth+1)
		}
		return cty.ObjectVal(fields)
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// FromYAML reads the first document of a text as kubectl does.
func (c *Context) FromYAML(text string) (cty.Value, error) {
	c.GuardYAML(text)
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return cty.DynamicVal, err
	}
	return c.FromJSON(data)
}

// GuardYAML ends the run if a YAML text nests too deeply or its aliases expand too far.
// A text that is not valid passes, for its reader to refuse.
func (c *Context) GuardYAML(text string) {
	aliases := strings.Contains(text, "&") && strings.Contains(text, "*")
	openers := strings.Count(text, "[") + strings.Count(text, "{") + strings.Count(text, "- -") +
		strings.Count(text, "? ")
	if !aliases && openers < budget.MaxNesting/2 {
		return
	}
	var root yamlnode.Node
	if parseerror.IsTooDeep(yamlnode.Unmarshal([]byte(text), &root)) {
		c.Budget.Descend(budget.MaxNesting + 1)
	}
	c.measureYAML(&root, 0, &Size{})
}

func (c *Context) measureYAML(node *yamlnode.Node, depth int, size *Size) {
	c.count(depth, size)
	c.countText(node.Value, size)
	if node.Alias != nil {
		c.measureYAML(node.Alias, depth+1, size)
	}
	for _, child := range node.Content {
		c.measureYAML(child, depth+1, size)
	}
}

// YAMLProblem parts an error of the YAML reader into its line, or 1, and its cause.
func YAMLProblem(err error) (line int, cause string) {
	before, rest, found := strings.Cut(err.Error(), "yaml: line ")
	number, rest, _ := strings.Cut(rest, ": ")
	line, _ = strconv.Atoi(number)
	if !found {
		return 1, err.Error()
	}
	return line, before + rest
}

// ReadingError puts an error of the YAML or JSON reader at its line in a file.
func ReadingError(name, text string, err error) error {
	line, cause := YAMLProblem(err)
	var invalid *json.SyntaxError
	if errors.As(err, &invalid) {
		line = parseerror.JSONLine(invalid, text)
	}
	return render.Errorf(render.Range{File: name, Line: line}, render.CodeSyntax, "the file cannot be read: %s", cause)
}
