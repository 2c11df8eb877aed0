package crd

import "github.com/kubeplain/kubeplain/internal/manifest"

// EachCELRule visits the rules of a schema that apply to a filled resource, once for each value that they apply to.
func EachCELRule(node, schema *manifest.Node, visit func(rules *manifest.Node)) {
	if schema == nil || node.Kind == manifest.Null {
		return
	}
	if rules := schema.Get("x-kubernetes-validations"); rules != nil {
		visit(rules)
	}
	for _, item := range node.Items {
		EachCELRule(item, schema.Get("items"), visit)
	}
	if node.Kind == manifest.Map {
		property := Properties(schema)
		for _, entry := range node.Fields {
			EachCELRule(entry.Value, property(entry.Key), visit)
		}
	}
}
