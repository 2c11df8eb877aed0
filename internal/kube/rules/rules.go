// Package rules finds what the API server would refuse in one object. [Types] does what strict decoding does.
// [BuiltIn] applies tables of the server's validation, keyed by Go type, and [Custom] a CRD's schema.
// Whatever cannot be judged offline passes: CEL expressions, references to other objects, and admission.
package rules

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// The names of the rules.
const (
	UnknownKind       = "unknown-kind"
	RemovedAPI        = "removed-api"
	DuplicateObject   = "duplicate-object"
	Placeholder       = "placeholder"
	UnknownField      = "unknown-field"
	wrongType         = "wrong-type"
	requiredField     = "required-field"
	unsupportedValue  = "unsupported-value"
	outOfRange        = "out-of-range"
	invalidName       = "invalid-name"
	invalidLabel      = "invalid-label"
	invalidSelector   = "invalid-selector"
	invalidPort       = "invalid-port"
	invalidQuantity   = "invalid-quantity"
	invalidValue      = "invalid-value"
	duplicateItem     = "duplicate-item"
	conflictingFields = "conflicting-fields"
	unknownReference  = "unknown-reference"
)

// Rule is a kind of finding.
type Rule struct{ Name, Summary string }

// All lists every kind of finding.
func All() []Rule {
	return []Rule{
		{UnknownKind, "The target version has no such kind in this API version."},
		{RemovedAPI, "The API version was removed in or before the target version."},
		{DuplicateObject, "Two objects for one cluster have the same group, kind, namespace and name."},
		{manifest.CodeDuplicateKey, "A map has the same key twice."},
		{Placeholder, "A value or key stands for a value that was not supplied."},
		{UnknownField, "The kind has no such field in this place."},
		{wrongType, "A value is of another type than its field takes."},
		{requiredField, "A field that must be set is absent or empty."},
		{unsupportedValue, "A value is none of those that its field allows."},
		{outOfRange, "A number, a length or a count is too small or too large."},
		{invalidName, "A name or key has a character or length that is not allowed."},
		{invalidLabel, "The key or value of a label, or the key of an annotation, is malformed."},
		{invalidSelector, "A selector is empty or malformed, or does not match the labels of its template."},
		{invalidPort, "A port number is out of range, or a port name is malformed."},
		{invalidQuantity, "A quantity cannot be read, is negative, or is above its limit."},
		{invalidValue, "A text does not have the form that its field needs, such as base64, a path or a schedule."},
		{duplicateItem, "Two items of a list have the same name or key."},
		{conflictingFields, "A field is set that another field rules out."},
		{unknownReference, "A name refers to a volume, container or claim that the object does not have."},
	}
}

// maxQuoted is the longest value that a message quotes whole.
const maxQuoted = 80

// maxOfRule is the most findings of one rule about one object.
const maxOfRule = 100

// report gathers the findings of one object.
type report struct {
	object *manifest.Object
	// release is the target's minor version.
	release int
	// custom checks the defaults in a CRD.
	custom *Custom
	found  render.Diagnostics
	ofRule map[string]int
	// ignoresUnknown is set while decoding is inside a value in which unknown fields pass.
	ignoresUnknown bool
}

// finding is a diagnostic that is reported already, and so no error to pass on.
type finding render.Diagnostic

// place is a value in the object, or the spot where one is absent.
type place struct {
	*report
	node   *manifest.Node
	parent *place
	// key is that of a map's entry. An item of a list has an index that is not negative instead.
	key   string
	index int
	// isKey says that the node is the entry's key, and not its value.
	isKey bool
}

func rootOf(object *manifest.Object, release int) *place {
	return &place{report: &report{object: object, release: release}, node: object.Root}
}

func (p *place) entry(key string, value *manifest.Node) *place {
	return &place{p.report, value, p, key, -1, false}
}

func (p *place) item(index int) *place {
	return &place{p.report, p.node.Items[index], p, "", index, false}
}

// get follows keys parted by dots.
func (p *place) get(path string) *place {
	for key := range strings.SplitSeq(path, ".") {
		p = p.entry(key, p.node.Get(key))
	}
	return p
}

func (p *place) path() string {
	switch {
	case p.parent == nil:
		return ""
	case p.index >= 0:
		return field.Index(p.parent.path(), p.index)
	}
	return p.parent.pathOf(p.key)
}

// pathOf spells the path of a map's entry. It masks a protected key, unless Kubernetes has a field of that name.
func (p *place) pathOf(key string) string {
	if p.node != nil && p.node.Marks.Has(rendered.Protected) && !schema.IsFieldName(key) {
		return p.path() + "[" + manifest.Masked + "]"
	}
	return field.Join(p.path(), key)
}

// isUnknown reports whether the value, or one around it, is a placeholder or had the wrong type.
func (p *place) isUnknown() bool {
	if p.node == nil {
		return p.parent.isUnknown()
	}
	return field.IsPlaceholder(p.node)
}

// quoted spells the value for a message, unless it may be secret.
func (p *place) quoted() string {
	switch {
	case p.isSecret():
		return manifest.Masked
	case p.node.Kind == manifest.String && len(p.node.Text) > maxQuoted:
		return fmt.Sprintf("a text of %d bytes", len(p.node.Text))
	case p.node.Kind == manifest.String:
		return strconv.Quote(p.node.Text)
	case p.node.Kind == manifest.Bool || p.node.Kind == manifest.Number:
		return p.node.Text
	}
	return "a " + p.node.Kind.String()
}

func (p *place) isSecret() bool {
	top := p
	for top.parent != nil && top.parent.parent != nil {
		top = top.parent
	}
	return p.node.Marks.Has(rendered.Protected) || p.object.IsSecret() && top.key != "metadata" && top.key != "type"
}

// unquoted spells a scalar that a message compares with, unless it is protected.
func unquoted(node *manifest.Node) string {
	if node.Marks.Has(rendered.Protected) {
		return manifest.Masked
	}
	return node.Text
}

// refuse reports a finding, unless the value is unknown. The message goes on from the path. It returns the finding so
// that it can take a hint.
func (p *place) refuse(rule, format string, args ...any) *finding {
	if p.isUnknown() {
		return &finding{}
	}
	return p.add(rule, fmt.Sprintf(format, args...))
}

func (p *place) add(rule, message string) *finding {
	if p.ofRule == nil {
		p.ofRule = map[string]int{}
	}
	p.ofRule[rule]++
	if p.ofRule[rule] > maxOfRule {
		return &finding{}
	}
	written := p
	for written.parent != nil && (written.node == nil || written.node.Line == 0) {
		written = written.parent
	}
	subject := cmp.Or(p.path(), "the object")
	p.found = append(p.found, *render.Errorf(p.object.Range(written.node), rule, "%s: %s %s", p.object, subject, message))
	return (*finding)(&p.found[len(p.found)-1])
}

// mustBe reports a value that is not what its field needs.
func (p *place) mustBe(rule, format string, args ...any) *finding {
	if p.isKey {
		return p.refuse(rule, "has a key that must be %s", fmt.Sprintf(format, args...))
	}
	return p.refuse(rule, "is %s, but must be %s", p.quoted(), fmt.Sprintf(format, args...))
}
