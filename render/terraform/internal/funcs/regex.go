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
	scan := chargeRegex(c, source, text)
	pattern, err := regexp.Compile(source)
	if err != nil {
		return cty.NilVal, err
	}
	matches := countMatches(c, pattern, text, scan)
	c.Check(c.Budget.AllocEach(matches, len(replacement)))
	c.Check(c.Budget.Fit(strings.Count(replacement, "$") * len(text)))
	c.Step(2 * matches * strings.Count(replacement, "$"))
	return cty.StringVal(pattern.ReplaceAllString(text, replacement)), nil
}

// chargeRegex charges for compiling a pattern and for the slowest search. It returns the cost of a common one.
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
	size := programSize(tree)
	scan := size * (1 + tree.MaxCap()/16) * len(text) / 8
	c.Step(size*value.NodeSteps + 5*scan)
	return scan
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

// countMatches charges for finding all matches. With a choice and a repeat in the pattern, each search may run to
// the end of the text before it settles for a short match, though few do.
func countMatches(c *value.Context, pattern *regexp.Regexp, text string, scan int) (matches int) {
	each := value.NodeSteps
	source := pattern.String()
	hasChoice := slices.ContainsFunc([]string{"|", ")?", ")*", ")+", "){"}, func(mark string) bool { return strings.Contains(source, mark) })
	if hasChoice && strings.ContainsAny(source, "*+{") {
		each += 2 * scan
	}
	pattern.ReplaceAllStringFunc(text, func(string) string {
		matches++
		c.Step(each)
		return ""
	})
	return matches
}

func guardRegex(c *value.Context, args []cty.Value) {
	chargeRegex(c, args[0].AsString(), args[1].AsString())
}

func guardRegexAll(c *value.Context, args []cty.Value) {
	scan := chargeRegex(c, args[0].AsString(), args[1].AsString())
	if pattern, err := regexp.Compile(args[0].AsString()); err == nil {
		allocItems(c, countMatches(c, pattern, args[1].AsString(), scan)*(1+pattern.NumSubexp()))
	}
}
