package project

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// varsText returns the vars of the settings as a variables file whose lines have the numbers that they have in the
// configuration's text. It is empty if there are none.
func (s *Settings) varsText(configuration string) string {
	if len(s.InlineVars.Content) == 0 {
		return ""
	}
	padding := strings.Repeat("\n", s.InlineVars.Line-1)
	// The library also counts these as line breaks, so the lines could not be cut out by number.
	if s.InlineVars.Style&yaml.FlowStyle != 0 || strings.ContainsAny(configuration, "\r\u0085\u2028\u2029") {
		spellNulls(&s.InlineVars)
		text, _ := yaml.Marshal(&s.InlineVars) // a node that was parsed can be written
		return padding + string(text)
	}
	first := s.InlineVars.Content[0]
	lines := strings.SplitAfter(configuration, "\n")[first.Line-1:]
	end := slices.IndexFunc(lines, func(line string) bool {
		content := strings.TrimLeft(line, " ")
		return strings.TrimSpace(content) != "" && content[0] != '#' && len(line)-len(content) < first.Column-1
	})
	if end >= 0 {
		lines = lines[:end]
	}
	return strings.Repeat("\n", first.Line-1) + strings.Join(lines, "")
}

// spellNulls writes out each null that was left empty, which the library would write as an empty string in braces.
func spellNulls(node *yaml.Node) {
	if node.Tag == "!!null" && node.Value == "" {
		node.Value = "null"
	}
	for _, child := range node.Content {
		spellNulls(child)
	}
}
