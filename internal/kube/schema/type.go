// Package schema has the built-in kinds of Kubernetes and the Go types that the server decodes them into. Its one
// table has the kinds, fields and feature gates of all releases from [Oldest] to [Release], each with the releases in
// which it holds. It is generated from Kubernetes' source and read on first use.
package schema

import (
	"iter"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Shape is the way a value is decoded.
type Shape uint8

// The shapes. A MilliQuantity is rounded up to a thousandth.
const (
	Any Shape = iota
	Bool
	Int32
	Int64
	Number
	String
	Bytes
	Time
	IntOrString
	Quantity
	MilliQuantity
	List
	Map
	Struct
)

var scalarNames = [...]string{
	"any", "bool", "int32", "int64", "number", "string", "bytes", "time", "int-or-string", "quantity", "milli-quantity",
}

// Type is a Go type of the API.
type Type struct {
	Shape Shape
	// Name is that of a struct: PodSpec in the core group, apps.DeploymentSpec in another's v1, else
	// autoscaling/v2.MetricSpec.
	Name   string
	Fields []Field
	// Item is the type of a list's items or a map's values.
	Item *Type
	// otherwise is the type of a value that is not a map, for the few structs that allow one.
	otherwise *Type
}

// Field is a field of a struct.
type Field struct {
	Name string
	Type *Type
	// Pointer says that the server tells the zero value from an absent one.
	Pointer bool
	// Since and Removed are the minor releases that added and removed the field, or 0.
	Since   int
	Removed int
	// Gate, unless empty, must be on for the server to keep the field.
	Gate    Gate
	options string
}

// ExistsIn reports whether a release has the field.
func (f *Field) ExistsIn(release int) bool {
	return f.Since <= release && (f.Removed == 0 || release < f.Removed)
}

func (f *Field) readReleases() {
	for option := range strings.SplitSeq(f.options, ";") {
		name, value, _ := strings.Cut(option, ":")
		switch name {
		case "since":
			f.Since, _ = strconv.Atoi(value) // the table is ours
		case "removed":
			f.Removed, _ = strconv.Atoi(value)
		case "gate":
			f.Gate = Gate(value)
		}
	}
}

// Merging returns how the field is patched.
func (f *Field) Merging() Merging { return parseMerging(f.options) }

// Merging says how a field is patched. With the zero value, a map merges by key and a list is replaced.
type Merging struct {
	// MergesItems says that a strategic patch merges the list: by MergeKey, or by value if that is empty.
	MergesItems bool
	MergeKey    string
	// RetainKeys says that kubectl apply clears the fields that it does not send, in the value or in its items.
	RetainKeys bool
	// Replace says that a strategic patch replaces the map.
	Replace bool
	// OwnedByItem says that server-side apply merges the list: by ListKeys, or by value if there are none.
	OwnedByItem bool
	ListKeys    []string
	// Atomic says that server-side apply replaces the map.
	Atomic bool
}

func parseMerging(options string) Merging {
	var merging Merging
	for option := range strings.SplitSeq(options, ";") {
		name, value, _ := strings.Cut(option, ":")
		switch name {
		case "merge":
			merging.MergesItems = true
			merging.MergeKey = value
		case "retainKeys":
			merging.RetainKeys = true
		case "replace":
			merging.Replace = true
		case "keys":
			merging.OwnedByItem = true
			merging.ListKeys = strings.FieldsFunc(value, func(r rune) bool { return r == ',' })
		case "atomic":
			merging.Atomic = true
		}
	}
	return merging
}

// Field returns the field of that name, or nil.
func (t *Type) Field(name string) *Field {
	for i := range t.Fields {
		if t.Fields[i].Name == name {
			return &t.Fields[i]
		}
	}
	return nil
}

// FieldNames returns the names of a struct's fields.
func (t *Type) FieldNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, field := range t.Fields {
			if !yield(field.Name) {
				return
			}
		}
	}
}

// For returns the type that decodes the node.
func (t *Type) For(node *manifest.Node) *Type {
	if t.otherwise != nil && !node.Is(manifest.Map) {
		return t.otherwise
	}
	return t
}

// IgnoresUnknown reports whether the server passes over unknown fields at and below a value of this type. It does for
// the types that have several forms, whose decoder is their own.
func (t *Type) IgnoresUnknown() bool { return t.otherwise != nil }

// Takes reports whether a value of the JSON type can be decoded. Null always can.
func (t *Type) Takes(kind manifest.Kind) bool {
	if kind == manifest.Null {
		return true
	}
	switch t.Shape {
	case Any:
		return true
	case Bool:
		return kind == manifest.Bool
	case Int32, Int64, Number:
		return kind == manifest.Number
	case String, Bytes, Time:
		return kind == manifest.String
	case IntOrString, Quantity, MilliQuantity:
		return kind == manifest.Number || kind == manifest.String
	case List:
		return kind == manifest.List
	default:
		return kind == manifest.Map
	}
}

// EachChild visits the fields, entries or items of a node that have a type.
func (t *Type) EachChild(node *manifest.Node, visit func(*manifest.Node, *Type)) {
	switch t.Shape {
	case List:
		for _, item := range node.Items {
			visit(item, t.Item.For(item))
		}
	case Map:
		for _, entry := range node.Fields {
			visit(entry.Value, t.Item.For(entry.Value))
		}
	case Struct:
		for _, entry := range node.Fields {
			if field := t.Field(entry.Key); field != nil {
				visit(entry.Value, field.Type.For(entry.Value))
			}
		}
	}
}

// types has each type under its spelling in the table.
type types map[string]*Type

func (all types) define(line string) {
	name, fields, _ := strings.Cut(line, " ")
	t := all.parse(name)
	t.Fields = make([]Field, 0, strings.Count(fields, "="))
	for field := range strings.FieldsSeq(fields) {
		name, spelling, _ := strings.Cut(field, "=")
		spelling, pointer := strings.CutPrefix(spelling, "*")
		spelling, options, _ := strings.Cut(spelling, ";")
		f := Field{Name: name, Type: all.parse(spelling), Pointer: pointer, options: options}
		f.readReleases()
		t.Fields = append(t.Fields, f)
	}
}

func (all types) parse(spelling string) *Type {
	t := all[spelling]
	if t != nil {
		return t
	}
	switch first, second, isUnion := strings.Cut(spelling, "|"); {
	case strings.HasPrefix(spelling, "[]"):
		t = &Type{Shape: List, Item: all.parse(spelling[2:])}
	case strings.HasPrefix(spelling, "{}"):
		t = &Type{Shape: Map, Item: all.parse(spelling[2:])}
	case isUnion:
		t = &Type{Shape: Struct, Name: first, otherwise: all.parse(second)}
	default:
		t = &Type{Shape: Struct, Name: spelling}
	}
	all[spelling] = t
	return t
}
