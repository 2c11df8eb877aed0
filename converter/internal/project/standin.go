package project

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
)

// StandIn is a Jinja expression that answers for a plugin that is never run. One of Filter, Test and Lookup names it.
// The expression sees value (the subject, or a lookup's first term), args, kwargs and the variables of the caller.
type StandIn struct {
	Filter     string `yaml:"filter"`
	Test       string `yaml:"test"`
	Lookup     string `yaml:"lookup"`
	Expression string `yaml:"expression"`
	// At is where the expression is written, for messages. It may be empty.
	At render.Range `yaml:"-"`
}

// ParseStandIn reads KIND:NAME=EXPRESSION. Its error quotes nothing, since the expression may be a password.
func ParseStandIn(argument string) (StandIn, error) {
	plugin, expression, _ := strings.Cut(argument, "=")
	kind, name, _ := strings.Cut(plugin, ":")
	standIn := StandIn{Expression: expression}
	switch kind {
	case "filter":
		standIn.Filter = name
	case "test":
		standIn.Test = name
	case "lookup":
		standIn.Lookup = name
	}
	if _, err := standIn.Resolve(); err != nil {
		return standIn, errors.New(
			"--stand-in takes filter:NAME=EXPRESSION, test:NAME=EXPRESSION or lookup:NAME=EXPRESSION",
		)
	}
	return standIn, nil
}

// UnmarshalYAML also notes the line of the expression.
func (s *StandIn) UnmarshalYAML(node *yaml.Node) error {
	type fields StandIn
	s.At = render.Range{File: ConfigName, Line: node.Line}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Value == "expression" {
			s.At.Line = pair[1].Line
		}
	}
	return node.Decode((*fields)(s))
}

// Resolve checks the stand-in, and returns it as renderers take it.
func (s StandIn) Resolve() (renderer.StandIn, error) {
	resolved := renderer.StandIn{Expression: s.Expression, At: s.At}
	named := 0
	for kind, name := range map[string]string{"filter": s.Filter, "test": s.Test, "lookup": s.Lookup} {
		if name != "" {
			named++
			resolved.Kind = kind
			resolved.Name = name
		}
	}
	switch {
	case named != 1 || strings.TrimSpace(s.Expression) == "":
		return resolved, render.Errorf(
			s.At,
			CodeUsage,
			"a stand-in needs an expression, and one of filter, test and lookup",
		)
	case strings.Contains(s.Expression, render.PlaceholderPrefix):
		return resolved, render.Errorf(s.At, CodeUsage, "the stand-in for %s still holds a placeholder", resolved.Name).
			WithHint("replace it with a Jinja expression")
	case strings.HasPrefix(strings.TrimSpace(s.Expression), "{{"):
		return resolved, render.Errorf(s.At, CodeUsage, "the stand-in for %s is a template", resolved.Name).
			WithHint("write the expression without {{ and }}")
	}
	resolved.At = cmp.Or(s.At, render.Range{File: "<--stand-in " + resolved.Name + ">", Line: 1})
	return resolved, nil
}
