package varsfile

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubeplain/kubeplain/render"
)

func TestWriteAndDropUnfilled(t *testing.T) {
	at := func(line int) render.Range { return render.Range{File: "a.j2", Line: line} }
	text := Write([]render.Unknown{
		{Name: "users", Key: "users", Path: []string{render.EachItem, "name"}, Shape: render.ShapeText, Range: at(4)},
		{Name: "var.replicas", Key: "replicas", Shape: render.ShapeNumber, Description: "How many.\nevil: true", Range: at(2)},
		{Name: "users", Key: "users", Shape: render.ShapeList, Range: at(3)},
		{Name: "now()", Reason: "it is the time", Hint: "use a variable", Range: at(9)},
	}, nil)
	const want = `
# How many.
# evil: true
# Shape: number
# Used at a.j2:2
replicas: __MISSING_replicas__

# Shape of [].name: text
# Used at a.j2:3
# Used at a.j2:4
users:
- name: __MISSING_users.name__

# No variable supplies now(): it is the time.
# use a variable
# Used at a.j2:9
`
	if got := text[strings.Index(text, "\n\n")+1:]; got != want {
		t.Error(cmp.Diff(want, got))
	}
	kept, dropped := DropUnfilled(strings.Replace(text, "__MISSING_replicas__", "3", 1))
	if !strings.Contains(kept, "replicas: 3") || strings.Contains(kept, "users:") || !slices.Equal(dropped, []int{13}) {
		t.Errorf("dropped %v and kept:\n%s", dropped, kept)
	}
}

func TestDropUnfilledInAnyStyle(t *testing.T) {
	for text, want := range map[string]string{
		"\n    a: 1\n    b:\n    - __MISSING_b__\n    c: 2\n": "a: 1 c: 2",
		`{"é": "é", "b": ["__MISSING_b__"], "c": 2}`:          `{"é": "é", "c": 2}`,
		"{\"a\": 1,\n\"b\": \"__MISSING_b__\"\n}\n":           `{"a": 1 }`,
		"# note\n{a: __MISSING_a__}":                          "# note { }",
	} {
		kept, dropped := DropUnfilled(text)
		if strings.Join(strings.Fields(kept), " ") != want || len(dropped) != 1 || strings.Count(kept, "\n") != strings.Count(text, "\n") {
			t.Errorf("%q: dropped %v and kept %q", text, dropped, kept)
		}
	}
}
