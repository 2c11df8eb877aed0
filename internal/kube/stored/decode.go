// Package stored turns a built-in object into what the server would store for it. [Decode] does what decoding into
// Go types does, and the [Defaults] of a release are filled in or taken out again. [Sort] orders the lists whose
// order has no meaning. A value of the wrong type, and an unknown field, are left as they are.
package stored

import (
	"encoding/base64"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubeplain/kubeplain/internal/kube/quantity"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// Decode drops the fields that the server cannot tell from absent ones, and gives equal values one spelling.
// A null in a map stays: create stores the empty value for it, and apply drops the entry.
func Decode(node *manifest.Node, t *schema.Type) {
	if node.Kind == manifest.Null || !t.Takes(node.Kind) {
		return
	}
	switch t.Shape {
	case schema.Quantity, schema.MilliQuantity:
		if amount, ok := quantity.Parse(node.Text); ok {
			if t.Shape == schema.MilliQuantity {
				amount.RoundUp(resource.Milli)
			}
			node.Kind = manifest.String
			node.Text = quantity.Format(amount)
		}
	case schema.Bytes:
		if data, err := base64.StdEncoding.DecodeString(node.Text); err == nil {
			node.Text = base64.StdEncoding.EncodeToString(data)
		}
	case schema.Time:
		if moment, err := time.Parse(time.RFC3339, node.Text); err == nil {
			node.Text = moment.UTC().Format(time.RFC3339Nano)
		}
	case schema.List:
		for _, item := range node.Items {
			if item.Kind == manifest.Null {
				item.Kind, item.Text = zero(t.Item)
			}
		}
	}
	t.EachChild(node, Decode)
	dropZeros(node, t)
}

func dropZeros(node *manifest.Node, t *schema.Type) {
	if t.Shape != schema.Struct {
		return
	}
	node.Fields = slices.DeleteFunc(node.Fields, func(entry manifest.Field) bool {
		if !mayBeZero(entry.Value) {
			return false
		}
		field := t.Field(entry.Key)
		return field != nil && (entry.Value.Kind == manifest.Null || !field.Pointer && isZero(entry.Value, field.Type))
	})
}

// mayBeZero spares most values the search for their field.
func mayBeZero(value *manifest.Node) bool {
	if len(value.Items)+len(value.Fields) > 0 || value.Marks.Has(rendered.Placeholder) {
		return false
	}
	return value.Text == "" || value.Text == "0" || value.Text == "false"
}

func isZero(value *manifest.Node, t *schema.Type) bool {
	kind, text := zero(t)
	return value.Kind == kind && value.Text == text ||
		t.Shape == schema.IntOrString && value.Is(manifest.String) && value.Text == ""
}

// zero returns Go's zero value of a type.
func zero(t *schema.Type) (manifest.Kind, string) {
	switch t.Shape {
	case schema.Bool:
		return manifest.Bool, "false"
	case schema.Int32, schema.Int64, schema.Number, schema.IntOrString:
		return manifest.Number, "0"
	case schema.String, schema.Bytes:
		return manifest.String, ""
	case schema.Quantity, schema.MilliQuantity:
		return manifest.String, "0"
	case schema.List:
		return manifest.List, ""
	case schema.Map, schema.Struct:
		return manifest.Map, ""
	default:
		return manifest.Null, ""
	}
}

// SettleNulls gives each null in a map of the source the fate that it had in a dump: an empty text, or no entry.
func SettleNulls(source, dump *manifest.Node, t *schema.Type) {
	if t.Shape == schema.Map && (t.Item.Shape == schema.String || t.Item.Shape == schema.Bytes) {
		stored := dump.Finder()
		source.Fields = slices.DeleteFunc(source.Fields, func(entry manifest.Field) bool {
			twin := stored(entry.Key)
			if entry.Value.Kind == manifest.Null && twin.Is(manifest.String) && twin.Text == "" {
				entry.Value.Kind = manifest.String
			}
			return entry.Value.Kind == manifest.Null && twin == nil
		})
	}
	for _, f := range t.Fields {
		twin := dump.Get(f.Name)
		if f.Name == "stringData" {
			twin = dump.Get("data")
		}
		if value := source.Get(f.Name); value != nil {
			SettleNulls(value, twin, f.Type)
		}
	}
}
