package project

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/parseerror"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/render"
)

// codeConfiguration is that of every message about a configuration.
const codeConfiguration = "configuration"

// parseConfig reads the text of a configuration, which messages call by the name.
func parseConfig(name, text string) (*Config, render.Diagnostics) {
	c := &checker{name: name}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, c.fromLibrary(err, text)
	}
	root := &yaml.Node{Kind: yaml.MappingNode, Line: 1, Column: 1}
	if len(document.Content) > 0 {
		root = document.Content[0]
	}
	// A later format may have other keys, so its version is the one thing to say.
	c.version(root)
	if c.problems == nil {
		c.value(root, reflect.TypeFor[Config](), "", "the file")
	}
	if c.problems != nil {
		return nil, c.problems
	}
	var file Config
	if err := root.Decode(&file); err != nil {
		return nil, c.fromLibrary(err, text)
	}
	if len(file.Targets) == 0 {
		c.fail(root, "there is no target")
		c.hint("`kubeplain init --force` writes one for the sources that it finds")
		return nil, c.problems
	}
	return &file, nil
}

// checker compares the text with the types, for messages with a position and a suggestion. It makes a list of one
// value that stands for a list.
type checker struct {
	name     string
	problems render.Diagnostics
}

func (c *checker) fail(at *yaml.Node, format string, args ...any) {
	c.problems = append(
		c.problems,
		*render.Errorf(render.Range{File: c.name, Line: at.Line, Column: at.Column}, codeConfiguration, format,
			args...),
	)
}

// hint says how to fix the last problem.
func (c *checker) hint(format string, args ...any) {
	c.problems[len(c.problems)-1].Hint = fmt.Sprintf(format, args...)
}

func (c *checker) fromLibrary(err error, text string) render.Diagnostics {
	line, cause := parseerror.YAML(err, text)
	c.fail(&yaml.Node{Line: line}, "this is not valid YAML: %v", cause)
	// The reader of manifests knows more causes, such as those of pasted text.
	limits := budget.New(context.Background(), budget.DefaultLimits())
	if _, _, problems := manifest.ReadFirstValue(limits, rendered.FromFile(c.name, text)); problems.HasErrors() {
		c.hint("%s", problems[len(problems)-1].Hint)
	}
	return c.problems
}

func (c *checker) version(root *yaml.Node) {
	for pair := range slices.Chunk(root.Content, 2) {
		if root.Kind != yaml.MappingNode || pair[0].Value != "version" {
			continue
		}
		if number, err := strconv.Atoi(pair[1].Value); err != nil || number < 1 || pair[1].Tag != "!!int" {
			c.fail(pair[1], "the version must be the number %d", FormatVersion)
		} else if number > FormatVersion {
			c.fail(pair[1], "the file has version %d, and this release reads up to %d", number, FormatVersion)
			c.hint("upgrade kubeplain")
		}
		return
	}
	c.fail(root, "the file has no version")
	c.hint("start it with the line `version: %d`", FormatVersion)
}

func (c *checker) value(node *yaml.Node, want reflect.Type, enum, what string) {
	switch {
	case node.Kind == yaml.AliasNode:
		c.refuseAliases(node, 0)
	case node.Tag == "!!null":
	case want == reflect.TypeFor[yaml.Node]():
		if c.is(node, yaml.MappingNode, what, "a map of names to values") {
			c.refuseAliases(node, 0)
		}
	case want.Kind() == reflect.Struct || want.Kind() == reflect.Map:
		if c.is(node, yaml.MappingNode, what, "a map") {
			c.entries(node, want)
		}
	case want.Kind() == reflect.Slice:
		if node.Kind == yaml.ScalarNode {
			only := *node
			*node = yaml.Node{
				Kind:    yaml.SequenceNode,
				Line:    node.Line,
				Column:  node.Column,
				Content: []*yaml.Node{&only},
			}
		}
		if c.is(node, yaml.SequenceNode, what, "one value or a list, such as [a, b]") {
			for _, item := range node.Content {
				c.value(item, want.Elem(), "", "an item of "+what)
			}
		}
	case want.Kind() == reflect.Pointer && node.Tag != "!!bool":
		c.fail(node, "%s must be true or false", what)
	case c.is(node, yaml.ScalarNode, what, "one value") && enum != "" &&
		!slices.Contains(strings.Fields(enum), node.Value):
		c.fail(node, "%s must be one of %s", what, strings.ReplaceAll(enum, " ", ", "))
	}
}

func (c *checker) is(node *yaml.Node, kind yaml.Kind, what, expected string) bool {
	if node.Kind != kind {
		c.fail(node, "%s must be %s", what, expected)
	}
	return node.Kind == kind
}

func (c *checker) entries(node *yaml.Node, want reflect.Type) {
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		value := pair[1]
		if want.Kind() == reflect.Map {
			if want.Elem().Kind() != reflect.String && !isName(key.Value) {
				c.fail(key, "%q cannot name a folder", key.Value)
				c.hint("use letters, digits, - and _")
			}
			c.value(value, want.Elem(), "", key.Value)
			continue
		}
		fields := keysOf(want)
		if field, known := fields[key.Value]; known {
			c.value(value, field.Type, field.Tag.Get("enum"), key.Value)
		} else if nearest := suggest.Nearest(key.Value, maps.Keys(fields)); nearest != "" {
			c.fail(key, "there is no key %q", key.Value)
			c.hint("did you mean %q?", nearest)
		} else {
			c.fail(key, "there is no key %q", key.Value)
			c.hint("the keys here are %s", strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
	}
}

// refuseAliases keeps each map of variables whole in itself, so that it can be read as a file of its own.
func (c *checker) refuseAliases(node *yaml.Node, depth int) {
	if node.Kind == yaml.AliasNode {
		c.fail(node, "aliases are not read in this file")
		c.hint("put shared values in a file, and name it under varFiles")
	} else if err := budget.Nest(depth); err != nil {
		c.fail(node, "%v", err)
		return
	}
	for _, child := range node.Content {
		c.refuseAliases(child, depth+1)
	}
}

func keysOf(structure reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for field := range structure.Fields() {
		if field.Anonymous {
			maps.Copy(fields, keysOf(field.Type))
		} else if key := field.Tag.Get("yaml"); key != "-" {
			fields[key] = field
		}
	}
	return fields
}

func isName(text string) bool { return text != "" && ToName(text) == text }

// ToName makes a text fit to name a target or an environment.
func ToName(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '-'
	}, text)
}
