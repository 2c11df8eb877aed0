package crd

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// defaulter applies defaults within an allowance of nodes, because defaults inside defaults can multiply without
// end. A default that is left out can only make two objects differ.
type defaulter struct{ allowance int }

func newDefaulter(root *manifest.Node) *defaulter { return &defaulter{5000 + 50*size(root)} }

func size(node *manifest.Node) int {
	count := 1
	for _, item := range node.Items {
		count += size(item)
	}
	for _, entry := range node.Fields {
		count += size(entry.Value)
	}
	return count
}

// Fill drops the nulls that the schema does not allow, and adds its defaults. The status is not the author's.
func Fill(root, schema *manifest.Node) {
	newDefaulter(root).fill(root, schema)
	root.Delete("status")
}

// Reduce drops from a filled resource what [Fill] would put back. A required field stays, since kubectl holds the
// items of a List to the schema before the server has filled them.
func Reduce(root, schema *manifest.Node) { newDefaulter(root).reduce(root, schema) }

// value returns a copy of the schema's default, or nil.
func (d *defaulter) value(schema *manifest.Node) *manifest.Node {
	given := schema.Get("default")
	if given == nil || given.Kind == manifest.Null || d.allowance < 0 {
		return nil
	}
	d.allowance -= size(given)
	return withoutLines(given.Clone())
}

// withoutLines clears the lines, which are those of the CRD's document.
func withoutLines(node *manifest.Node) *manifest.Node {
	node.At(render.Range{})
	for _, item := range node.Items {
		withoutLines(item)
	}
	for _, entry := range node.Fields {
		withoutLines(entry.Value)
	}
	return node
}

func isUnwantedNull(node, schema *manifest.Node) bool {
	return node.Kind == manifest.Null && schema != nil && !schema.Get("nullable").IsTrue()
}

func (d *defaulter) fill(node, schema *manifest.Node) {
	if schema == nil {
		return
	}
	if isUnwantedNull(node, schema) {
		if given := d.value(schema); given != nil {
			given.Mark(node.Marks)
			*node = *given
		}
	}
	for _, item := range node.Items {
		d.fill(item, schema.Get("items"))
	}
	if node.Kind != manifest.Map {
		return
	}
	present := node.Finder()
	property := Properties(schema)
	for _, known := range schema.Get("properties").Entries() {
		if known.Value.Get("default") != nil && present(known.Key) == nil {
			if given := d.value(known.Value); given != nil {
				node.Fields = append(node.Fields, manifest.Field{Key: known.Key, Value: given})
			}
		}
	}
	node.Fields = slices.DeleteFunc(node.Fields, func(entry manifest.Field) bool {
		d.fill(entry.Value, property(entry.Key))
		return isUnwantedNull(entry.Value, property(entry.Key))
	})
}

func (d *defaulter) reduce(node, schema *manifest.Node) {
	if schema == nil {
		return
	}
	for _, item := range node.Items {
		d.reduce(item, schema.Get("items"))
	}
	if node.Kind != manifest.Map {
		return
	}
	named := schema.Get("properties").Finder()
	property := Properties(schema)
	required := map[string]bool{}
	for _, name := range schema.Get("required").Elements() {
		required[name.Text] = true
	}
	node.Fields = slices.DeleteFunc(node.Fields, func(entry manifest.Field) bool {
		if given := d.value(named(entry.Key)); given != nil && !required[entry.Key] &&
			!entry.Value.Contains(rendered.Placeholder) {
			d.fill(given, named(entry.Key))
			if d.allowance >= 0 && given.Equal(entry.Value) {
				return true
			}
		}
		d.reduce(entry.Value, property(entry.Key))
		return false
	})
}
