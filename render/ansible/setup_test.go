package ansible_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render/ansible"
)

// newRenderer returns a renderer whose root and working folder is dir.
func newRenderer(t testing.TB, dir string, options ansible.Options) *ansible.Renderer {
	t.Helper()
	files, err := rootfs.Open(dir, []rootfs.Root{{Path: dir}}, budget.DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { files.Close() })
	options.Files = files
	engine, err := ansible.New(options)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

// folderWith returns a new folder that has the files.
func folderWith(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func renderText(t testing.TB, engine *ansible.Renderer, template string) renderer.Result {
	return engine.Template(budget.New(t.Context(), budget.DefaultLimits()), renderer.Input{Raw: true, Path: "t.j2", Text: &template})
}
