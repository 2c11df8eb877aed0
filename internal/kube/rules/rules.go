// Package rules finds what the API server would refuse in one object. [Types] does what strict decoding does.
// [BuiltIn] applies tables of the server's validation, keyed by Go type, and [Custom] a CRD's schema.
// Whatever cannot be judged offline passes: CEL expressions, references to other objects, and admission.
package rules

import (
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// The names of the rules.
const (
	UnknownKind       = "unknown-kind"
	RemovedAPI        = "removed-api"
	DuplicateObject   = "duplicate-object"
	Placeholder       = "placeholder"
	UnknownField      = "unknown-field"
	GatedField        = "gated-field"
	tooLargeToApply   = "too-large-to-apply"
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
		{GatedField, "The target version drops the field, unless the cluster turns a feature gate on."},
		{tooLargeToApply, "The object is too large for a client-side kubectl apply."},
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
