package ansible

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/rootfs"
)

var updateManual = flag.Bool("update", false, "rewrite the generated tables of docs/ansible-reference.md")

func TestManual(t *testing.T) {
	const path, mark = "../../docs/ansible-reference.md", "<!-- The rest is generated: go test ./render/ansible -run TestManual -update -->\n"
	dir := t.TempDir()
	files, err := rootfs.Open(dir, []rootfs.Root{{Path: dir}}, budget.DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	defer files.Close()
	engine, err := New(Options{Options: renderer.Options{Files: files}})
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	written, _, _ := strings.Cut(string(page), mark)
	want := []byte(written + mark)
	for _, table := range engine.engine.Tables() {
		want = fmt.Appendf(want, "\n## The %ss\n\n| %[1]s | other names | parameters | gives |\n|---|---|---|---|\n",
			table.Kind)
		for _, b := range table.Builtins() {
			want = fmt.Appendf(want, "| %s | %s | %s | %s |\n", code(b.Name),
				code(strings.ReplaceAll(b.Aliases, " ", ", ")), code(b.Parameters), b.Summary)
		}
	}
	if *updateManual {
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != string(want) {
		t.Error("the tables of docs/ansible-reference.md are stale; run this test with -update")
	}
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}
