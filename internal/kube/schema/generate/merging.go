package main

import (
	"go/ast"
	"reflect"
	"strings"
)

// merging returns the options that say how a field is patched, each after a semicolon. Its tags have those of a
// strategic patch, and its comments those of server-side apply.
func (t *table) merging(d *declaration, f *ast.Field) string {
	var options strings.Builder
	tag := reflect.StructTag(unquote(f.Tag))
	_, isList := f.Type.(*ast.ArrayType)
	if isList && strings.Contains(tag.Get("patchStrategy"), "merge") {
		options.WriteString(";merge:" + tag.Get("patchMergeKey"))
	}
	if strings.Contains(tag.Get("patchStrategy"), "retainKeys") {
		options.WriteString(";retainKeys")
	}
	if tag.Get("patchStrategy") == "replace" {
		options.WriteString(";replace")
	}
	var keys []string
	for line := range strings.Lines(f.Doc.Text()) {
		if key, ok := strings.CutPrefix(strings.TrimSpace(line), "+listMapKey="); ok {
			keys = append(keys, key)
		}
	}
	if keys != nil || strings.Contains(f.Doc.Text(), "+listType=set") {
		options.WriteString(";keys:" + strings.Join(keys, ","))
	}
	if t.isAtomic(d, f) {
		options.WriteString(";atomic")
	}
	return options.String()
}

// isAtomic reports whether a map or struct has one owner as a whole.
func (t *table) isAtomic(d *declaration, f *ast.Field) bool {
	if comment := f.Doc.Text(); strings.Contains(comment, "+mapType=atomic") {
		return true
	}
	expression := f.Type
	if pointer, ok := expression.(*ast.StarExpr); ok {
		expression = pointer.X
	}
	declared := t.lookUp(d, expression)
	return declared != nil && declared.markers["structType"] == "atomic"
}
