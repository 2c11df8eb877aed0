package rules

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// Placeholders finds the values and keys that stand for a missing value.
func Placeholders(object *manifest.Object) render.Diagnostics {
	root := rootOf(object, 0)
	findPlaceholders(root)
	return root.found
}

func findPlaceholders(p *place) {
	if p.isUnknown() || strings.Contains(p.key, render.PlaceholderPrefix) {
		p.add(Placeholder, "holds a placeholder").
			withHint("supply the value, or allow it with --missing placeholder")
		return
	}
	for i := range p.node.Items {
		findPlaceholders(p.item(i))
	}
	for _, entry := range p.node.Fields {
		findPlaceholders(p.entry(entry.Key, entry.Value))
	}
}
