package diff

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Ignore is a rule that leaves values or objects out of a comparison.
type Ignore struct {
	// kind, namespace and name are patterns. The empty one matches anything.
	kind      string
	namespace string
	name      string
	// path is empty for a rule that leaves out whole objects.
	path []step
}

// step is one part of a path: a pattern for a key, an index, or the items that have a value in a field.
type step struct {
	key     string
	pattern string
	index   int
	selects selection
}

type selection uint8

const (
	byKey selection = iota
	byIndex
	byField
	everything
)

func (rule Ignore) appliesTo(object *manifest.Object) bool {
	return (rule.kind == "" || matches(strings.ToLower(rule.kind), strings.ToLower(object.Kind()))) &&
		(rule.namespace == "" || matches(rule.namespace, object.Namespace())) &&
		(rule.name == "" || matches(rule.name, object.Name()))
}

// LeavesOut reports whether a rule leaves out the whole object. It goes by the namespace that [Compare] gives it.
func (o *Options) LeavesOut(object *manifest.Object) bool {
	return slices.ContainsFunc(
		o.Ignore,
		func(rule Ignore) bool { return len(rule.path) == 0 && rule.appliesTo(object) },
	)
}

// ignoredPaths returns the paths to leave out of an object in its stored form, where a Secret has no stringData.
func ignoredPaths(rules []Ignore, object *manifest.Object) (paths [][]step) {
	for _, rule := range rules {
		if len(rule.path) == 0 || !rule.appliesTo(object) {
			continue
		}
		paths = append(paths, rule.path)
		if object.IsSecret() && rule.path[0] == (step{pattern: "stringData"}) {
			paths = append(paths, append([]step{{pattern: "data"}}, rule.path[1:]...))
		}
	}
	return paths
}

// matches reports whether a text fits a pattern, in which a star stands for any run of characters.
func matches(pattern, text string) bool {
	literal, pattern, hasStar := strings.Cut(pattern, "*")
	text, found := strings.CutPrefix(text, literal)
	if !hasStar {
		return found && text == ""
	}
	for found {
		literal, pattern, hasStar = strings.Cut(pattern, "*")
		if !hasStar {
			return strings.HasSuffix(text, literal)
		}
		_, text, found = strings.Cut(text, literal)
	}
	return false
}

// remove deletes the values at a path, and reports whether that emptied the node. A map or list that it empties goes
// too, since the other side may have none; an item of a list stays.
func remove(node *manifest.Node, path []step) (emptied bool) {
	before := len(node.Fields) + len(node.Items)
	next := path[0]
	isLast := len(path) == 1
	node.Fields = slices.DeleteFunc(node.Fields, func(entry manifest.Field) bool {
		selected := next.selects == everything || next.selects == byKey && matches(next.pattern, entry.Key)
		return selected && (isLast || remove(entry.Value, path[1:]))
	})
	kept := node.Items[:0]
	for index, item := range node.Items {
		selected := next.selectsItem(index, item)
		if selected && !isLast {
			remove(item, path[1:])
		}
		if !selected || !isLast {
			kept = append(kept, item)
		}
	}
	node.Items = kept
	return before > 0 && len(node.Fields)+len(node.Items) == 0
}

func (s step) selectsItem(index int, item *manifest.Node) bool {
	switch s.selects {
	case byIndex:
		return index == s.index
	case byField:
		value := item.Get(s.key)
		return value != nil && matches(s.pattern, value.Text)
	case byKey:
		return s.pattern == "*"
	default:
		return true
	}
}
