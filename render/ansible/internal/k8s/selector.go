package k8s

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// requirement is one term of a selector: a key with one of some values, or with any if there are none.
type requirement struct {
	key     string
	values  []string
	negated bool
}

func parseRequirement(term string) requirement {
	if head, list, isSet := strings.Cut(term, "("); isSet && len(strings.Fields(head)) == 2 {
		list, _, _ = strings.Cut(strings.ReplaceAll(list, " ", ""), ")")
		return requirement{strings.Fields(head)[0], strings.Split(list, ","), strings.Fields(head)[1] == "notin"}
	}
	term = strings.ReplaceAll(term, " ", "")
	for _, operator := range []string{"==", "!=", "="} {
		if key, value, ok := strings.Cut(term, operator); ok {
			return requirement{key, []string{value}, operator == "!="}
		}
	}
	key, negated := strings.CutPrefix(term, "!")
	return requirement{key: key, negated: negated}
}

func (q requirement) holds(v py.Value, present bool) bool {
	text, isText := v.(string)
	return q.negated != (present && (q.values == nil || isText && slices.Contains(q.values, text)))
}

func hasLabels(object py.Value, terms []string) bool {
	labels, ok := py.Field(object, "metadata", "labels").(*py.Dict)
	if !ok {
		labels = &py.Dict{}
	}
	return !slices.ContainsFunc(terms, func(term string) bool {
		q := parseRequirement(term)
		return !q.holds(labels.Get(q.key))
	})
}

// Selected reports whether the option label_selectors of the k8s module lets an object through. Unlike the server,
// the module turns away every object without labels.
func Selected(object py.Value, selectors []string) bool {
	return len(selectors) == 0 || py.Is[*py.Dict](py.Field(object, "metadata", "labels")) && hasLabels(object, selectors)
}

func hasFields(r *py.Runtime, object py.Value, terms []string) bool {
	return !slices.ContainsFunc(terms, func(term string) bool {
		q := parseRequirement(term)
		return !q.holds(r.Str(cmp.Or[py.Value](py.Field(object, strings.Split(q.key, ".")...), "")), true)
	})
}

// terms splits selectors as the server does: at the commas outside parentheses.
func terms(selectors []string) []string {
	inside := false
	parted := strings.Map(func(c rune) rune {
		if inside = c == '(' || inside && c != ')'; c == ',' && !inside {
			return '\n'
		}
		return c
	}, strings.Join(selectors, ","))
	return strings.FieldsFunc(parted, func(c rune) bool { return c == '\n' })
}
