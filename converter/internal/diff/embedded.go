package diff

import (
	"context"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// embedded returns the changes inside a ConfigMap's value that is JSON or YAML on both sides. There are none for any
// other text, nor if the two mean the same.
func (w *walker) embedded(path string, values nodes) []Change {
	inData := strings.HasPrefix(path, "data.") || strings.HasPrefix(path, "data[")
	if w.objects[0].Kind() != "ConfigMap" || !inData || w.isInside {
		return nil
	}
	var trees nodes
	for side, value := range values {
		if !value.Is(manifest.String) || value.Marks.Has(w.opaque|rendered.Placeholder) {
			return nil
		}
		trees[side] = parseEmbedded(value, w.objects[side].Range(value))
		if trees[side] == nil {
			return nil
		}
	}
	if trees[0].Kind != trees[1].Kind || trees[0].Equal(trees[1]) {
		return nil
	}
	inner := walker{objects: w.objects, isInside: true}
	inner.walk("", trees, trees)
	return inner.changes
}

// parseEmbedded returns the one map or list that a text holds, or nil.
func parseEmbedded(value *manifest.Node, at render.Range) *manifest.Node {
	start := strings.TrimSpace(value.Text)
	if !strings.Contains(start, "\n") && !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") {
		return nil
	}
	document := &rendered.Document{Text: value.Text, Origin: at}
	tree, next, problems := manifest.ReadFirstValue(budget.New(context.Background(), budget.DefaultLimits()), document)
	if tree == nil || tree.Kind < manifest.List || next.File != "" || len(problems) > 0 {
		return nil
	}
	return tree
}
