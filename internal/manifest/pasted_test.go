package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

func TestPastedText(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\n"
	// An underscore stands for a no-break space.
	for _, c := range []struct{ text, at, cause string }{
		{"apiVersion: v1\nkind:_ConfigMap\nmetadata:\n  name: a\n", "error 2", "no-break space"},
		{head + "data:_\n  a: b\n", "error 3", "no-break space"},
		{head + "data:\n  a: b\n  c:_d\n  e: f\n", "error 5", "no-break space"},
		{head + "---\n" + head + "data:_|\n  a: b\n", "error 6", "no-break space"},
		{head + "metadata:\n  name:_a\n", "warning 4", "no-break space"},
		{head + "metadata:\n  \"name\"_: a\n", "error 4", "no-break space"},
		{head + "metadata:\n  name_: a\n", "warning 4", "no-break space"},
		{head + "metadata:\n__name: a\n", "warning 4", "no-break space"},
		{head + "args:\n  -_a\n", "warning 4", "no-break space"},
		{head + "data:\n  a: Prix_: 5\n", "error 4", "mapping values"},
		{head + "data:\n  a: 5_km\n  b: \"c:_d\" # e:_f\n  g: _h\n", "", ""},
		{head + "data:\n  a: |\n    b:_c\n\n    ```\n    __d\n", "", ""},
		{head + "data:\n  a: |\n    ```\n b: c\n", "error 6", "expected key"},
		{"```yaml\n" + head + "```\n", "error 1", "Markdown code fence"},
		{"Here it is:\r\n\r\n~~~\r\n" + head + "~~~\r\n", "error 3", "Markdown code fence"},
		{head + "```\n", "error 3", "Markdown code fence"},
	} {
		document := &rendered.Document{Text: strings.ReplaceAll(c.text, "_", "\u00a0")}
		document.Lines.Copy(1, "a.yaml", 1)
		_, problems := Read(budget.New(t.Context(), budget.DefaultLimits()), document)
		if len(problems) != min(len(c.at), 1) {
			t.Errorf("%q: got %v", c.text, problems)
			continue
		}
		for _, problem := range problems {
			at := fmt.Sprint(problem.Severity, " ", problem.Range.Line)
			if at != c.at || !strings.Contains(problem.Message, c.cause) {
				t.Errorf("%q: got %s: %s", c.text, at, problem.Message)
			}
		}
	}
}
