package ansible_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible"
)

// answer is a template with the text that ansible-core 2.20.3 and 2.16.3 made of it, or null where they refused.
// A version that is left out answers with one of the known differences of docs/ansible.md.
type answer struct {
	Template string
	// Vars come after those of the .yml file beside the answers.
	Vars    string
	Answers map[string]*string
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestRecordedAnswers(t *testing.T) {
	for _, topic := range []string{"expressions", "probes", "yaml", "collections"} {
		t.Run(topic, func(t *testing.T) {
			t.Parallel()
			path, dir := filepath.Join("testdata", "answers", topic), t.TempDir()
			shared := readFile(t, path+".yml")
			for line := range strings.Lines(readFile(t, path+".jsonl")) {
				var a answer
				if err := json.Unmarshal([]byte(line), &a); err != nil {
					t.Fatal(err)
				}
				files := []render.VarFile{{Name: "shared.yml", Text: shared}, {Name: "own.yml", Text: a.Vars}}
				for version, want := range a.Answers {
					result := renderText(t, newRenderer(t, dir, ansible.Options{Version: version, Options: renderer.Options{VarFiles: files}}), a.Template)
					switch refused := result.Diagnostics.HasErrors() || len(result.Unknowns) > 0; {
					case refused != (want == nil):
						t.Errorf("%s in %s: refused is %v: %v %v", a.Template, version, refused, result.Diagnostics, result.Unknowns)
					case !refused && result.Documents[0].Text != *want:
						t.Errorf("%s in %s:\n got %q\nwant %q", a.Template, version, result.Documents[0].Text, *want)
					}
				}
			}
		})
	}
}
