package manifest

import (
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
)

func TestOneHardItemDoesNotSendAWholeListToTheLibrary(t *testing.T) {
	for item, isQuick := range map[string]bool{
		"- a: one\n    two\n":               true,
		"- a: >+\n    one\n\n# note\n":      true,
		"- a: [!!str 1]\n  b: 'x\n    y'\n": true,
		"- a: &x 1\n- b: *x\n":              false,
		"- a: \"one\n- two\"\n":             false,
		"- a: !!str 1\n  a: 2\n":            false,
	} {
		limits := budget.New(t.Context(), budget.DefaultLimits())
		text := "items:\n- first: 1\n" + item + "- last: 1\nkind: List\n"
		got := (&quickParser{budget: limits}).document(text, 1)
		if (got != nil) != isQuick {
			t.Errorf("%q: got %v", item, got)
		}
		if got == nil {
			continue
		}
		want, err := (&decoder{budget: limits}).document(text)
		if err != nil || !got.Equal(want) || got.Get("kind").Line != want.Get("kind").Line {
			t.Errorf("%q: got %s, and the library %v", item, AppendJSON(nil, got), err)
		}
	}
}
