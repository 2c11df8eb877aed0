package rules

import (
	"strings"
	"sync"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// check looks at a value and reports what is wrong with it.
type check func(*place)

// table has the checks of each struct. A key names one type, or several separated by spaces.
type table map[string][]check

var tables = sync.OnceValue(func() map[string][]check {
	byType := map[string][]check{}
	for _, topic := range []table{
		metadataRules(),
		podRules(),
		podFeatureRules(),
		containerRules(),
		schedulingRules(),
		volumeRules(),
		workloadRules(),
		batchRules(),
		autoscalingRules(),
		serviceRules(),
		networkRules(),
		storageRules(),
		configRules(),
		rbacRules(),
		admissionRules(),
		definitionRules(),
		flowControlRules(),
		deviceRules(),
	} {
		for names, checks := range topic {
			for name := range strings.FieldsSeq(names) {
				byType[name] = append(byType[name], checks...)
			}
		}
	}
	return byType
})

// BuiltIn applies the server's validation to an object that [Types] has seen and that has its defaults.
func BuiltIn(object *manifest.Object, kind *schema.Kind, release int, custom *Custom) render.Diagnostics {
	root := rootOf(object, release)
	root.custom = custom
	objectMetadata(nameFormat(kind))(root)
	if limitsFinalizers(kind) {
		at("metadata.finalizers[]", finalizerName)(root)
	}
	apply(root, kind.Type())
	return root.found
}

func apply(p *place, t *schema.Type) {
	t = t.For(p.node)
	switch {
	case t.Shape == schema.List && t.Item.Shape >= schema.List:
		for i := range p.node.Items {
			apply(p.item(i), t.Item)
		}
	case t.Shape == schema.Map && t.Item.Shape >= schema.List:
		for _, entry := range p.node.Fields {
			apply(p.entry(entry.Key, entry.Value), t.Item)
		}
	case t.Shape == schema.Struct && (p.node == nil || p.node.Kind == manifest.Map):
		all(tables()[t.Name]...)(p)
		for _, f := range t.Fields {
			// A struct that is no pointer is there even if nobody wrote it.
			if value := p.node.Get(f.Name); value != nil || f.Type.Shape == schema.Struct && !f.Pointer {
				apply(p.entry(f.Name, value), f.Type)
			}
		}
	}
}

func all(checks ...check) check {
	return func(p *place) {
		for _, c := range checks {
			c(p)
		}
	}
}

// at applies checks to the values at some paths, separated by spaces. In a path, [] after a key stands for each item
// of that list and {} for each value of that map.
func at(paths string, checks ...check) check {
	list := strings.Fields(paths)
	each := all(checks...)
	return func(p *place) {
		for _, path := range list {
			p.visit(path, each)
		}
	}
}

func (p *place) visit(path string, c check) {
	switch {
	case p.node == nil || p.node.Kind == manifest.Null || p.isUnknown():
	case path == "":
		c(p)
	case path[0] == '[':
		for i := range p.node.Items {
			p.item(i).visit(path[2:], c)
		}
	case path[0] == '{':
		for _, entry := range p.node.Fields {
			p.entry(entry.Key, entry.Value).visit(path[2:], c)
		}
	default:
		path = strings.TrimPrefix(path, ".")
		end := strings.IndexAny(path, ".[{")
		if end < 0 {
			end = len(path)
		}
		if value := p.node.Get(path[:end]); value != nil {
			p.entry(path[:end], value).visit(path[end:], c)
		}
	}
}

// atKey is like at for one key, which may hold dots.
func atKey(key string, c check) check {
	return func(p *place) { p.entry(key, p.node.Get(key)).visit("", c) }
}

// keys applies checks to each key of a map, as if it were the value.
func keys(checks ...check) check {
	return func(p *place) {
		for _, entry := range p.node.Fields {
			key := p.entry(entry.Key, manifest.NewString(entry.Key).From(p.node).At(entry.Value.Range()))
			key.isKey = true
			all(checks...)(key)
		}
	}
}

func when(holds field.Condition, checks ...check) check {
	return func(p *place) {
		if holds(p.node) {
			all(checks...)(p)
		}
	}
}
