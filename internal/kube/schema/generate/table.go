package main

import (
	"fmt"
	"go/ast"
	"log"
	"path"
	"reflect"
	"slices"
	"strings"
)

// table gathers the structs that the kinds reach.
type table struct {
	packages map[string]*apiPackage
	// structs has the fields of each struct, as they are printed.
	structs map[string]string
}

// encodings are the types whose JSON is not that of their Go declaration.
var encodings = map[string]string{
	"string": "string", "bool": "bool", "int32": "int32", "int64": "int64", "float64": "number",
	"Quantity": "quantity", "IntOrString": "int-or-string", "UID": "string", "NodeName": "string", "Duration": "string",
	"Time": "time", "MicroTime": "time", "RawExtension": "any", "FieldsV1": "any", "JSON": "any",
	"JSONSchemaPropsOrBool": "%|bool", "JSONSchemaPropsOrArray": "%|[]%", "JSONSchemaPropsOrStringArray": "%|[]string",
}

// kinds returns a line for each kind that the server has an endpoint for. All but Binding have a generated
// client.
func (t *table) kinds() (lines []string) {
	for _, p := range t.packages {
		for _, d := range p.types {
			if _, served := d.markers["genclient"]; !served && d.name != "Binding" || p.group == "imagepolicy.k8s.io" {
				continue
			}
			scope := "namespaced"
			if _, ok := d.markers["genclient:nonNamespaced"]; ok {
				scope = "cluster"
			}
			introduced, removed := d.lifetime()
			lines = append(lines,
				fmt.Sprint("kind ", path.Join(p.group, p.version), " ", d.name, " ", t.named(d), " ", scope, " ",
					introduced, removed))
		}
	}
	slices.Sort(lines)
	return lines
}

func (t *table) named(d *declaration) string {
	body, isStruct := d.body.(*ast.StructType)
	if !isStruct {
		return t.spell(d, d.body)
	}
	name := d.in.prefix + d.name
	if _, seen := t.structs[name]; !seen {
		t.structs[name] = ""
		t.structs[name] = t.fields(d, body)
	}
	return name
}

func (t *table) fields(d *declaration, body *ast.StructType) (text string) {
	_, isKind := d.markers["genclient"]
	for _, f := range body.Fields.List {
		name, _, _ := strings.Cut(reflect.StructTag(unquote(f.Tag)).Get("json"), ",")
		switch {
		case name == "":
			text += t.structs[t.spell(d, f.Type)]
		case name == "status" && isKind:
			text += " status=any"
		default:
			text += " " + name + "=" + t.spell(d, f.Type) + t.merging(d, f)
		}
	}
	return text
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
