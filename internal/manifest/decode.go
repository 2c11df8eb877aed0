package manifest

import (
	"encoding/base64"
	"errors"
	"slices"

	yaml "go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/parseerror"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

var errSyntax = errors.New("the library refuses the text")

// lineError is a fault at a line of the rendered text.
type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return e.err.Error() }
func (e *lineError) Unwrap() error { return e.err }

// duplicate is a key that a map has twice.
type duplicate struct {
	parent *Node
	key    string
	// first and second are lines.
	first  int
	second int
}

// decoder reads one YAML document of any form. The library supplies syntax and lines; types and merges follow
// sigs.k8s.io/yaml, which has no lines to give.
type decoder struct {
	budget     *budget.Budget
	lineOffset int
	// spans are the marked parts of the text, and marks what they mean for each node of the library's tree.
	spans      []rendered.Span
	marks      map[*yaml.Node]rendered.Marks
	duplicates []duplicate
	// aliased is the line of the alias being expanded, or 0.
	aliased int
	// made counts the keys and values so far, and copied those that aliases made.
	made, copied int
}

func (d *decoder) document(text string) (*Node, error) {
	value, err := d.parse(text)
	if errors.Is(err, errSyntax) {
		return d.parseAsKubectl(text)
	}
	return value, err
}

func (d *decoder) parse(text string) (*Node, error) {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil {
		return nil, errSyntax
	}
	if len(document.Content) == 0 {
		return &Node{}, nil
	}
	d.marks = marksOf(&document, text, d.spans)
	return d.node(document.Content[0], 0)
}

// parseAsKubectl gives the verdict of kubectl's own parser on a text that the other refused.
func (d *decoder) parseAsKubectl(text string) (*Node, error) {
	converted, err := kubeyaml.YAMLToJSON([]byte(text))
	if err == nil {
		values, _, err := readJSON(d.budget, string(converted), d.lineOffset+1, nil)
		if err != nil {
			return nil, err
		}
		values[0].Mark(marksIn(d.spans, 0, len(text)))
		return values[0], nil
	}
	line, cause := parseerror.YAML(err, text)
	if parseerror.IsTooDeep(cause) {
		cause = budget.Nest(budget.MaxNesting + 1)
	}
	return nil, &lineError{d.lineOffset + line, cause}
}

func (d *decoder) line(source *yaml.Node) int { return d.lineOffset + source.Line }

func (d *decoder) fail(source *yaml.Node, message string) error {
	return &lineError{d.line(source), errors.New(message)}
}

func (d *decoder) node(source *yaml.Node, depth int) (*Node, error) {
	d.budget.Step()
	if err := errors.Join(budget.Nest(depth), d.count()); err != nil {
		return nil, &lineError{max(d.aliased, d.line(source)), err}
	}
	node := &Node{Line: int32(d.line(source)), Marks: d.marks[source]}
	switch source.Kind {
	case yaml.AliasNode:
		if d.aliased == 0 {
			d.aliased = d.line(source)
			defer func() { d.aliased = 0 }()
		}
		return d.node(source.Alias, depth+1)
	case yaml.SequenceNode:
		node.Kind = List
		node.Items = make([]*Node, len(source.Content))
		for i, item := range source.Content {
			var err error
			if node.Items[i], err = d.node(item, depth+1); err != nil {
				return nil, err
			}
		}
		return node, nil
	case yaml.MappingNode:
		node.Kind = Map
		return node, d.fields(node, source, depth)
	default:
		return node, d.scalar(node, source)
	}
}

// count applies kubectl's limit on the share of copies, which falls from 99% to 10% as a document grows.
func (d *decoder) count() error {
	const small = 400_000
	const large = 4_000_000
	d.made++
	if d.aliased == 0 {
		return nil
	}
	d.copied++
	share := 0.99 - 0.89*float64(min(max(d.made, small), large)-small)/(large-small)
	if d.made > 1000 && float64(d.copied) > share*float64(d.made) {
		return render.Errorf(render.Range{}, render.CodeLimit,
			"the document is past kubectl's limit on what aliases may copy").
			WithHint("write out some of the aliases that stand inside anchored values")
	}
	return nil
}

