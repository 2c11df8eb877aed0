package diff

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// ParseIgnore reads a rule: [KIND[/[NAMESPACE/]NAME]:]PATH, or the part before the colon alone for whole objects.
func ParseIgnore(text string) (Ignore, error) {
	rule, err := parseIgnore(text)
	if err != nil {
		return Ignore{}, fmt.Errorf(
			"cannot read the ignore rule %q: %w; write it as spec.replicas, Deployment/web:spec.replicas, "+
				`spec.containers[name=web].image or metadata.labels["a.b/c"]`,
			text,
			err,
		)
	}
	return rule, nil
}

func parseIgnore(text string) (rule Ignore, err error) {
	if text == "" {
		return rule, errors.New("it is empty")
	}
	// A name may hold colons, as system:node does, so the last one before any bracket ends it.
	head, _, _ := strings.Cut(text, "[")
	objects := ""
	path := text
	if colon := strings.LastIndexByte(head, ':'); colon >= 0 {
		objects = text[:colon]
		path = text[colon+1:]
	} else if 'A' <= text[0] && text[0] <= 'Z' {
		objects = text
		path = ""
	}
	switch parts := strings.Split(objects, "/"); {
	case objects == "" && path != text, objects != "" && slices.Contains(parts, ""), len(parts) > 3:
		return rule, errors.New("objects are named as KIND, KIND/NAME or KIND/NAMESPACE/NAME")
	case strings.ContainsAny(parts[0], ".["):
		return rule, errors.New("a colon must separate the kind from the path")
	case len(parts) == 3:
		rule.kind = parts[0]
		rule.namespace = parts[1]
		rule.name = parts[2]
	case len(parts) == 2:
		rule.kind = parts[0]
		rule.name = parts[1]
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
			next = step{pattern: rest[:end]}
			text = rest[end:]
		}
		path = append(path, next)
	}
	return path, nil
}

// parseBracket reads what follows an opening bracket.
func parseBracket(text string) (next step, rest string, err error) {
	if end := strings.IndexAny(text, `="]`); end > 0 && text[end] == '=' {
		next.selects = byField
		next.key = text[:end]
		text = text[end+1:]
	}
	quoted, notQuoted := strconv.QuotedPrefix(text)
	if notQuoted == nil {
		next.pattern, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		rest = text[len(quoted):]
	} else {
		end := strings.IndexByte(text+"]", ']')
		next.pattern = text[:end]
		rest = text[end:]
	}
	rest, closed := strings.CutPrefix(rest, "]")
	if !closed || notQuoted != nil && strings.Contains(next.pattern, `"`) {
		return next, "", errors.New("a bracket or quote is not closed")
	}
	if notQuoted != nil && next.selects == byKey {
		if index, err := strconv.ParseUint(next.pattern, 10, 31); err == nil {
			next.selects = byIndex
			next.index = int(index)
		} else if next.pattern == "*" || next.pattern == "" {
			next.selects = everything
		}
	}
	return next, rest, nil
}
