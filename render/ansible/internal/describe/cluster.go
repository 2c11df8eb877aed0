package describe

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Cluster names the cluster that raw data chooses, without any credential. The name of the default one is empty.
func Cluster(t *templar.Templar, context, kubeconfig, host py.Value) string {
	var parts []string
	for _, raw := range []py.Value{context, kubeconfig, host} {
		if text := clusterPart(t, raw); text != "" && !cluster.IsNodeKubeconfig(text) {
			parts = append(parts, Portable(t, &task.Context{}).Replace(text))
		}
	}
	return strings.Join(parts, " ")
}

func clusterPart(t *templar.Templar, raw py.Value) string {
	if raw == nil {
		return ""
	}
	text := Sketch(t, raw)
	v := t.MarkedValue(raw)
	if config, ok := v.(*py.Dict); ok {
		v = task.Raw(config, "current-context")
		text = cmp.Or(Sketch(t, v), "inline")
	}
	if t.MarksIn(v).Has(rendered.Protected) || strings.Contains(text, "\n") {
		// Only the source can tell it from another.
		if source, ok := raw.(*templar.Source); ok {
			return source.Text
		}
		return "protected"
	}
	if address, err := url.Parse(text); err == nil && address.Host != "" {
		return cluster.PlainHost(address.Host + address.Path)
	}
	return text
}
