package rules

import (
	"encoding/base64"
	"iter"
	"math"
	"strings"
	"time"

	"github.com/kubeplain/kubeplain/internal/kube/quantity"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/render"
)

// maxSuggestions keeps the search for near names from growing with the square of an object.
const maxSuggestions = 100

// Types finds unknown fields and values that cannot be decoded. It removes the former and turns the latter into
// placeholders, so that no later rule reports them again. With no type, it looks at the metadata alone.
func Types(object *manifest.Object, t *schema.Type, release int) render.Diagnostics {
	root := rootOf(object, release)
	if t != nil {
		decode(root, t, nil)
	} else if metadata := root.get("metadata"); metadata.node != nil {
		decode(metadata, schema.Metadata(), nil)
	}
	return root.found
}

// decode checks a value. The outer type is the struct that holds it, in which a misplaced field may belong.
func decode(p *place, t, outer *schema.Type) {
	if t.IgnoresUnknown() && !p.ignoresUnknown {
		p.ignoresUnknown = true
		defer func() { p.ignoresUnknown = false }()
	}
	t = t.For(p.node)
	if p.node.Kind == manifest.Null || t.Shape == schema.Any || p.isUnknown() {
		return
	}
	if !t.Takes(p.node.Kind) {
		p.refuseType(describe(t.Shape))
		p.markUnknown()
		return
	}
	switch t.Shape {
	case schema.List:
		for i := range p.node.Items {
			decode(p.item(i), t.Item, outer)
		}
	case schema.Map:
		for _, entry := range p.node.Fields {
			decode(p.entry(entry.Key, entry.Value), t.Item, outer)
		}
	case schema.Struct:
		decodeStruct(p, t, outer)
	default:
		before := len(p.found)
		decodeScalar(p, t.Shape)
		if len(p.found) > before {
			p.markUnknown()
		}
	}
}

func (p *place) markUnknown() {
	*p.node = *manifest.NewString(render.PlaceholderPrefix).From(p.node)
}

func decodeStruct(p *place, t, outer *schema.Type) {
	known := p.node.Fields[:0]
	isWhole := true
	hasAbsentField := false
	for _, entry := range p.node.Fields {
		switch f := t.Field(entry.Key); {
		case f != nil && f.ExistsIn(p.release):
			if decodeField(p.entry(entry.Key, entry.Value), f, t) {
				known = append(known, entry)
			}
		case p.ignoresUnknown:
		case strings.Contains(entry.Key, render.PlaceholderPrefix):
			isWhole = false
		case f != nil:
			p.entry(entry.Key, entry.Value).refuseAbsentField(f)
			hasAbsentField = true
		default:
			finding := p.entry(entry.Key, entry.Value).refuseField(t.FieldNames())
			if home := indentationHint(entry.Key, t, outer); home != "" &&
				!strings.Contains(strings.ToLower(finding.Hint), strings.ToLower(entry.Key)) {
				finding.Hint = home
			}
			if p.release > schema.Release && finding.Code != "" && !isNearMiss(entry.Key, t) {
				MayBeNewer((*render.Diagnostic)(finding))
			}
		}
	}
	p.node.Fields = known
	// A struct that held nothing but a field of another release is not also reported as empty.
	if (!isWhole || hasAbsentField && len(known) == 0) && p.parent != nil {
		p.markUnknown()
	}
}

// decodeField checks the value of a field, and reports whether the server goes on to validate it.
func decodeField(p *place, f *schema.Field, of *schema.Type) bool {
	decode(p, f.Type, of)
	if f.Gate == "" || f.Gate.OnIn(p.release) {
		return of.Name != "autoscaling/v2.MetricIdentifier" || f.Name != "selector"
	}
	p.warnOfDroppedField(f.Gate)
	return false
}

// indentationHint says where a field that stands one level off belongs.
func indentationHint(key string, t, outer *schema.Type) string {
	if outer != nil && outer.Field(key) != nil {
		return "check its indentation: a field of that name belongs one level further out"
	}
	for _, f := range t.Fields {
		if f.Type.Field(key) != nil || f.Type.Item != nil && f.Type.Item.Field(key) != nil {
			return "check its indentation: a field of that name belongs under " + f.Name
		}
	}
	return ""
}

// keyAlone is the place of a key that is at fault whatever its value, even a placeholder.
func (p *place) keyAlone() *place {
	return p.parent.entry(p.key, new(manifest.Node).At(p.node.Range()))
}

func (p *place) refuseField(known iter.Seq[string]) *finding {
	unknown := p.keyAlone().refuse(UnknownField, "is not a known field")
	unknown.Hint = "remove it"
	if len(p.found) <= maxSuggestions && !p.parent.node.Marks.Has(rendered.Protected) {
		if nearest := suggest.Nearest(p.key, known); nearest != "" {
			unknown.Hint = "did you mean " + nearest + "?"
		}
	}
	return unknown
}

// refuseType does not quote the value, which may be a password that YAML took for a number.
func (p *place) refuseType(wanted string) {
	finding := p.refuse(wrongType, "is a %s, but must be %s", p.node.Kind, wanted)
	switch isText := wanted == describe(schema.String); {
	case isText && p.node.Kind == manifest.Bool:
		finding.Hint = "put it in quotes; YAML also reads yes, no, on and off as booleans"
	case isText && p.node.Kind == manifest.Number:
		finding.Hint = "put it in quotes"
	case p.node.Kind == manifest.String && (wanted == describe(schema.Bool) || wanted == describe(schema.Int64)):
		finding.Hint = "write it without quotes"
	}
}

func describe(shape schema.Shape) string {
	switch shape {
	case schema.Bool:
		return "a boolean"
	case schema.Int32, schema.Int64:
		return "an integer"
	case schema.Number:
		return "a number"
	case schema.IntOrString:
		return "an integer or a string"
	case schema.Quantity, schema.MilliQuantity:
		return "a quantity"
	case schema.List:
		return "a list"
	case schema.Map, schema.Struct:
		return "a map"
	default:
		return "a string"
	}
}

func decodeScalar(p *place, shape schema.Shape) {
	switch shape {
	case schema.Int32, schema.Int64, schema.IntOrString:
		switch value, isInteger := p.node.Int(); {
		case p.node.Kind == manifest.String:
		case !isInteger:
			p.mustBe(wrongType, "an integer of at most 64 bits")
		case shape != schema.Int64 && (value < math.MinInt32 || value > math.MaxInt32):
			p.mustBe(outOfRange, "an integer of at most 32 bits")
		}
	case schema.Quantity, schema.MilliQuantity:
		if _, ok := quantity.Parse(p.node.Text); !ok {
			p.mustBe(invalidQuantity, "a quantity").Hint = "write a number with one of the suffixes m, k, M, G, T, " +
				"Ki, Mi, Gi or Ti, or with none"
		}
	case schema.Bytes:
		if !isBase64(p.node.Text) {
			finding := p.refuse(invalidValue, "is not base64")
			finding.Hint = "encode it"
			if p.object.IsSecret() {
				finding.Hint = "encode it, or move it to stringData"
			}
		}
	case schema.Time:
		if _, err := time.Parse(time.RFC3339, p.node.Text); err != nil {
			p.mustBe(invalidValue, "a time such as 2024-05-01T12:00:00Z")
		}
	}
}

func isBase64(text string) bool {
	_, err := base64.StdEncoding.DecodeString(text)
	return err == nil
}
