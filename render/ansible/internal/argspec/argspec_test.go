package argspec

import (
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func TestCheck(t *testing.T) {
	parse := func(text string) *py.Dict {
		node, err := pyyaml.ReadOne("test", text)
		if err != nil {
			t.Fatal(err)
		}
		return py.AsDict(node.Data(nil))
	}
	for _, c := range []struct {
		options string
		values  string
		want    string
	}{
		{"a: {required: true}", "{}", "a"},
		{"a: {required: true, aliases: [b]}", "b: 1", ""},
		{"a: {type: int, choices: [3]}", "a: '3'", ""},
		{"a: {type: int}", "a: 1.5", "a must be of type int, but is of type float"},
		{"a: {type: int}", "a: null", ""},
		{"a: {type: bool}", "a: maybe", "a must be of type bool, but is of type str"},
		{"a: {choices: [yes, no]}", "a: true", ""},
		{"a: {type: list, choices: [x, z]}", "a: x,w", "a must be one of x, z"},
		{
			"a: {type: list, elements: dict, options: {b: {required: true}}}",
			"a: [{c: 1}]",
			"a.b is required; a.c is not one of the options",
		},
	} {
		report := Check(py.NewRuntime(budget.New(t.Context(), budget.DefaultLimits())), parse(c.options),
			parse(c.values))
		if got := strings.Join(append(report.Missing, report.Problems...), "; "); got != c.want {
			t.Errorf("%s against %s gives %q, want %q", c.values, c.options, got, c.want)
		}
	}
}
