package stored

import (
	"slices"
	"strings"
	"sync"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// table has the rules of each struct, in the order in which the server applies them. A key names one type, or
// several separated by spaces.
type table map[string][]rule

type byType map[*schema.Type]rules

func index(tables ...table) byType {
	indexed := byType{}
	for _, topic := range tables {
		for names, list := range topic {
			for name := range strings.FieldsSeq(names) {
				indexed[schema.Named(name)] = list
			}
		}
	}
	return indexed
}

// Fill adds the server's defaults to a decoded value.
func (d *Defaults) Fill(node *manifest.Node, t *schema.Type) {
	if t.Shape == schema.Struct && node.Kind == manifest.Map {
		d.rules[t].fill(node)
		// A struct that is no pointer is there even if nobody wrote it, and takes defaults too.
		for _, f := range t.Fields {
			if f.Type.Shape == schema.Struct && !f.Pointer && node.Get(f.Name) == nil && d.hasDefaults(f.Type) {
				node.Set(f.Name, manifest.NewMap())
			}
		}
	}
	t.EachChild(node, d.Fill)
	dropZeros(node, t)
}

func (d *Defaults) hasDefaults(t *schema.Type) bool {
	return d.rules[t] != nil || slices.ContainsFunc(t.Fields, func(f schema.Field) bool {
		return f.Type.Shape == schema.Struct && !f.Pointer && d.hasDefaults(f.Type)
	})
}

// Reduce drops from a filled value what [Defaults.Fill] would put back. It undoes the rules in reverse, so that each
// sees the value as it would when filling.
func (d *Defaults) Reduce(node *manifest.Node, t *schema.Type) {
	t.EachChild(node, d.Reduce)
	if t.Shape == schema.Struct && node.Kind == manifest.Map {
		dropZeros(node, t)
		d.rules[t].drop(node)
		requiredDefaults()[t].fill(node)
	}
}

// rule is one default, with the way to undo it.
type rule struct {
	fill func(*manifest.Node)
	drop func(*manifest.Node)
}

type rules []rule

func (list rules) fill(node *manifest.Node) {
	for _, r := range list {
		r.fill(node)
	}
}

func (list rules) drop(node *manifest.Node) {
	for _, r := range slices.Backward(list) {
		r.drop(node)
	}
}

// is gives the field at a path a constant default, written as JSON in its reduced form.
func is(path, json string) rule {
	value := sync.OnceValue(func() *manifest.Node { return field.FromJSON(json) })
	return computed(path, func(*manifest.Node) *manifest.Node { return value() })
}

// copies gives a field the value of another.
func copies(path, source string) rule {
	return computed(path, func(node *manifest.Node) *manifest.Node { return field.Get(node, source) })
}

// computed gives a field the default that a function returns, unless that is nil.
func computed(path string, value func(*manifest.Node) *manifest.Node) rule {
	return rule{
		fill: func(node *manifest.Node) {
			if field.Get(node, path) != nil {
				return
			}
			if given := value(node); given != nil {
				field.Set(node, path, given.Clone())
			}
		},
		drop: func(node *manifest.Node) {
			written := field.Get(node, path)
			if written != nil && written.Equal(value(node)) && !written.Contains(rendered.Placeholder) {
				deleteWithParents(node, path)
			}
		},
	}
}

// copiesEntries gives a map each entry of another that it lacks.
func copiesEntries(path, source string) rule {
	return copiesEntriesOf(path, func(node *manifest.Node) *manifest.Node { return field.Get(node, source) })
}

// copiesEntriesOf is like copiesEntries, for the map that a function returns.
func copiesEntriesOf(path string, source func(*manifest.Node) *manifest.Node) rule {
	return rule{
		fill: func(node *manifest.Node) {
			given := source(node)
			entries := given.Entries()
			if len(entries) > 0 && field.Get(node, path) == nil {
				field.Set(node, path, manifest.NewMap())
			}
			target := field.Get(node, path)
			present := target.Finder()
			for _, entry := range entries {
				if target.Is(manifest.Map) && present(entry.Key) == nil {
					target.Marks |= given.Marks
					target.Fields = append(target.Fields, manifest.Field{Key: entry.Key, Value: entry.Value.Clone()})
				}
			}
		},
		drop: func(node *manifest.Node) {
			target := field.Get(node, path)
			given := source(node).Finder()
			if !target.Is(manifest.Map) {
				return
			}
			target.Fields = slices.DeleteFunc(target.Fields, func(f manifest.Field) bool {
				return f.Value.Equal(given(f.Key))
			})
			if len(target.Fields) == 0 {
				deleteWithParents(node, path)
			}
		},
	}
}

// deleteWithParents removes a value and the maps that this leaves empty, which filling makes again.
func deleteWithParents(node *manifest.Node, path string) {
	field.Delete(node, path)
	if dot := strings.LastIndexByte(path, '.'); dot >= 0 && field.IsBlank(field.Get(node, path[:dot])) {
		deleteWithParents(node, path[:dot])
	}
}

// when applies rules under a condition, which must not depend on the fields that they fill.
func when(holds field.Condition, list ...rule) rule {
	guarded := func(apply func(*manifest.Node)) func(*manifest.Node) {
		return func(node *manifest.Node) {
			if holds(node) {
				apply(node)
			}
		}
	}
	return rule{guarded(rules(list).fill), guarded(rules(list).drop)}
}

// each applies rules to the maps at a path.
func each(path string, list ...rule) rule {
	return rule{
		fill: func(node *manifest.Node) { field.EachMap(node, path, rules(list).fill) },
		drop: func(node *manifest.Node) { field.EachMap(node, path, rules(list).drop) },
	}
}

// droppedOnlyIf keeps a default whose absence would set off an earlier rule.
func droppedOnlyIf(holds field.Condition, r rule) rule { return rule{r.fill, when(holds, r).drop} }

// always is a change that the server makes to what was written, and that is not undone.
func always(change func(*manifest.Node)) rule { return rule{change, func(*manifest.Node) {}} }

// discards removes a field that the server does not store.
func discards(path string) rule {
	return always(func(node *manifest.Node) { field.Delete(node, path) })
}

// sortedAs fills a list in the server's order, and also drops it in the order that [Sort] gives it.
func sortedAs(asStored, asSorted rule) rule {
	return rule{asStored.fill, rules{asStored, asSorted}.drop}
}
