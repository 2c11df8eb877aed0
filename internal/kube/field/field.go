// Package field is the small language in which the tables of defaults and rules speak of an object: paths such as
// spec.containers[].ports[], and conditions on the values there. It also spells paths for messages.
package field

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// Get follows a path of keys separated by dots. The empty path is the node itself.
func Get(node *manifest.Node, path string) *manifest.Node {
	for path != "" && node != nil {
		key, rest, _ := strings.Cut(path, ".")
		node = node.Get(key)
		path = rest
	}
	return node
}

// EachMap visits the maps at a path, in which a key that ends in [] stands for each item of a list.
func EachMap(node *manifest.Node, path string, visit func(*manifest.Node)) {
	list, rest, isList := strings.Cut(path, "[]")
	node = Get(node, list)
	if !isList {
		if node.Is(manifest.Map) {
			visit(node)
		}
		return
	}
	for _, item := range node.Elements() {
		EachMap(item, strings.TrimPrefix(rest, "."), visit)
	}
}

// Set puts a value at a path and makes the maps on the way. It does nothing if another value stands in the way.
func Set(node *manifest.Node, path string, value *manifest.Node) {
	if !node.Is(manifest.Map) {
		return
	}
	key, rest, isNested := strings.Cut(path, ".")
	if !isNested {
		node.Set(key, value)
		return
	}
	if child := node.Get(key); child == nil || child.Kind == manifest.Null {
		node.Set(key, manifest.NewMap())
	}
	Set(node.Get(key), rest, value)
}

// Delete removes the value at a path, and returns it or nil.
func Delete(node *manifest.Node, path string) *manifest.Node {
	dot := strings.LastIndexByte(path, '.')
	return Get(node, path[:max(dot, 0)]).Delete(path[dot+1:])
}

// IsBlank reports whether a value is absent, null, or an empty string, list or map.
func IsBlank(node *manifest.Node) bool {
	return node == nil || node.Text == "" && len(node.Items)+len(node.Fields) == 0
}

// IsPlaceholder reports whether a value itself stands for something that was not supplied.
func IsPlaceholder(node *manifest.Node) bool {
	return node.Marks.Has(rendered.Placeholder) || strings.Contains(node.Text, render.PlaceholderPrefix)
}

// HasPlaceholder reports whether any part of a value stands for something that was not supplied.
func HasPlaceholder(node *manifest.Node) bool {
	return node != nil && (IsPlaceholder(node) ||
		slices.ContainsFunc(node.Items, HasPlaceholder) ||
		slices.ContainsFunc(node.Fields, func(f manifest.Field) bool {
			return strings.Contains(f.Key, render.PlaceholderPrefix) || HasPlaceholder(f.Value)
		}))
}

// IsPlain reports whether a key or value needs no quotes in a path.
func IsPlain(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r != '_' && r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

// Join spells the path of a map's entry: spec.replicas, or metadata.labels["a.b/c"].
func Join(path, key string) string {
	switch {
	case !IsPlain(key):
		return path + "[" + strconv.Quote(key) + "]"
	case path == "":
		return key
	}
	return path + "." + key
}

// Index spells the path of a list's item.
func Index(path string, index int) string { return path + "[" + strconv.Itoa(index) + "]" }
