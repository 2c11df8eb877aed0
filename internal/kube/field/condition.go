package field

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Condition is a question about a value and what lies below it.
type Condition func(*manifest.Node) bool

// Has holds if there is a value at the path.
func Has(path string) Condition {
	return func(node *manifest.Node) bool { return Get(node, path) != nil }
}

// Lacks holds if there is no value at the path.
func Lacks(path string) Condition {
	return func(node *manifest.Node) bool { return Get(node, path) == nil }
}

// Is holds if the scalar at the path is spelled as one of the values.
func Is(path string, values ...string) Condition {
	return func(node *manifest.Node) bool {
		value := Get(node, path)
		return value != nil && slices.Contains(values, value.Text)
	}
}

// IsNot is the opposite of [Is], except that neither holds for a placeholder.
func IsNot(path string, values ...string) Condition {
	is := Is(path, values...)
	return func(node *manifest.Node) bool { return !is(node) && !HasPlaceholder(Get(node, path)) }
}

// All holds if every condition does.
func All(conditions ...Condition) Condition {
	return func(node *manifest.Node) bool {
		return !slices.ContainsFunc(conditions, func(holds Condition) bool { return !holds(node) })
	}
}

// Any holds if one of the conditions does.
func Any(conditions ...Condition) Condition {
	return func(node *manifest.Node) bool {
		return slices.ContainsFunc(conditions, func(holds Condition) bool { return holds(node) })
	}
}

// Not holds if the condition does not.
func Not(holds Condition) Condition {
	return func(node *manifest.Node) bool { return !holds(node) }
}
