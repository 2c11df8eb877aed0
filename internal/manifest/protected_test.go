package manifest

import (
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

func TestMessagesQuoteNothingProtected(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\n"
	const password = "amber/kite"
	for _, text := range []string{
		head + "data:\n  SECRET: a\n  SECRET: b\n",
		`{"apiVersion": "v1", "kind": "ConfigMap", "data": {"SECRET": "a", "SECRET": "b"}}`,
		"SECRET\n" + head,
		head + "data: *SECRET\n",
		head + "data: !!int SECRET\n",
		head + "data: {[SECRET]: a}\n",
	} {
		document := rendered.FromFile("a.yaml", strings.ReplaceAll(text, "SECRET", password))
		for at := range document.Text {
			if strings.HasPrefix(document.Text[at:], password) {
				span := rendered.Span{Start: at, End: at + len(password), Marks: rendered.Protected}
				document.Spans = append(document.Spans, span)
			}
		}
		_, problems := Read(budget.New(t.Context(), budget.DefaultLimits()), document)
		if len(problems) != 1 || strings.Contains(problems[0].Message, "amber") {
			t.Errorf("%q: got %v", text, problems)
		}
	}
}

func TestAliasesOfALongTextAreBounded(t *testing.T) {
	text := "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 100) + "]\n"
	_, problems := Read(budget.New(t.Context(), budget.DefaultLimits()), rendered.FromFile("a.yaml", text))
	if len(problems) != 1 || problems[0].Code != render.CodeLimit {
		t.Errorf("got %v", problems)
	}
}
