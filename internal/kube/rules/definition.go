package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// The extensions of OpenAPI that CRDs use.
const (
	preserveUnknown  = "x-kubernetes-preserve-unknown-fields"
	embeddedResource = "x-kubernetes-embedded-resource"
	intOrString      = "x-kubernetes-int-or-string"
	listType         = "x-kubernetes-list-type"
	listMapKeys      = "x-kubernetes-list-map-keys"
)

func definitionRules() table {
	const d = "apiextensions."
	return table{
		d + "CustomResourceDefinition": {nameIs("spec.names.plural", "spec.group"), approvedIfProtected},
		d + "CustomResourceDefinitionSpec": {
			needs("group", domain(2)),
			needs("scope", oneOf("Namespaced Cluster")),
			needs("versions", oneStorageVersion),
			unique("versions[]", "name"),
			forbidden("preserveUnknownFields", "to true; use "+preserveUnknown+" in the schema"),
		},
		d + "CustomResourceDefinitionNames": {
			required("plural kind"),
			at("plural singular shortNames[] categories[]", letterLabel),
			at("kind listKind", kindName),
			unique("kind listKind"),
		},
		d + "CustomResourceDefinitionVersion": {
			needs("name", letterLabel),
			required("schema.openAPIV3Schema"),
			onlyWhen("deprecationWarning", "deprecated", "true"),
			at(
				"schema.openAPIV3Schema",
				at("type", oneOf("object")),
				forbidden("nullable additionalProperties", "at the root"),
				structural,
				objectSchema,
				at("properties.metadata", rootMetadataSchema),
				forbidden("properties.apiVersion.default properties.kind.default", "for the resource itself"),
			),
		},
		d + "CustomResourceColumnDefinition": {
			required("name"),
			needs("type", oneOf("string integer number boolean date")),
			needs("jsonPath", startsWith(".")),
			at("format", oneOf("int32 int64 float double byte date date-time password")),
		},
		d + "CustomResourceSubresourceScale": {
			needs("specReplicasPath", startsWith(".spec.")),
			needs("statusReplicasPath", startsWith(".status.")),
		},
		d + "CustomResourceConversion": {
			needs("strategy", oneOf("None Webhook")),
			when(
				field.Is("strategy", "Webhook"),
				required("webhook.clientConfig"),
				needs("webhook.conversionReviewVersions", reviewVersions),
			),
			onlyWhen("webhook.clientConfig webhook.conversionReviewVersions", "strategy", "Webhook"),
		},
		d + "ValidationRule": {
			required("rule"),
			at("reason", oneOf("FieldValueInvalid FieldValueForbidden FieldValueRequired FieldValueDuplicate")),
		},
		d + "JSONSchemaProps": {
			at("type", oneOf("object array string integer number boolean")),
			forbidden("id $schema $ref patternProperties definitions dependencies additionalItems uniqueItems",
				"in a CRD"),
			when(
				field.All(field.Has("properties"), field.IsNot("additionalProperties", "true")),
				forbidden("additionalProperties", "beside properties"),
			),
			at(preserveUnknown, oneOf("true")),
			at(listType, oneOf("atomic set map")),
			at("x-kubernetes-map-type", oneOf("atomic granular")),
			exactlyWhen(listMapKeys, listType, "map"),
			onlyWhen(listType, "type", "array"),
			onlyWhen("x-kubernetes-map-type "+embeddedResource, "type", "object"),
			at("items", func(p *place) {
				if p.node.Kind == manifest.List && len(p.node.Items) > 0 {
					p.refuseType("a map")
				}
			}),
			at(
				"pattern",
				format(invalidValue, "a regular expression in Go's syntax", func(text string) bool {
					_, err := regexp.Compile(text)
					return err == nil
				}),
			),
		},
	}
}

func startsWith(prefix string) check {
	return format(invalidValue, "a path that starts with "+prefix, func(text string) bool {
		return strings.HasPrefix(text, prefix)
	})
}

func approvedIfProtected(p *place) {
	const approval = "api-approved.kubernetes.io"
	group := "." + p.node.Get("spec", "group").Str()
	annotations := p.get("metadata.annotations")
	if (strings.HasSuffix(group, ".k8s.io") || strings.HasSuffix(group, ".kubernetes.io")) &&
		annotations.node.Get(approval) == nil {
		annotations.entry(approval, nil).refuse(requiredField, "is required in a group of Kubernetes' own")
	}
}

func oneStorageVersion(p *place) {
	count := 0
	for _, version := range p.node.Items {
		if isUnknownAt(version, "storage") {
			return
		}
		if version.Get("storage").IsTrue() {
			count++
		}
	}
	if count != 1 {
		p.refuse(conflictingFields, "has %d versions with storage: true, but must have one", count)
	}
}

// structural needs a type for every value that a schema describes, and a default that fits it.
func structural(p *place) {
	if p.node.Kind != manifest.Map {
		return
	}
	if p.node.Get(preserveUnknown) == nil && p.node.Get(intOrString) == nil {
		required("type")(p)
	}
	when(field.Is("type", "array"), required("items"))(p)
	at("default", func(value *place) {
		if !field.HasPlaceholder(p.node) && value.node.Kind < manifest.List {
			p.custom.value(value, p.node, false)
		}
	})(p)
	at("properties{} items additionalProperties", structural)(p)
	at("properties", func(properties *place) {
		for _, entry := range properties.node.Fields {
			if entry.Value.Kind == manifest.Null {
				properties.entry(entry.Key, entry.Value).get("type").refuse(requiredField, "is required")
			}
		}
	})(p)
	when(field.Has(embeddedResource), objectSchema, forbidden("additionalProperties", "in an embedded resource"))(p)
	when(field.All(field.Has(embeddedResource), field.Lacks(preserveUnknown)), required("properties"))(p)
	at(listMapKeys+"[]", func(key *place) {
		items := p.node.Get("items")
		if !field.HasPlaceholder(items) && items.Get("properties", key.node.Text, "default") == nil &&
			!slices.ContainsFunc(items.Get("required").Elements(), key.node.Equal) {
			key.mustBe(unknownReference, "a property of the items that is required or has a default")
		}
	})(p)
}
