package rules

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/kube/stored"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// embeddedObject checks what every object has, in one that a custom resource holds. It needs no name.
func embeddedObject(p *place) {
	at("apiVersion kind", func(value *place) {
		if value.node.Kind != manifest.String {
			value.refuseType(describe(schema.String))
		}
	})(p)
	at("apiVersion", format(invalidValue, "a version, after an optional group and /", func(text string) bool {
		return strings.Count(text, "/") <= 1
	}))(p)
	at("kind", when(field.Not(field.IsBlank), kindName))(p)
	at("metadata", func(metadata *place) {
		decode(metadata, schema.Metadata(), nil)
		stored.Decode(metadata.node, schema.Metadata())
	})(p)
	at("metadata.name", pathSegment)(p)
	at("metadata.generateName", namePrefix(pathSegment))(p)
	objectMetadata(nil)(p)
}

func kindName(p *place) {
	caseInsensitive(invalidName, "letters, digits and inner hyphens, starting with a letter", isLetterLabel)(p)
}

// objectSchema checks what a CRD says of the fields that every object has, at its root or in an embedded resource.
func objectSchema(p *place) {
	at("properties.apiVersion properties.kind", needs("type", oneOf("string")))(p)
	at("properties.metadata", needs("type", oneOf("object")))(p)
}

// rootMetadataSchema allows a CRD to restrict the names of its resources, and nothing else in their metadata.
func rootMetadataSchema(p *place) {
	for _, entry := range p.node.Fields {
		switch entry.Key {
		case "type", "example", "externalDocs":
		case "properties":
			at("properties", keys(oneOf("name generateName")))(p)
			forbidden("properties{}.default", "in the metadata of the resource itself")(p)
		default:
			p.entry(entry.Key, entry.Value).
				refuse(conflictingFields, "must not be set in the metadata of the resource itself").
				withHint("keep only type, and the properties name and generateName")
		}
	}
}
