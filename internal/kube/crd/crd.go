// Package crd reads what a CustomResourceDefinition says about its resources, and applies its defaults.
package crd

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Definition is one kind of custom resource.
type Definition struct {
	Group      string
	Kind       string
	Namespaced bool
	versions   []*manifest.Node
}

// Read reads a CRD of apiextensions.k8s.io/v1.
func Read(root *manifest.Node) *Definition {
	spec := root.Get("spec")
	return &Definition{
		Group: spec.Get("group").Str(), Kind: spec.Get("names", "kind").Str(),
		Namespaced: spec.Get("scope").Str() != "Cluster", versions: spec.Get("versions").Elements(),
	}
}

// Served returns the API versions that the server answers for.
func (d *Definition) Served() (apiVersions []string) {
	for _, version := range d.versions {
		if version.Get("served").IsTrue() {
			apiVersions = append(apiVersions, d.Group+"/"+version.Get("name").Str())
		}
	}
	return apiVersions
}

// Schema returns the OpenAPI schema of an API version, or nil.
func (d *Definition) Schema(apiVersion string) *manifest.Node {
	index := slices.IndexFunc(d.versions, func(v *manifest.Node) bool {
		return d.Group+"/"+v.Get("name").Str() == apiVersion
	})
	if index < 0 {
		return nil
	}
	return d.versions[index].Get("schema", "openAPIV3Schema")
}

// Properties returns a function that finds the schema of a map's entry, or nil.
func Properties(schema *manifest.Node) func(key string) *manifest.Node {
	if others := schema.Get("additionalProperties"); others.Is(manifest.Map) && schema.Get("properties") == nil {
		return func(string) *manifest.Node { return others }
	}
	return schema.Get("properties").Finder()
}
