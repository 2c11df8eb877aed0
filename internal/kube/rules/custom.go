package rules

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/kube/crd"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// Custom checks custom resources against the schemas of their CRDs. It is for one goroutine.
type Custom struct {
	// Budget bounds the checks, whose work can be the product of a schema's size and a resource's. Call them inside
	// its Run.
	Budget *budget.Budget
	// patterns has nil for one that cannot be compiled.
	patterns map[string]*regexp.Regexp
}

// Check looks at a resource that [Types] has seen and that has its defaults. With no schema, it checks only what
// holds for the metadata of any object.
func (c *Custom) Check(object *manifest.Object, openAPI *manifest.Node) render.Diagnostics {
	root := rootOf(object, schema.Release)
	if openAPI == nil {
		objectMetadata(nil)(root)
	} else {
		objectMetadata(subdomain)(root)
		c.value(root, openAPI, true)
	}
	return root.found
}

// value checks a value against a schema. Unknown fields count only where the schema gives the structure, and not
// under allOf and its like.
func (c *Custom) value(p *place, s *manifest.Node, isStructure bool) {
	c.Budget.Step()
	if !s.Is(manifest.Map) || p.isUnknown() || p.node.Kind == manifest.Null && s.Get("nullable").IsTrue() {
		return
	}
	if wanted := mismatch(p.node, s); wanted != "" {
		p.refuseType(wanted)
		return
	}
	switch p.node.Kind {
	case manifest.Number:
		checkNumber(p, s)
	case manifest.String:
		c.text(p, s)
	case manifest.List:
		c.list(p, s, isStructure)
	case manifest.Map:
		c.object(p, s, isStructure)
	}
	if len(s.Get("enum").Elements()) > 0 && !field.HasPlaceholder(p.node) {
		checkEnum(p, s.Get("enum"))
	}
	c.combinations(p, s)
}

// mismatch describes the schema's type if the value is of another.
func mismatch(node, s *manifest.Node) string {
	isInteger := node.Kind == manifest.Number && !strings.ContainsAny(node.Text, ".e")
	shape := schema.Any
	fits := true
	switch s.Get("type").Str() {
	case "object":
		shape = schema.Map
		fits = node.Kind == manifest.Map
	case "array":
		shape = schema.List
		fits = node.Kind == manifest.List
	case "string":
		shape = schema.String
		fits = node.Kind == manifest.String
	case "boolean":
		shape = schema.Bool
		fits = node.Kind == manifest.Bool
	case "number":
		shape = schema.Number
		fits = node.Kind == manifest.Number
	case "integer":
		shape = schema.Int64
		fits = isInteger
	}
	if s.Get(intOrString).IsTrue() {
		shape = schema.IntOrString
		fits = isInteger || node.Kind == manifest.String
	}
	if fits {
		return ""
	}
	return describe(shape)
}

func checkEnum(p *place, enum *manifest.Node) {
	if slices.ContainsFunc(enum.Items, p.node.Equal) || field.HasPlaceholder(enum) {
		return
	}
	const maxShown = 20
	var shown []string
	for _, value := range enum.Items[:min(len(enum.Items), maxShown)] {
		shown = append(shown, string(manifest.AppendJSON(nil, value)))
	}
	if len(enum.Items) > maxShown {
		shown = append(shown, "another that the CRD lists")
	}
	if enum.Contains(rendered.Protected) {
		shown = []string{"one that the CRD lists"}
	}
	p.mustBe(unsupportedValue, "%s", either(shown))
}

// checkCount applies minLength and maxLength, or their like for items and properties.
func checkCount(p *place, s *manifest.Node, count int, suffix, unit string) {
	if least, ok := s.Get("min" + suffix).Int(); ok && int64(count) < least {
		p.refuse(outOfRange, "has %d %s, but must have at least %d", count, unit, least)
	}
	if most, ok := s.Get("max" + suffix).Int(); ok && int64(count) > most {
		p.refuse(outOfRange, "has %d %s, but may have at most %d", count, unit, most)
	}
}

func (c *Custom) list(p *place, s *manifest.Node, isStructure bool) {
	checkCount(p, s, len(p.node.Items), "Items", "items")
	for i := range p.node.Items {
		c.value(p.item(i), s.Get("items"), isStructure)
	}
	switch s.Get(listType).Str() {
	case "set":
		unique("[]")(p)
	case "map":
		var fields []string
		for _, key := range s.Get(listMapKeys).Elements() {
			fields = append(fields, key.Text)
		}
		if len(fields) > 0 && !strings.Contains(strings.Join(fields, ""), ".") {
			unique("[]", fields...)(p)
		}
	}
}

func (c *Custom) object(p *place, s *manifest.Node, isStructure bool) {
	if slices.ContainsFunc(p.node.Fields, func(f manifest.Field) bool {
		return strings.Contains(f.Key, render.PlaceholderPrefix)
	}) {
		return
	}
	checkCount(p, s, len(p.node.Fields), "Properties", "entries")
	present := p.node.Finder()
	property := crd.Properties(s)
	for _, name := range s.Get("required").Elements() {
		if present(name.Text) == nil && !field.HasPlaceholder(name) && (p.parent != nil || name.Text != "status") {
			p.entry(name.Text, nil).refuse(requiredField, "is required")
		}
	}
	isResource := p.parent == nil || s.Get(embeddedResource).IsTrue()
	if isResource {
		required("apiVersion kind")(p)
	}
	if isResource && p.parent != nil {
		embeddedObject(p)
	}
	isClosed := isStructure && s.Get(preserveUnknown) == nil && s.Get("additionalProperties") == nil &&
		!s.Get("properties").Is(manifest.String)
	for _, entry := range p.node.Fields {
		child := p.entry(entry.Key, entry.Value)
		isOwn := isResource && (entry.Key == "apiVersion" || entry.Key == "kind" || entry.Key == "metadata")
		if known := property(entry.Key); known != nil {
			c.value(child, known, isStructure && !isOwn)
		} else if isClosed && !isOwn {
			child.refuseField(keysOf(s.Get("properties")))
		}
	}
}

func keysOf(node *manifest.Node) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, entry := range node.Entries() {
			if !yield(entry.Key) {
				return
			}
		}
	}
}

func (c *Custom) combinations(p *place, s *manifest.Node) {
	allOf := s.Get("allOf").Elements()
	anyOf := s.Get("anyOf").Elements()
	oneOf := s.Get("oneOf").Elements()
	not := s.Get("not")
	for _, part := range allOf {
		c.value(p, part, false)
	}
	if len(anyOf)+len(oneOf) == 0 && not == nil || field.HasPlaceholder(p.node) || field.HasPlaceholder(s) {
		return
	}
	matching := func(schemas ...*manifest.Node) (count int) {
		for _, alternative := range schemas {
			trial := *p
			trial.report = &report{object: p.object, release: p.release}
			c.value(&trial, alternative, false)
			if len(trial.found) == 0 {
				count++
			}
		}
		return count
	}
	if len(anyOf) > 0 && matching(anyOf...) == 0 {
		p.refuse(invalidValue, "fits none of the forms under anyOf in the CRD")
	}
	if count := matching(oneOf...); len(oneOf) > 0 && count != 1 {
		p.refuse(conflictingFields, "fits %d of the forms under oneOf in the CRD, but must fit one", count)
	}
	if not.Is(manifest.Map) && matching(not) == 1 {
		p.refuse(conflictingFields, "fits the form that the CRD rules out under not")
	}
}
