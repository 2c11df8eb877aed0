package diff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// Selected is a value that the path of a rule leads to.
type Selected struct {
	// Path is spelled without patterns, and Keys has its keys and indexes.
	Path string
	Keys []string
	Node *manifest.Node
}

// Matches reports whether the rule is about the object.
func (rule Ignore) Matches(object *manifest.Object) bool { return rule.appliesTo(object) }

// Names returns the patterns for the kind and the name of the rule's objects. The empty one matches anything.
func (rule Ignore) Names() (kind, name string) { return rule.kind, rule.name }

// HasPath reports whether the rule is about values, and not about whole objects.
func (rule Ignore) HasPath() bool { return len(rule.path) > 0 }

// Parent returns the rule without the last step of its path, and that step's key if it has one.
func (rule Ignore) Parent() (parent Ignore, key string) {
	last := rule.path[len(rule.path)-1]
	rule.path = rule.path[:len(rule.path)-1]
	return rule, last.pattern
}

// Select returns the values at the rule's path.
func (rule Ignore) Select(root *manifest.Node) []Selected {
	found := []Selected{{Node: root}}
	for _, next := range rule.path {
		var inner []Selected
		for _, outer := range found {
			inner = append(inner, next.selectIn(outer)...)
		}
		found = inner
	}
	return found
}

func (s step) selectIn(outer Selected) (found []Selected) {
	add := func(path, key string, node *manifest.Node) {
		found = append(found, Selected{Path: path, Keys: append(slices.Clip(outer.Keys), key), Node: node})
	}
	if s.selects == byKey && !strings.Contains(s.pattern, "*") && outer.Node.Is(manifest.Map) {
		if value := outer.Node.Get(s.pattern); value != nil {
			add(field.Join(outer.Path, s.pattern), s.pattern, value)
		}
		return found
	}
	for _, entry := range outer.Node.Entries() {
		if s.selects == everything || s.selects == byKey && matches(s.pattern, entry.Key) {
			add(field.Join(outer.Path, entry.Key), entry.Key, entry.Value)
		}
	}
	for index, item := range outer.Node.Elements() {
		switch {
		case !s.selectsItem(index, item):
		case s.selects == byField && !item.Get(s.key).Contains(rendered.Protected):
			add(outer.Path+"["+s.key+"="+quoteIfNeeded(item.Get(s.key).Text)+"]", strconv.Itoa(index), item)
		default:
			add(field.Index(outer.Path, index), strconv.Itoa(index), item)
		}
	}
	return found
}

// ParseField reads the path of a [Change] as a rule for any object.
func ParseField(path string) (Ignore, error) {
	steps, err := parsePath(path)
	return Ignore{path: steps}, err
}
