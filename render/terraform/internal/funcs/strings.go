package funcs

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/kubeplain/kubeplain/internal/budget"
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
		"title":       library(stdlib.TitleFunc).guarded(guardScan),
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

// allocItems charges ahead for making this many items.
func allocItems(c *value.Context, count int) {
	c.Check(c.Budget.AllocEach(count, budget.ItemSize))
	c.Step(count * value.NodeSteps)
}

// guardScan charges for going through a text character by character.
func guardScan(c *value.Context, args []cty.Value) { c.Step(2 * len(args[0].AsString())) }

func guardTrim(c *value.Context, args []cty.Value) {
	c.Step(len(args[0].AsString()) * len(args[1].AsString()) / 64)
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
		format, uses := args[0].AsString(), 1
		if strings.Contains(format, "[") { // each verb may name any argument
			uses = strings.Count(format, "%")
		}
		rows, largest, total, steps := 1, 0, 0, 0
		for _, arg := range args[1:] {
			size := c.Measure(arg)
			size.Steps += 2 * value.NodeSteps * size.Nodes // %v goes through JSON
			if eachItem && value.IsSequence(arg.Type()) && !arg.IsNull() && arg.LengthInt() > 0 {
				items := arg.LengthInt()
				rows, size.Bytes, size.Steps = max(rows, items), size.Bytes/items, size.Steps/items
			}
			largest, total, steps = max(largest, size.Bytes), total+size.Bytes, steps+size.Steps
			if strings.ContainsAny(format, "bdoxXeEfgG") {
				checkNumerals(c, arg, uses)
			}
		}
		if uses > 1 {
			total = largest * uses
		}
		widths := formatWidths(format)
		c.Check(c.Budget.AllocEach(rows, len(format)+total+widths))
		if widths > 0 {
			steps += 2 * largest // a width counts characters
		}
		c.Step(rows * (value.NodeSteps + len(format) + widths + steps*uses))
	}
}

// checkNumerals refuses a string that a numeric verb would read as a number too large to print.
func checkNumerals(c *value.Context, arg cty.Value, uses int) {
	for _, part := range cty.DeepValues(arg) {
		if part.Type() == cty.String && !part.IsNull() && strings.Trim(part.AsString(), "+-.0123456789eEpP") == "" {
			for range uses {
				_, _ = c.Convert(part, cty.Number) // only the limit matters here
			}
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
