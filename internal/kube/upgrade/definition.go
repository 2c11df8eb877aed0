package upgrade

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

const preserveUnknown = "x-kubernetes-preserve-unknown-fields"

// maxVersions keeps a CRD from multiplying its schema without bound. Real ones have a handful.
const maxVersions = 64

func definition() conversion {
	return conversion{
		steps: []step{each(
			"spec",
			defaults("scope", `"Namespaced"`),
			listVersions,
			shareAmongVersions,
			keepUnknownFields,
			each("versions[].additionalPrinterColumns[]", move("JSONPath", "jsonPath")),
			each(
				"conversion",
				when(field.Is("strategy", "Webhook"), defaults("conversionReviewVersions", `["v1beta1"]`)),
				move("webhookClientConfig", "webhook.clientConfig"),
				move("conversionReviewVersions", "webhook.conversionReviewVersions"),
			),
		)},
		caveats: []caveat{{isNotStructural, "give every field of the schema a type"}},
	}
}

func listVersions(spec *manifest.Node) {
	name := spec.Delete("version")
	if field.IsBlank(spec.Get("versions")) && !field.IsBlank(name) {
		version := field.FromJSON(`{"served": true, "storage": true}`)
		version.Set("name", name)
		spec.Set("versions", manifest.NewList(version))
	}
}

// shareAmongVersions gives each version what the spec had for all.
func shareAmongVersions(spec *manifest.Node) {
	if count := len(spec.Get("versions").Elements()); count == 0 || count > maxVersions {
		return
	}
	for _, keys := range [...][2]string{
		{"validation", "schema"},
		{"subresources", "subresources"},
		{"additionalPrinterColumns", "additionalPrinterColumns"},
		{"selectableFields", "selectableFields"},
	} {
		shared := spec.Delete(keys[0])
		field.EachMap(spec, "versions[]", func(version *manifest.Node) {
			if !field.IsBlank(shared) && field.IsBlank(version.Get(keys[1])) {
				version.Set(keys[1], shared.Clone())
			}
		})
	}
}

// keepUnknownFields says at every level of the schema what the old version said once, and by default.
func keepUnknownFields(spec *manifest.Node) {
	if written := spec.Delete("preserveUnknownFields"); written.Is(manifest.Bool) && !written.IsTrue() {
		return
	}
	field.EachMap(spec, "versions[]", func(version *manifest.Node) {
		defaults("schema.openAPIV3Schema.type", `"object"`)(version)
		eachSchema(version.Get("schema", "openAPIV3Schema"), true, func(schema *manifest.Node) {
			if schema.Get("type") == nil && schema.Get("properties") != nil {
				schema.Set("type", manifest.NewString("object"))
			}
			isOpen := field.Is("type", "object")(schema) ||
				schema.Get("type") == nil && !schema.Get("x-kubernetes-int-or-string").IsTrue()
			if isOpen && !schema.Get("additionalProperties").Is(manifest.Map) {
				schema.Set(preserveUnknown, manifest.NewBool(true))
			}
		})
	})
}

// eachSchema visits a schema and those of its fields and items, but not that of the object's own metadata.
func eachSchema(schema *manifest.Node, isRoot bool, visit func(*manifest.Node)) {
	if !schema.Is(manifest.Map) {
		return
	}
	visit(schema)
	for _, property := range schema.Get("properties").Entries() {
		if !isRoot || property.Key != "metadata" {
			eachSchema(property.Value, false, visit)
		}
	}
	eachSchema(schema.Get("items"), false, visit)
	eachSchema(schema.Get("additionalProperties"), false, visit)
}

func isNotStructural(root *manifest.Node) bool {
	return slices.ContainsFunc(root.Get("spec", "versions").Elements(), func(version *manifest.Node) (untyped bool) {
		eachSchema(version.Get("schema", "openAPIV3Schema"), true, func(schema *manifest.Node) {
			untyped = untyped ||
				schema.Get("type") == nil && schema.Get(preserveUnknown) == nil &&
					schema.Get("x-kubernetes-int-or-string") == nil
		})
		return untyped
	})
}
