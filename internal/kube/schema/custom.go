package schema

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Custom returns the type of a custom resource, as far as merging needs it. Its OpenAPI schema may be nil.
func Custom(openAPI *manifest.Node) *Type {
	root := &Type{Shape: Struct, Fields: []Field{{Name: "metadata", Type: Metadata()}}}
	root.Fields = append(root.Fields, customType(openAPI).Fields...)
	return root
}

func customType(openAPI *manifest.Node) *Type {
	if items := openAPI.Get("items"); items != nil {
		return &Type{Shape: List, Item: customType(items)}
	}
	if values := openAPI.Get("additionalProperties"); values.Is(manifest.Map) {
		return &Type{Shape: Map, Item: customType(values)}
	}
	custom := &Type{Shape: Struct}
	for _, property := range openAPI.Get("properties").Entries() {
		custom.Fields = append(custom.Fields, Field{
			Name:    property.Key,
			Type:    customType(property.Value),
			options: customOptions(property.Value),
		})
	}
	return custom
}

func customOptions(openAPI *manifest.Node) string {
	switch openAPI.Get("x-kubernetes-list-type").Str() {
	case "map", "set":
		var keys []string
		for _, key := range openAPI.Get("x-kubernetes-list-map-keys").Elements() {
			keys = append(keys, key.Text)
		}
		return "keys:" + strings.Join(keys, ",")
	}
	if openAPI.Get("x-kubernetes-map-type").Str() == "atomic" {
		return "atomic"
	}
	return ""
}
