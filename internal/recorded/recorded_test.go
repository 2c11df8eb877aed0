package recorded

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const twoCases = `A comment.

-- one --
args: [render, t.j2]
exit: [1, 2]
mentions: ["t.j2:1"]
-- one/t.j2 (no final newline) --
{{ a }}
-- one equivalent/t.j2 (quoted) --
"a\r\n"
-- one/want.yaml --
a: 1
-- one stdout --
-- new --
args: [render, t.j2]
`

func readText(t *testing.T, text string) (*Topic, error) {
	path := filepath.Join(t.TempDir(), "topic.txtar")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestRead(t *testing.T) {
	topic, err := readText(t, twoCases)
	if err != nil {
		t.Fatal(err)
	}
	args, none := []string{"render", "t.j2"}, map[string]string{}
	want := []*Case{
		{
			Name: "one", Args: args, Exit: []int{1, 2}, Mentions: []string{"t.j2:1"}, Stdout: new(""),
			Files:           map[string]string{"t.j2": "{{ a }}", "want.yaml": "a: 1\n"},
			EquivalentFiles: map[string]string{"t.j2": "a\r\n"},
		},
		{Name: "new", Args: args, Exit: []int{0}, Files: none, EquivalentFiles: none},
	}
	if difference := cmp.Diff(want, topic.Cases); difference != "" {
		t.Error(difference)
	}
}

func TestReadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"-- a/file --\n":                   "before the first case",
		"-- a --\n-- b/file --\n":          "no part of the case a",
		"-- a --\nexits: [1]\n":            `unknown field "exits"`,
		"-- a --\n-- a/b (quoted) --\nx\n": "invalid character",
	} {
		if _, err := readText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestRewrite(t *testing.T) {
	for _, test := range []struct {
		index    int
		answer   Answer
		old, new string
	}{
		{0, Answer{Exit: 2, Stdout: new("")}, "", ""},
		{0, Answer{Exit: 2, Objects: new("{}\n")}, "-- one stdout --\n", "-- one objects --\n{}\n"},
		{0, Answer{Exit: 2, Releases: new("{}\n")}, "-- one stdout --\n", "-- one releases --\n{}\n"},
		{0, Answer{Exit: 2, Want: new("b: 2\n")}, "a: 1\n-- one stdout --\n", "b: 2\n"},
		{0, Answer{Stdout: new("")}, "exit: [1, 2]\n", ""},
		{0, Answer{Exit: 1, Stdout: new("a")}, "stdout --\n", "stdout (no final newline) --\na\n"},
		{0, Answer{Exit: 1, Stdout: new("-- a --\n")}, "stdout --\n", "stdout (quoted) --\n\"-- a --\\n\"\n"},
		{1, Answer{Exit: 2}, "-- new --\nargs: [render, t.j2]\n", "-- new --\nargs: [render, t.j2]\nexit: [2]\n"},
		{1, Answer{Stdout: new("a\n")}, "-- new --\nargs: [render, t.j2]\n", "-- new --\nargs: [render, t.j2]\n-- new stdout --\na\n"},
	} {
		topic, err := readText(t, twoCases)
		if err == nil {
			err = topic.Rewrite(topic.Cases[test.index], test.answer)
		}
		if err != nil {
			t.Fatal(err)
		}
		saved, _ := os.ReadFile(topic.path)
		if difference := cmp.Diff(strings.Replace(twoCases, test.old, test.new, 1), string(saved)); difference != "" {
			t.Error(difference)
		}
		if again, err := Read(topic.path); err != nil || !cmp.Equal(again.Cases, topic.Cases) {
			t.Errorf("does not read back (%v):\n%s", err, saved)
		}
	}
}

func TestCanonical(t *testing.T) {
	got, err := Canonical([]json.RawMessage{[]byte(`{"b": [1.0, 9007199254740993], "a": 1e2}`), []byte(`{"a": 0.5}`)})
	if want := `{"a":0.5}` + "\n" + `{"a":100,"b":[1,9007199254740993]}` + "\n"; err != nil || got != want {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}
