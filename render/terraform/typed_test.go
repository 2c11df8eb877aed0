package terraform_test

import (
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render/terraform"
)

const typedPod = `resource "kubernetes_pod_v1" "a" {
  metadata {
    name = "a"
    labels = {
      open = "yes"
      late = var.unset
    }
  }
  spec {
    container {
      name = "app"
      args = [
        "open",
        sensitive("hunter2"),
      ]
      security_context {
        run_as_user = sensitive(1000)
      }
      dynamic "env" {
        for_each = sensitive(["hunter3"])
        content {
          name = env.value
        }
      }
    }
  }
}`

func TestTypedFieldsHaveTheLinesAndMarksOfTheirArguments(t *testing.T) {
	var options terraform.Options
	options.Placeholders = true
	root := onlyObject(t, steps(t, files{"main.tf": typedPod}, options))
	container := root.Get("spec", "containers").Items[0]
	for _, c := range []struct {
		node  *manifest.Node
		line  int
		marks rendered.Marks
	}{
		{root.Get("metadata", "namespace"), 2, 0},
		{root.Get("metadata", "labels", "open"), 5, 0},
		{root.Get("metadata", "labels", "late"), 6, rendered.Placeholder},
		{container.Get("args").Items[0], 13, 0},
		{container.Get("args").Items[1], 14, rendered.Protected},
		{container.Get("securityContext", "privileged"), 16, 0},
		{container.Get("securityContext", "runAsUser"), 17, rendered.Protected},
		{container.Get("env").Items[0].Get("name"), 22, rendered.Protected},
	} {
		if c.node.Range().Line != c.line || c.node.Marks != c.marks {
			t.Errorf("%s has line %d and marks %d, want %d and %d",
				c.node.Text, c.node.Range().Line, c.node.Marks, c.line, c.marks)
		}
	}
}

func BenchmarkTypedResources(b *testing.B) {
	text := strings.NewReplacer("var.unset", "count.index", "  metadata {", "count = 200\nmetadata {").Replace(typedPod)
	engine := open(b, files{"main.tf": text}, terraform.Options{})
	for b.Loop() {
		if result := engine.Module(full(b), renderer.Input{Path: "."}); len(result.Steps) != 200 {
			b.Fatal(result.Diagnostics)
		}
	}
}
