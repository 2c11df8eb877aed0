package diff

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/manifest"
)

// Ignore is a rule that leaves values or objects out of a comparison.
type Ignore struct {
	// kind, namespace and name are patterns. The empty one matches anything.
	kind, namespace, name string
	// path is empty for a rule that leaves out whole objects.
	path []step
}

// step is one part of a path: a pattern for a key, an index, or the items that have a value in a field.
type step struct {
	key, pattern string
	index        int
	selects      selection
}

type selection uint8

const (
	byKey selection = iota
	byIndex
	byField
	everything
)

// ParseIgnore reads a rule: [KIND[/[NAMESPACE/]NAME]:]PATH, or the part before the colon alone for whole objects.
func ParseIgnore(text string) (Ignore, error) {
	rule, err := parseIgnore(text)
	if err != nil {
		return Ignore{}, fmt.Errorf("cannot read the ignore rule %q: %w; write it as spec.replicas, Deployment/web:spec.replicas, "+
			`spec.containers[name=web].image or metadata.labels["a.b/c"]`, text, err)
	}
	return rule, nil
}

func parseIgnore(text string) (rule Ignore, err error) {
	if text == "" {
		return rule, errors.New("it is empty")
	}
	// A name may hold colons, as system:node does, so the last one before any bracket ends it.
	head, _, _ := strings.Cut(text, "[")
	objects, path := "", text
	if colon := strings.LastIndexByte(head, ':'); colon >= 0 {
		objects, path = text[:colon], text[colon+1:]
	} else if 'A' <= text[0] && text[0] <= 'Z' {
		objects, path = text, ""
	}
	switch parts := strings.Split(objects, "/"); {
	case objects == "" && path != text, objects != "" && slices.Contains(parts, ""), len(parts) > 3:
		return rule, errors.New("objects are named as KIND, KIND/NAME or KIND/NAMESPACE/NAME")
	case strings.ContainsAny(parts[0], ".["):
		return rule, errors.New("a colon must part the kind from the path")
	case len(parts) == 3:
		rule.kind, rule.namespace, rule.name = parts[0], parts[1], parts[2]
	case len(parts) == 2:
		rule.kind, rule.name = parts[0], parts[1]
	default:
		rule.kind = parts[0]
	}
	rule.path, err = parsePath(path)
	return rule, err
}

func parsePath(text string) (path []step, err error) {
	for text != "" {
		var next step
		if rest, isBracket := strings.CutPrefix(text, "["); isBracket {
			if next, text, err = parseBracket(rest); err != nil {
				return nil, err
			}
		} else {
			rest, hasDot := strings.CutPrefix(text, ".")
			end := strings.IndexAny(rest+".", ".[")
			if end == 0 || !hasDot && path != nil || strings.ContainsAny(rest[:end], `]"/ `) {
				return nil, errors.New("a key is missing, or needs brackets and quotes")
			}
			next, text = step{pattern: rest[:end]}, rest[end:]
		}
		path = append(path, next)
	}
	return path, nil
}

// parseBracket reads what follows an opening bracket.
func parseBracket(text string) (next step, rest string, err error) {
	if end := strings.IndexAny(text, `="]`); end > 0 && text[end] == '=' {
		next.selects, next.key, text = byField, text[:end], text[end+1:]
	}
	quoted, notQuoted := strconv.QuotedPrefix(text)
	if notQuoted == nil {
		next.pattern, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		rest = text[len(quoted):]
	} else {
		end := strings.IndexByte(text+"]", ']')
		next.pattern, rest = text[:end], text[end:]
	}
	rest, closed := strings.CutPrefix(rest, "]")
	if !closed || notQuoted != nil && strings.Contains(next.pattern, `"`) {
		return next, "", errors.New("a bracket or quote is not closed")
	}
	if notQuoted != nil && next.selects == byKey {
		if index, err := strconv.ParseUint(next.pattern, 10, 31); err == nil {
			next.selects, next.index = byIndex, int(index)
		} else if next.pattern == "*" || next.pattern == "" {
			next.selects = everything
		}
	}
	return next, rest, nil
}

func (rule Ignore) appliesTo(object *manifest.Object) bool {
	return (rule.kind == "" || matches(strings.ToLower(rule.kind), strings.ToLower(object.Kind()))) &&
		(rule.namespace == "" || matches(rule.namespace, object.Namespace())) &&
		(rule.name == "" || matches(rule.name, object.Name()))
}

func (rule Ignore) leavesOut(object *manifest.Object) bool {
	return len(rule.path) == 0 && rule.appliesTo(object)
}

// ignoredPaths returns the paths to leave out of an object in its stored form, where a Secret has no stringData.
func ignoredPaths(rules []Ignore, object *manifest.Object) (paths [][]step) {
	for _, rule := range rules {
		if len(rule.path) == 0 || !rule.appliesTo(object) {
			continue
		}
		if paths = append(paths, rule.path); object.IsSecret() && rule.path[0] == (step{pattern: "stringData"}) {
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
		if literal, pattern, hasStar = strings.Cut(pattern, "*"); !hasStar {
			return strings.HasSuffix(text, literal)
		}
		_, text, found = strings.Cut(text, literal)
	}
	return false
}

// remove deletes the values at a path, and reports whether that emptied the node. A map or list that it empties goes
// too, since the other side may have none; an item of a list stays.
func remove(node *manifest.Node, path []step) (emptied bool) {
	before, next, isLast := len(node.Fields)+len(node.Items), path[0], len(path) == 1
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
