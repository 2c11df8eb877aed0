package lookups

import (
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/kustomize"
)

// kustomization ignores its terms, as the plugin does.
func kustomization(t *templar.Templar, c *call) []value {
	result := t.Kustomize(c.Str(py.Known(c.Option("dir", "."))))
	py.Check(result.Err())
	document := t.Engine.Trace.Reprinted(kustomize.YAML(result.Objects...), result.Objects...)
	if t.OnRead != nil {
		t.OnRead(document)
	}
	return []value{t.MarkText(document.Text, document.Spans)}
}
