package funcs

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

func stringFunctions() table {
	return table{
		"chomp":       library(stdlib.ChompFunc).guarded(guardScan),
		"endswith":    predicate(strings.HasSuffix),
		"format":      library(stdlib.FormatFunc).with(prints).guarded(guardFormat(false)),
		"formatlist":  library(stdlib.FormatListFunc).guarded(guardFormat(true)),
		"indent":      library(stdlib.IndentFunc).guarded(guardIndent),
		"join":        library(stdlib.JoinFunc).with(prints).guarded(guardJoin),
		"lower":       textual(func(text string) (string, error) { return strings.ToLower(text), nil }),
		"regex":       library(stdlib.RegexFunc).guarded(guardRegex),
		"regexall":    library(stdlib.RegexAllFunc).guarded(guardRegexAll),
		"replace":     define(cty.String, replace, cty.String, cty.String, cty.String),
		"split":       library(stdlib.SplitFunc).guarded(guardSplit),
		"startswith":  predicate(strings.HasPrefix),
		"strcontains": predicate(strings.Contains),
		"strrev":      library(stdlib.ReverseFunc).guarded(guardScan),
		"substr":      library(stdlib.SubstrFunc).guarded(guardScan),
		"title":       library(stdlib.TitleFunc),
		"trim":        library(stdlib.TrimFunc).guarded(guardTrim),
		"trimprefix":  library(stdlib.TrimPrefixFunc),
		"trimspace":   library(stdlib.TrimSpaceFunc),
		"trimsuffix":  library(stdlib.TrimSuffixFunc),
		"upper":       textual(func(text string) (string, error) { return strings.ToUpper(text), nil }),
	}
}

func predicate(holds func(text, part string) bool) Function {
	return define(cty.Bool, func(_ *value.Context, args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(holds(args[0].AsString(), args[1].AsString())), nil
	}, cty.String, cty.String)
}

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
	return cty.StringVal(pattern.ReplaceAllString(text, replacement)), nil
}

// chargeRegex charges for compiling a pattern and for one search, whose cost it returns.
func chargeRegex(c *value.Context, pattern, text string) int {
	c.Step(value.NodeSteps * len(pattern))
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0
	}
	size := programSize(tree)
	scan := size * (1 + tree.MaxCap()/16) * len(text) / 8
	c.Step(size*value.NodeSteps + scan)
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

// allocItems charges ahead for making this many items.
func allocItems(c *value.Context, count int) {
	c.Check(c.Budget.AllocEach(count, render.ItemSize))
	c.Step(count * value.NodeSteps)
}

// guardScan charges for going through a text character by character.
func guardScan(c *value.Context, args []cty.Value) { c.Step(2 * len(args[0].AsString())) }

func guardTrim(c *value.Context, args []cty.Value) {
	c.Step(len(args[0].AsString()) * (len(args[1].AsString()) / 256))
}

func guardSplit(c *value.Context, args []cty.Value) {
	allocItems(c, strings.Count(args[1].AsString(), args[0].AsString()))
}

func guardIndent(c *value.Context, args []cty.Value) {
	width, _ := args[0].AsBigFloat().Int64()
	c.Check(c.Budget.AllocEach(1+strings.Count(args[1].AsString(), "\n"), int(width)))
}

func guardJoin(c *value.Context, args []cty.Value) {
	for _, list := range args[1:] {
		c.Check(c.Budget.AllocEach(list.LengthInt(), len(args[0].AsString())))
	}
}

// guardFormat bounds the output by the widths in the format, and by the largest argument for each verb.
func guardFormat(eachItem bool) func(*value.Context, []cty.Value) {
	return func(c *value.Context, args []cty.Value) {
		format := args[0].AsString()
		rows, largest, total := 1, 0, 0
		for _, arg := range args[1:] {
			bytes := c.Measure(arg).Bytes
			if eachItem && value.IsSequence(arg.Type()) && !arg.IsNull() && arg.LengthInt() > 0 {
				rows, bytes = max(rows, arg.LengthInt()), bytes/arg.LengthInt()
			}
			largest, total = max(largest, bytes), total+bytes
			if strings.ContainsAny(format, "bdoxXeEfgG") {
				checkNumerals(c, arg)
			}
		}
		if strings.Contains(format, "[") {
			total = largest * strings.Count(format, "%")
		}
		c.Check(c.Budget.AllocEach(rows, len(format)+total+formatWidths(format)))
		c.Step(rows * (value.NodeSteps + len(format) + formatWidths(format)))
	}
}

// checkNumerals refuses a string that a numeric verb would read as a number too large to print.
func checkNumerals(c *value.Context, arg cty.Value) {
	for _, part := range cty.DeepValues(arg) {
		if part.Type() == cty.String && !part.IsNull() && strings.Trim(part.AsString(), "+-.0123456789eEpP") == "" {
			_, _ = c.Convert(part, cty.Number) // only the limit matters here
		}
	}
}

// formatWidths sums the widths and precisions of all verbs.
func formatWidths(format string) (total int) {
	const ceiling = 1 << 40
	inVerb, number := false, 0
	for _, char := range []byte(format) {
		if inVerb && char >= '0' && char <= '9' {
			number = min(number*10+int(char-'0'), ceiling)
			continue
		}
		total, number = min(total+number, ceiling), 0
		inVerb = char == '%' && !inVerb || inVerb && strings.IndexByte("#+- .[]", char) >= 0
	}
	return total
}
