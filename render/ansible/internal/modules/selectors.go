package modules

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// setSelector takes only a key that is a plain word of two characters or more.
var setSelector = lazy.Regexp(`^ *([a-zA-Z0-9][\w.-]*[a-zA-Z0-9]) +(notin|in) +\((.*)\)`)

// isSelected reports whether the option label_selectors of k8s lets an object through. The module has a reader of
// its own: unlike the server it turns away every object without labels, and takes each selector for one requirement.
func isSelected(object *manifest.Node, selectors []string) bool {
	labels := object.Get("metadata", "labels")
	fails := func(selector string) bool { return !meets(labels, selector) }
	return len(selectors) == 0 || labels.Is(manifest.Map) && !slices.ContainsFunc(selectors, fails)
}

func meets(labels *manifest.Node, selector string) bool {
	isIn := func(key string, values ...string) bool {
		return labels.Get(key).Is(manifest.String) && slices.Contains(values, labels.Get(key).Text)
	}
	if match := setSelector().FindStringSubmatch(selector); match != nil {
		values := strings.FieldsFunc(strings.ReplaceAll(match[3], " ", ""), func(c rune) bool { return c == ',' })
		return isIn(match[1], values...) == (match[2] == "in")
	}
	for _, operator := range []string{"==", "!=", "="} {
		if key, value, found := strings.Cut(strings.ReplaceAll(selector, " ", ""), operator); found {
			return isIn(key, value) == (operator != "!=")
		}
	}
	key, isNegated := strings.CutPrefix(strings.Trim(selector, " "), "!")
	return (labels.Get(strings.TrimLeft(key, " ")) == nil) == isNegated
}
