package manifest

import (
	"bytes"
	"strings"
	"testing"

	kubeyaml "sigs.k8s.io/yaml"

	"github.com/kubeplain/kubeplain/internal/budget"
)

func addSeeds(f *testing.F) {
	for _, seed := range []string{
		"a: 1\nb:\n- x\n- y: [1, {z: 'q''r'}]\n", "a: |+\n  text\n\n   more\n\nb: \"\\u00e9\\n\"\n",
		"- - 0x1f\n  - 1e3\n- ~\n",
		"a: >-\n  folded\n  text\n", "a: &x {b: 1}\nc:\n  <<: *x\n", "? a\n: b # note\n",
		`{"a": [1.0, "\/"], "b": null}`, "a: b\n  c\non: off\n",
	} {
		f.Add(seed)
	}
}

// asKubectl returns what kubectl's library makes of a text.
func asKubectl(text string) (*Node, error) {
	converted, err := kubeyaml.YAMLToJSON([]byte(text))
	if err != nil {
		return nil, err
	}
	values, _, err := readJSON(newBudget(), string(converted), 1, nil)
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

// FuzzQuickParser holds the quick parser, wherever it gives an answer, to that of kubectl's library.
func FuzzQuickParser(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		got := (&quickParser{budget: budget.New(t.Context(), budget.DefaultLimits())}).document(text, 1)
		if got == nil {
			return
		}
		if want, err := asKubectl(text); err != nil || !got.Equal(want) {
			t.Fatalf("%q: got %s, want %v, %v", text, AppendJSON(nil, got), want, err)
		}
	})
}

// FuzzRead checks that whatever can be read is written so that it reads back the same.
func FuzzRead(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		objects, problems := readText(header+"v:\n  "+strings.ReplaceAll(text, "\n", "\n  ")+"\n---\n"+text, false)
		for _, d := range problems {
			if d.Range.File == "" {
				t.Fatalf("no position: %+v", d)
			}
		}
		var out bytes.Buffer
		if err := WriteYAML(&out, objects); err != nil {
			t.Fatal(err)
		}
		again, problems := readText(out.String(), false)
		if problems != nil || len(again) != len(objects) {
			t.Fatalf("%q does not read back: %v", out.String(), problems)
		}
		for i := range objects {
			if !objects[i].Root.Equal(again[i].Root) {
				t.Fatalf("%s came back as %s", AppendJSON(nil, objects[i].Root), AppendJSON(nil, again[i].Root))
			}
		}
	})
}
