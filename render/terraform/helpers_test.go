package terraform_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform"
)

type files = map[string]string

// probe returns a manifest resource whose text is the JSON of an expression.
func probe(expression string) string {
	return "resource \"kubectl_manifest\" \"probe\" {\n  yaml_body = jsonencode(" + expression + ")\n}\n"
}

// open returns a renderer for a new folder with the files.
func open(t testing.TB, content files, options terraform.Options) *terraform.Renderer {
	t.Helper()
	dir := t.TempDir()
	for name, text := range content {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var err error
	if options.Files, err = rootfs.Open(dir, []rootfs.Root{{Path: dir}}, budget.DefaultLimits()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = options.Files.Close() })
	return terraform.New(options)
}

func run(t testing.TB, content files, options terraform.Options) renderer.Result {
	t.Helper()
	return open(t, content, options).Module(full(t), renderer.Input{Raw: true, Path: "."})
}

// small is a budget that runs out quickly.
func small(t testing.TB) *budget.Budget {
	return budget.New(t.Context(), budget.Limits{Work: 300_000, Size: 4 << 20, Memory: 32 << 20, Count: 1000})
}

// full is the budget of a run that sets no limits.
func full(t testing.TB) *budget.Budget {
	return budget.New(t.Context(), budget.DefaultLimits())
}

func withValues(yaml string) (options terraform.Options) {
	options.VarFiles = []render.VarFile{{Name: "values.yaml", Text: yaml}}
	return options
}

// text returns the only document of a complete result.
func text(t testing.TB, result renderer.Result) string {
	t.Helper()
	if result.Diagnostics.HasErrors() || len(result.Unknowns) > 0 || len(result.Documents) != 1 {
		t.Fatalf("want one document, got %d with %v and %v", len(result.Documents), result.Diagnostics, result.Unknowns)
	}
	return result.Documents[0].Text
}

// kubectl returns a manifest resource whose yaml_body is an expression.
func kubectl(name, body string) string {
	return "resource \"kubectl_manifest\" \"" + name + "\" {\n  yaml_body = " + body + "\n}\n"
}

// steps renders a module that must have no error.
func steps(t testing.TB, content files, options terraform.Options) renderer.Result {
	t.Helper()
	result := open(t, content, options).Module(full(t), renderer.Input{Path: "."})
	if result.Diagnostics.HasErrors() {
		t.Fatal(result.Diagnostics)
	}
	return result
}

func onlyObject(t testing.TB, result renderer.Result) *manifest.Node {
	t.Helper()
	if len(result.Steps) != 1 {
		t.Fatalf("want one step, got %+v", result)
	}
	action, ok := result.Steps[0].Action.(cluster.Apply)
	if !ok {
		t.Fatalf("want an object, got %+v", result.Steps[0].Action)
	}
	return action.Objects[0].Root
}
