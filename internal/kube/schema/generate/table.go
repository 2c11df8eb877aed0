package main

import (
	"go/ast"
	"log"
	"path"
	"reflect"
	"strings"
)

// table gathers the structs that the kinds of one release reach.
type table struct {
	packages map[string]*apiPackage
	structs  map[string][]field
}

type kind struct {
	// name is the API version and the kind.
	name       string
	typeName   string
	scope      string
	introduced int
	removed    int
}

type field struct {
	name string
	// spelling is the type, with the options that say how it is patched.
	spelling string
	gates    []string
}

// encodings are the types whose JSON is not that of their Go declaration.
var encodings = map[string]string{
	"string": "string", "bool": "bool", "int32": "int32", "int64": "int64", "float64": "number",
	"Quantity": "quantity", "IntOrString": "int-or-string", "UID": "string", "NodeName": "string", "Duration": "string",
	"Time": "time", "MicroTime": "time", "RawExtension": "any", "FieldsV1": "any", "JSON": "any",
	"JSONSchemaPropsOrBool": "%|bool", "JSONSchemaPropsOrArray": "%|[]%", "JSONSchemaPropsOrStringArray": "%|[]string",
}

// kinds returns the kinds that the server has an endpoint for. All but Binding have a generated client.
func (t *table) kinds() (kinds []kind) {
	for _, p := range t.packages {
		for _, d := range p.types {
			if _, served := d.markers["genclient"]; !served && d.name != "Binding" || p.group == "imagepolicy.k8s.io" {
				continue
			}
			k := kind{name: path.Join(p.group, p.version) + " " + d.name, typeName: t.named(d), scope: "namespaced"}
			if _, ok := d.markers["genclient:nonNamespaced"]; ok {
				k.scope = "cluster"
			}
			k.introduced, k.removed = d.lifetime()
			kinds = append(kinds, k)
		}
	}
	return kinds
}

func (t *table) named(d *declaration) string {
	body, isStruct := d.body.(*ast.StructType)
	if !isStruct {
		return t.spell(d, d.body)
	}
	name := d.in.prefix + d.name
	if _, seen := t.structs[name]; !seen {
		t.structs[name] = nil
		t.structs[name] = t.fields(d, body)
	}
	return name
}

func (t *table) fields(d *declaration, body *ast.StructType) (fields []field) {
	_, isKind := d.markers["genclient"]
	for _, f := range body.Fields.List {
		name, _, _ := strings.Cut(reflect.StructTag(unquote(f.Tag)).Get("json"), ",")
		switch {
		case name == "":
			fields = append(fields, t.structs[t.spell(d, f.Type)]...)
		case name == "status" && isKind:
			fields = append(fields, field{name: name, spelling: "any"})
		default:
			fields = append(fields, field{name, t.spell(d, f.Type) + t.merging(d, f), gatesOf(d.name+"."+name, f)})
		}
	}
	return fields
}

// spell writes a type expression of a declaration.
func (t *table) spell(d *declaration, expression ast.Expr) string {
	var name string
	switch e := expression.(type) {
	case *ast.StarExpr:
		return "*" + t.spell(d, e.X)
	case *ast.MapType:
		return "{}" + t.spell(d, e.Value)
	case *ast.ArrayType:
		if item, ok := e.Elt.(*ast.Ident); ok && item.Name == "byte" {
			return "bytes"
		}
		return "[]" + t.spell(d, e.Elt)
	case *ast.Ident:
		name = e.Name
	case *ast.SelectorExpr:
		name = e.Sel.Name
	}
	if encoding, ok := encodings[name]; ok {
		return strings.ReplaceAll(encoding, "%", d.in.prefix+"JSONSchemaProps")
	}
	if name == "ResourceList" && d.in.group == "" {
		return "{}milli-quantity" // only the core group rounds them
	}
	return t.named(t.resolve(d, expression))
}

func (t *table) resolve(d *declaration, expression ast.Expr) *declaration {
	found := t.lookUp(d, expression)
	if found == nil {
		log.Fatalf("%s%s: no encoding is known for %v", d.in.prefix, d.name, expression)
	}
	return found
}

// lookUp returns the declaration that a type expression names, or nil.
func (t *table) lookUp(d *declaration, expression ast.Expr) *declaration {
	switch e := expression.(type) {
	case *ast.Ident:
		return d.in.types[e.Name]
	case *ast.SelectorExpr:
		if p := t.packages[d.imports[e.X.(*ast.Ident).Name]]; p != nil {
			return p.types[e.Sel.Name]
		}
	}
	return nil
}