func (d *decoder) scalar(node *Node, source *yaml.Node) error {
	node.Kind = String
	node.Text = source.Value
	tagged := source.Style&yaml.TaggedStyle != 0
	switch wanted, typed := kindOfTag(source.Tag); {
	case source.Style == 0:
		node.Kind, node.Text = resolve(source.Value)
	case tagged && typed:
		node.Kind, node.Text = resolve(source.Value)
		if node.Kind != wanted {
			return d.fail(source, "the value does not fit its tag "+source.Tag)
		}
	case tagged && source.Tag == "!!binary":
		data, err := base64.StdEncoding.DecodeString(source.Value)
		if err != nil {
			return d.fail(source, "the !!binary value is not base64")
		}
		node.Text = string([]rune(string(data)))
	}
	if node.Kind == Number && !isFinite(node.Text) {
		return d.fail(source, "JSON has no infinity or NaN")
	}
	return nil
}

func kindOfTag(tag string) (Kind, bool) {
	switch tag {
	case "!!int", "!!float":
		return Number, true
	case "!!bool":
		return Bool, true
	}
	return Null, tag == "!!null"
}

// fields fills a map in order of writing, so that a merge overrides the keys above it, as it does for kubectl.
func (d *decoder) fields(node *Node, source *yaml.Node, depth int) error {
	fields := fieldSet{node: node}
	var keyMarks rendered.Marks
	for i := 0; i < len(source.Content); i += 2 {
		keyNode := source.Content[i]
		valueNode := source.Content[i+1]
		value, err := d.node(valueNode, depth+1)
		if err != nil {
			return err
		}
		if keyNode.Tag == "!!merge" && keyNode.Value == "<<" {
			if !fields.merge(value) {
				return d.fail(valueNode, "<< takes a map or a list of maps")
			}
			continue
		}
		key, err := d.key(keyNode, depth)
		if err != nil {
			return err
		}
		value.Line = int32(d.line(keyNode))
		keyMarks |= d.marks[keyNode] | d.marks[keyNode.Alias]
		if earlier := fields.write(key, value); earlier != nil && d.aliased == 0 {
			d.duplicates = append(d.duplicates, duplicate{node, key, int(earlier.Line), int(value.Line)})
		}
	}
	node.Mark(keyMarks | node.Marks)
	return nil
}

func (d *decoder) key(source *yaml.Node, depth int) (string, error) {
	if source.Kind == yaml.AliasNode {
		source = source.Alias
	}
	if source.Kind != yaml.ScalarNode {
		return "", d.fail(source, "a map or list stands where a key must")
	}
	if source.Style != 0 {
		node, err := d.node(source, depth)
		if err != nil {
			return "", err
		}
		return node.Text, nil
	}
	if err := d.count(); err != nil {
		return "", &lineError{d.aliased, err}
	}
	key, ok := resolveKey(source.Value)
	if !ok {
		return "", d.fail(source, "a key is null or too large a number")
	}
	return key, nil
}

// fieldSet builds a map in which a later field replaces an earlier one.
type fieldSet struct {
	node   *Node
	index  map[string]int
	merged map[string]bool
}

// write sets a field, and returns the value that an earlier write gave the key.
func (s *fieldSet) write(key string, value *Node) (earlier *Node) {
	if s.index == nil {
		s.index = map[string]int{}
	}
	at, present := s.index[key]
	if !present {
		s.index[key] = len(s.node.Fields)
		s.node.Fields = append(s.node.Fields, Field{key, value})
		return nil
	}
	earlier = s.node.Fields[at].Value
	s.node.Fields[at].Value = value
	if s.merged[key] {
		delete(s.merged, key)
		return nil
	}
	return earlier
}

// merge takes in the value of a << key. Of a list of maps, the first wins.
func (s *fieldSet) merge(value *Node) bool {
	sources := []*Node{value}
	if value.Kind == List {
		sources = value.Items
	}
	if s.merged == nil {
		s.merged = map[string]bool{}
	}
	for _, source := range slices.Backward(sources) {
		if source.Kind != Map {
			return false
		}
		s.node.Marks |= source.Marks
		for _, field := range source.Fields {
			s.write(field.Key, field.Value)
			s.merged[field.Key] = true
		}
	}
	return true
}
