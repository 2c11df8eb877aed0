package manifest

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

const header = "apiVersion: v1\nkind: Thing\n"

func newBudget() *budget.Budget {
	return budget.New(context.Background(), budget.DefaultLimits())
}

func readText(text string, firstOnly bool) ([]*Object, render.Diagnostics) {
	document := &rendered.Document{Text: text, Origin: render.Range{File: "m.yaml"}}
	document.Lines.Copy(1, "m.yaml", 1)
	if !firstOnly {
		return Read(newBudget(), document)
	}
	object, _, problems := ReadFirstObject(newBudget(), document)
	if object == nil {
		return nil, problems
	}
	return []*Object{object}, problems
}

func TestScalarsResolveAsForKubectl(t *testing.T) {
	for text, want := range map[string]string{
		"yes": "true", "Off": "false", "y": "true", "~": "null", "0644": "420", "0x1F": "31", "1_000": "1000",
		"1e3": "1000",
		"1.0": "1", "12:30": `"12:30"`, "2024-01-02": `"2024-01-02"`, "1.2.3": `"1.2.3"`, "'yes'": `"yes"`,
		"!!str 1":             `"1"`,
		"9223372036854775807": "9223372036854775807", "{on: 1, 0644: 2}": `{"true":1,"420":2}`,
		"{a: 1, <<: {a: 2, b: 3}}": `{"a":2,"b":3}`, "[&x {a: 1}, *x]": `[{"a":1},{"a":1}]`, "|\n  last": `"last\n"`,
	} {
		objects, problems := readText(header+"v: "+text, false)
		if problems != nil || string(AppendJSON(nil, objects[0].Root.Get("v"))) != want {
			t.Errorf("%q: want %s, got %v %v", text, want, objects, problems)
		}
	}
}

func TestRead(t *testing.T) {
	for _, c := range []struct {
		name      string
		text      string
		firstOnly bool
		objects   int
		message   string
	}{
		{name: "empty documents", text: "---\n# nothing\n---\nnull\n---\n" + header, objects: 1},
		{
			name:    "nested lists",
			text:    "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: PodList, items: [{}, {}]}]}",
			objects: 2,
		},
		{name: "JSON stream", text: `{"apiVersion":"v1","kind":"A"} {"apiVersion":"v1","kind":"B"}`, objects: 2},
		{name: "CRLF and a mark", text: "\ufeffapiVersion: v1\r\nkind: A\r\n---\r\n" + header, objects: 2},
		{name: "title", text: "roles/a/web.yml\n" + header, objects: 1, message: "m.yaml:1 title-line"},
		{name: "duplicate key", text: header + "a: 1\nb: 2\na: 3\n", objects: 1, message: "m.yaml:5 duplicate-key"},
		{name: "no kind", text: header + "---\napiVersion: v1\n", objects: 1, message: "m.yaml:4 not-an-object"},
		{name: "bad indent", text: header + "a:\n    b: 1\n  c: 2\n", message: "m.yaml:5 invalid-yaml"},
		{name: "content after dashes", text: "--- {a: 1}\n", message: "m.yaml:1 invalid-yaml"},
		{name: "infinity", text: header + "a: .inf\n", message: "m.yaml:3 invalid-yaml"},
		{name: "alias to itself", text: header + "a: &a [*a]\n", message: "m.yaml:3 limit"},
		{
			name:    "deep",
			text:    header + "a: " + strings.Repeat("[", 2000) + strings.Repeat("]", 2000),
			message: "m.yaml:3 limit",
		},
		{name: "the first alone", text: header + "---\n" + header, firstOnly: true, objects: 1},
		{name: "no first", text: "# nothing\n", firstOnly: true},
	} {
		objects, problems := readText(c.text, c.firstOnly)
		var messages []string
		for _, d := range problems {
			messages = append(messages, d.Range.String()+" "+d.Code)
		}
		if got := strings.Join(messages, "; "); len(objects) != c.objects || got != c.message {
			t.Errorf("%s: %d objects and %q, want %d and %q", c.name, len(objects), got, c.objects, c.message)
		}
	}
}

func TestUnknownAnchorIsNotQuoted(t *testing.T) {
	_, problems := readText("apiVersion: v1\nkind: Secret\nstringData:\n  password: *hunter2\n", false)
	if text := fmt.Sprintf("%+v", problems); len(problems) != 1 || problems[0].Range.Line != 4 ||
		strings.Contains(text, "hunter2") {
		t.Error(text)
	}
}

func BenchmarkRead(b *testing.B) {
	text := strings.Repeat("---\n"+header+"metadata:\n  name: web\n  labels: {app: web}\nspec:\n  env:\n"+
		strings.Repeat("  - name: SETTING\n    value: \"1\"\n", 10), 100)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		readText(text, false)
	}
}
