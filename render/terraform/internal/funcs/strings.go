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
		"chomp":       library(stdlib.ChompFunc).copying(),
		"endswith":    predicate(strings.HasSuffix),
		"format":      library(stdlib.FormatFunc).with(prints).guarded(guardFormat(false)).copying(),
		"formatlist":  library(stdlib.FormatListFunc).guarded(guardFormat(true)),
		"indent":      library(stdlib.IndentFunc).guarded(guardIndent).copying(),
		"join":        library(stdlib.JoinFunc).with(prints).guarded(guardJoin).copying(),
		"lower":       textual(func(text string) (string, error) { return strings.ToLower(text), nil }),
		"regex":       library(stdlib.RegexFunc).guarded(guardRegex),
		"regexall":    library(stdlib.RegexAllFunc).guarded(guardRegexAll).exact(),
		"replace":     define(cty.String, replace, cty.String, cty.String, cty.String).copying(),
		"split":       library(stdlib.SplitFunc).guarded(guardSplit).copying(),
		"startswith":  predicate(strings.HasPrefix),
		"strcontains": predicate(strings.Contains),
		"strrev":      library(stdlib.ReverseFunc),
		"substr":      library(stdlib.SubstrFunc),
		"title":       library(stdlib.TitleFunc),
		"trim":        library(stdlib.TrimFunc).copying(),
		"trimprefix":  library(stdlib.TrimPrefixFunc).copying(),
		"trimspace":   library(stdlib.TrimSpaceFunc).copying(),
		"trimsuffix":  library(stdlib.TrimSuffixFunc).copying(),
		"upper":       textual(func(text string) (string, error) { return strings.ToUpper(text), nil }),
	}
}

func predicate(holds func(text, part string) bool) Function {
	return define(cty.Bool, func(_ *value.Context, args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(holds(args[0].AsString(), args[1].AsString())), nil
	}, cty.String, cty.String).exact()
}

func guardSplit(c *value.Context, args []cty.Value) {
	c.Budget.ReserveEach(strings.Count(args[1].AsString(), args[0].AsString()), budget.ItemSize)
}

func guardIndent(c *value.Context, args []cty.Value) {
	width, _ := args[0].AsBigFloat().Int64()
	c.Budget.ReserveEach(1+strings.Count(args[1].AsString(), "\n"), int(width))
}

func guardJoin(c *value.Context, args []cty.Value) {
	for _, list := range args[1:] {
		c.Budget.ReserveEach(list.LengthInt(), len(args[0].AsString()))
	}
}

// guardFormat bounds the output by the widths in the format, and by the largest argument for each verb.
func guardFormat(eachItem bool) func(*value.Context, []cty.Value) {
	return func(c *value.Context, args []cty.Value) {
		format := args[0].AsString()
		uses := 1
		if strings.Contains(format, "[") { // each verb may name any argument
			uses = strings.Count(format, "%")
		}
		rows := 1
		largest := 0
		total := 0
		for _, arg := range args[1:] {
			size := c.Measure(arg)
			if eachItem && value.IsSequence(arg.Type()) && !arg.IsNull() && arg.LengthInt() > 0 {
				items := arg.LengthInt()
				rows = max(rows, items)
				size.Bytes /= items
			}
			largest = max(largest, size.Bytes)
			total += size.Bytes
			if strings.ContainsAny(format, "bdoxXeEfgG") {
				checkNumerals(c, arg)
			}
		}
		if uses > 1 {
			total = largest * uses
		}
		widths := formatWidths(format)
		c.Budget.ReserveEach(rows, len(format)+total+widths)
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
	inVerb := false
	number := 0
	for _, char := range []byte(format) {
		if inVerb && char >= '0' && char <= '9' {
			number = min(number*10+int(char-'0'), ceiling)
			continue
		}
		total = min(total+number, ceiling)
		number = 0
		inVerb = char == '%' && !inVerb || inVerb && strings.IndexByte("#+- .[]", char) >= 0
	}
	return total
}
