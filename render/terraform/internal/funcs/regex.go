package funcs

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// replace takes a search text between slashes as a regular expression.
func replace(c *value.Context, args []cty.Value) (cty.Value, error) {
	text, search, replacement := args[0].AsString(), args[1].AsString(), args[2].AsString()
	if len(search) < 2 || search[0] != '/' || search[len(search)-1] != '/' {
		c.Check(c.Budget.AllocEach(strings.Count(text, search), len(replacement)))
		return cty.StringVal(strings.ReplaceAll(text, search, replacement)), nil
	}
	source := search[1 : len(search)-1]
	each := chargeRegex(c, source, text)
	pattern, err := regexp.Compile(source)
	if err != nil {
		return cty.NilVal, err
	}
	matches := countMatches(c, pattern, text, each)
	c.Check(c.Budget.AllocEach(matches, len(replacement)))
	c.Check(c.Budget.Fit(strings.Count(replacement, "$") * len(text)))
	c.Step(2 * matches * strings.Count(replacement, "$"))
	return cty.StringVal(pattern.ReplaceAllString(text, replacement)), nil
}

// chargeRegex charges for compiling a pattern and for one search. It returns the [overshoot].
func chargeRegex(c *value.Context, pattern, text string) int {
	// A Unicode class has hundreds of ranges, and a range that ignores case is read character by character.
	const classSteps, rangeSteps = 5_000, 400_000
	c.Step(value.NodeSteps*len(pattern) + classSteps*(strings.Count(pattern, `\p`)+strings.Count(pattern, `\P`)))
	if strings.Contains(pattern, "(?") && strings.Contains(pattern, "i") {
		for _, end := range strings.Split(pattern, "-")[1:] {
			if strings.HasPrefix(end, `\x{`) || end != "" && end[0] >= utf8.RuneSelf {
				c.Step(rangeSteps)
			}
		}
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0
	}
	c.Step(programSize(tree)*value.NodeSteps + scanSteps(tree, len(text)))
	return overshoot(pattern, tree, text)
}

// scanSteps is the cost of a search through this many bytes, at which few instructions are live at once.
func scanSteps(tree *syntax.Regexp, bytes int) int {
	return programSize(tree) * (1 + tree.MaxCap()/16) * bytes / 4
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

// overshoot returns the cost of what one of many searches may read beyond its match. With a choice and a repeat in
// the pattern, it may go as far as the repeat does before it settles for a short match, though few do.
func overshoot(pattern string, tree *syntax.Regexp, text string) int {
	hasChoice := slices.ContainsFunc([]string{"|", ")?", ")*", ")+", "){"}, func(mark string) bool { return strings.Contains(pattern, mark) })
	if !hasChoice || !strings.ContainsAny(pattern, "*+{") {
		return 0
	}
	reach := len(text)
	if !repeatsLineEnd(tree, false) {
		reach = 0
		for line := range strings.Lines(text) {
			reach = max(reach, len(line))
		}
	}
	return scanSteps(tree, reach)
}

func repeatsLineEnd(tree *syntax.Regexp, repeated bool) bool {
	switch tree.Op {
	case syntax.OpAnyChar:
		return repeated
	case syntax.OpLiteral:
		return repeated && slices.Contains(tree.Rune, '\n')
	case syntax.OpCharClass: // sorted pairs of a first and a last character
		i, isEnd := slices.BinarySearch(tree.Rune, '\n')
		return repeated && (isEnd || i%2 == 1)
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		repeated = true
	}
	return slices.ContainsFunc(tree.Sub, func(part *syntax.Regexp) bool { return repeatsLineEnd(part, repeated) })
}

// countMatches charges each match with the cost of its search.
func countMatches(c *value.Context, pattern *regexp.Regexp, text string, each int) (matches int) {
	pattern.ReplaceAllStringFunc(text, func(string) string {
		matches++
		c.Step(value.NodeSteps + each)
		return ""
	})
	return matches
}

func guardRegex(c *value.Context, args []cty.Value) {
	chargeRegex(c, args[0].AsString(), args[1].AsString())
}

func guardRegexAll(c *value.Context, args []cty.Value) {
	each := chargeRegex(c, args[0].AsString(), args[1].AsString())
	if pattern, err := regexp.Compile(args[0].AsString()); err == nil {
		allocItems(c, countMatches(c, pattern, args[1].AsString(), each)*(1+pattern.NumSubexp()))
	}
}
