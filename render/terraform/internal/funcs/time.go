package funcs

import (
	"fmt"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

func timeFunctions() table {
	return table{
		"formatdate": library(stdlib.FormatDateFunc),
		"timeadd":    library(stdlib.TimeAddFunc),
		"timecmp":    define(cty.Number, timeCompare, cty.String, cty.String),
	}
}

func timeCompare(_ *value.Context, args []cty.Value) (cty.Value, error) {
	var times [2]time.Time
	for i, arg := range args {
		var err error
		if times[i], err = time.Parse(time.RFC3339, arg.AsString()); err != nil {
			return cty.NilVal, fmt.Errorf("%q is not an RFC 3339 timestamp, such as 2006-01-02T15:04:05Z",
				arg.AsString())
		}
	}
	return cty.NumberIntVal(int64(times[0].Compare(times[1]))), nil
}
