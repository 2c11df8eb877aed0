package ansible_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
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

var answerTopics = []string{"expressions", "probes", "yaml", "collections"}

// readAnswers returns the answers of a topic, with the variables that they share.
func readAnswers(t *testing.T, topic string) (shared string, answers []answer) {
	t.Helper()
	path := filepath.Join("testdata", "answers", topic)
	for line := range strings.Lines(readFile(t, path+".jsonl")) {
		var a answer
		if err := json.Unmarshal([]byte(line), &a); err != nil {
			t.Fatal(err)
		}
		answers = append(answers, a)
	}
	return readFile(t, path+".yml"), answers
}

func TestRecordedAnswers(t *testing.T) {
	for _, topic := range answerTopics {
		t.Run(topic, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			shared, answers := readAnswers(t, topic)
			for _, a := range answers {
				options := withVars(shared)
				options.VarFiles = append(options.VarFiles, render.VarFile{Name: "own.yml", Text: a.Vars})
				for version, want := range a.Answers {
					options.Version = version
					checkAnswer(t, renderText(t, newRenderer(t, dir, options), a.Template), a.Template+" in "+version,
						want)
				}
			}
		})
	}
}

func checkAnswer(t *testing.T, result renderer.Result, name string, want *string) {
	t.Helper()
	refused := result.Diagnostics.HasErrors() || len(result.Unknowns) > 0
	switch {
	case refused != (want == nil):
		t.Errorf("%s: refused is %v: %v %v", name, refused, result.Diagnostics, result.Unknowns)
	case !refused && result.Documents[0].Text != *want:
		t.Errorf("%s:\n got %q\nwant %q", name, result.Documents[0].Text, *want)
	}
}
