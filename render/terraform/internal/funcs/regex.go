package funcs

import (
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/limit"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// replace takes a search text between slashes as a regular expression.
func replace(c *value.Context, args []cty.Value) (cty.Value, error) {
	text := args[0].AsString()
	search := args[1].AsString()
	replacement := args[2].AsString()
	if len(search) < 2 || search[0] != '/' || search[len(search)-1] != '/' {
		c.Budget.ReserveEach(strings.Count(text, search), len(replacement))
		return cty.StringVal(strings.ReplaceAll(text, search, replacement)), nil
	}
	source := search[1 : len(search)-1]
	checkSearch(c, source, text)
	pattern, err := regexp.Compile(source)
	if err != nil {
		return cty.NilVal, err
	}
	matches := countMatches(c, pattern, text)
	c.Budget.ReserveEach(matches, len(replacement))
	c.Budget.Reserve(strings.Count(replacement, "$") * len(text))
	return cty.StringVal(pattern.ReplaceAllString(text, replacement)), nil
}

// checkSearch ends the run if one search could take too long.
func checkSearch(c *value.Context, pattern, text string) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err == nil && programSize(tree)*len(text) > limit.RegexWork {
		c.Budget.Exceed(render.Errorf(c.At, render.CodeLimit,
			"the pattern and its text are past the size limit for a search"))
	}
}

func programSize(tree *syntax.Regexp) int {
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, part := range tree.Sub {
		size += programSize(part)
	}
	return size * max(1, tree.Min, tree.Max)
}

// countMatches counts a step for each match.
func countMatches(c *value.Context, pattern *regexp.Regexp, text string) (matches int) {
	pattern.ReplaceAllStringFunc(text, func(string) string {
		matches++
		c.Budget.Step()
		return ""
	})
	return matches
}

func guardRegex(c *value.Context, args []cty.Value) {
	checkSearch(c, args[0].AsString(), args[1].AsString())
}

func guardRegexAll(c *value.Context, args []cty.Value) {
	checkSearch(c, args[0].AsString(), args[1].AsString())
	if pattern, err := regexp.Compile(args[0].AsString()); err == nil {
		c.Budget.ReserveEach(countMatches(c, pattern, args[1].AsString()), (1+pattern.NumSubexp())*budget.ItemSize)
	}
}
