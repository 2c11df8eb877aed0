package walk

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// mayBeManifest judges a template that could not be rendered by how it is written.
func mayBeManifest(source string, namedAsYAML bool) bool {
	if strings.Contains(source, "apiVersion") {
		return strings.Contains(source, "metadata")
	}
	for line := range strings.Lines(source) {
		if line = strings.TrimSpace(line); line != "" && line != "---" && line[0] != '#' {
			return namedAsYAML && (line[0] == '{' || strings.Contains(source, "include"))
		}
	}
	return false
}

// isManifest reports whether a text has documents, and each has an apiVersion, a kind and a name.
func (r *run) isManifest(document rendered.Document, whole bool) bool {
	if r.Scan(len(document.Text)); !strings.Contains(document.Text, "apiVersion") || !strings.Contains(document.Text, "metadata") {
		return false
	}
	r.Step(len(document.Text) / 2)
	verdict, err := r.manifests.Get(sha256.Sum256([]byte(document.Text)), func() (bool, error) {
		nodes, err := pyyaml.Read("text", document.Text)
		nodes = slices.DeleteFunc(nodes, func(node *pyyaml.Node) bool { return node.Kind == pyyaml.Scalar && node.Value == nil })
		return len(nodes) > 0 && !slices.ContainsFunc(nodes, func(node *pyyaml.Node) bool {
			return !hasField(node, "apiVersion") || !hasField(node, "kind") || !hasField(node.Get("metadata"), "name")
		}), err
	})
	if err != nil && whole && !r.harmless {
		cause := render.Diagnose(err, render.Range{}, "")
		r.warn(r.frame, document.Lines.Source(max(cause.Range.Line, 1)), codePassedOver,
			"the file that "+r.task.Title()+" writes looks like a manifest, but yields nothing: "+cause.Message, "")
	}
	return verdict
}

func hasField(node *pyyaml.Node, key string) bool {
	return node != nil && node.Get(key) != nil && py.Truth(node.Get(key).Value)
}

// yield adds a document to the output.
func (r *run) yield(document rendered.Document, dest string) {
	r.matters("its objects are included")
	py.Check(r.Budget().ChargeCount(len(r.outputs)+1, "objects"))
	r.outputs = append(r.outputs, &document)
	if dest != "" {
		r.writtenTo[dest] = append(r.writtenTo[dest], &document)
	}
}
