package cluster

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// markDefaults marks what a filled tree has more than it had before.
func markDefaults(filled, before *manifest.Node) {
	if before == nil {
		filled.Walk(func(node *manifest.Node) { node.Defaulted = true })
		return
	}
	eachPair(filled, before, markDefaults)
}

// eachPair visits the children of a node, each with the other's child of the same key or index, or nil.
func eachPair(node, other *manifest.Node, visit func(child, twin *manifest.Node)) {
	find := other.Finder()
	for _, field := range node.Fields {
		visit(field.Value, find(field.Key))
	}
	for i, item := range node.Items {
		var twin *manifest.Node
		if i < len(other.Elements()) {
			twin = other.Items[i]
		}
		visit(item, twin)
	}
}

// withoutDefaults drops the defaults that the server would fill in again. One that has outlived its cause stays, such
// as the imagePullPolicy of an earlier tag.
func (v *version) withoutDefaults() *manifest.Node {
	full := v.stored().Clone()
	for {
		written := full.Clone()
		dropDefaults(written)
		refilled := v.fill(written.Clone())
		if refilled.Equal(full) {
			return written
		}
		if !keepDiffering(full, refilled) {
			return full
		}
	}
}

// dropDefaults removes the marked fields, and reports whether nothing that a source wrote is left of the node.
func dropDefaults(node *manifest.Node) bool {
	if node.Defaulted && !hasWritten(node) {
		return true
	}
	for _, item := range node.Items {
		dropDefaults(item)
	}
	had := len(node.Fields)
	node.Fields = slices.DeleteFunc(node.Fields, func(field manifest.Field) bool { return dropDefaults(field.Value) })
	return node.Defaulted && had > 0 && len(node.Fields) == 0
}

func hasWritten(node *manifest.Node) bool {
	found := false
	node.Walk(func(inner *manifest.Node) { found = found || !inner.Defaulted })
	return found
}

// keepDiffering unmarks the defaults that did not come back, and reports whether there were any.
func keepDiffering(full, refilled *manifest.Node) bool {
	if full.Equal(refilled) {
		return false
	}
	kept := false
	if refilled.Is(full.Kind) && len(refilled.Items) == len(full.Items) {
		eachPair(full, refilled, func(child, twin *manifest.Node) { kept = keepDiffering(child, twin) || kept })
	}
	if kept {
		return true
	}
	// If no default below differs, one of them keeps the server from adding another.
	full.Walk(func(node *manifest.Node) {
		kept = kept || node.Defaulted
		node.Defaulted = false
	})
	return kept
}
