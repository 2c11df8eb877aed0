package rules

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/suggest"
)

// required refuses an absent value or an empty text at each of the paths.
func required(paths string) check {
	return func(p *place) {
		for path := range strings.FieldsSeq(paths) {
			if value := field.Get(p.node, path); value == nil || value.Kind <= manifest.String && value.Text == "" {
				p.get(path).refuse(requiredField, "is required")
			}
		}
	}
}

// needs is required and at together.
func needs(paths string, checks ...check) check {
	return all(required(paths), at(paths, when(field.Not(field.IsBlank), checks...)))
}

// forbidden refuses a value at each of the paths. The reason goes on from "must not be set".
func forbidden(paths, reason string) check {
	return at(paths, func(p *place) { p.refuse(conflictingFields, "must not be set %s", reason) })
}

// onlyWhen allows the paths only if the field at another has one of the values.
func onlyWhen(paths, other string, values ...string) check {
	return when(field.IsNot(other, values...), forbidden(paths, "unless "+other+" is "+either(values)))
}

// exactlyWhen also requires them then.
func exactlyWhen(paths, other string, values ...string) check {
	return all(onlyWhen(paths, other, values...), when(field.Is(other, values...), required(paths)))
}

func either(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

func atMostOne(fields string) check {
	return func(p *place) {
		first := ""
		for name := range strings.FieldsSeq(fields) {
			switch value := p.node.Get(name); {
			case value == nil || field.IsPlaceholder(value):
			case first == "":
				first = name
			default:
				p.get(name).refuse(conflictingFields, "must not be set beside %s", first).
					withHint("keep one of them")
			}
		}
	}
}

func atLeastOne(fields string) check {
	names := strings.Fields(fields)
	return func(p *place) {
		if !slices.ContainsFunc(names, func(name string) bool { return field.Get(p.node, name) != nil }) {
			p.refuse(requiredField, "needs one of %s", either(names))
		}
	}
}

func exactlyOne(fields string) check { return all(atLeastOne(fields), atMostOne(fields)) }

// oneOf allows the values, which are separated by spaces. Two quotes stand for the empty text.
func oneOf(values string) check {
	shown := strings.Fields(values)
	return func(p *place) {
		if slices.Contains(shown, p.node.Text) && p.node.Text != `""` ||
			p.node.Text == "" && slices.Contains(shown, `""`) {
			return
		}
		finding := p.mustBe(unsupportedValue, "%s", either(shown))
		if nearest := suggest.Nearest(p.node.Text, slices.Values(shown)); nearest != "" && !p.isSecret() {
			finding.Hint = "did you mean " + nearest + "?"
		}
	}
}

func between(least, most int64) check {
	return func(p *place) {
		switch value, ok := p.node.Int(); {
		case !ok || least <= value && value <= most:
		case most == math.MaxInt64:
			p.mustBe(outOfRange, "at least %d", least)
		default:
			p.mustBe(outOfRange, "from %d to %d", least, most)
		}
	}
}

func atLeast(least int64) check { return between(least, math.MaxInt64) }

// atMost limits the bytes of a text, or the items of a list or map.
func atMost(most int) check {
	return func(p *place) {
		if count := len(p.node.Items) + len(p.node.Fields); count > most {
			p.refuse(outOfRange, "has %d items, but may have at most %d", count, most)
		} else if len(p.node.Text) > most {
			p.refuse(outOfRange, "is %d bytes long, but may be at most %d", len(p.node.Text), most)
		}
	}
}

// notAbove compares the integers at two paths.
func notAbove(lower, upper string) check {
	return func(p *place) {
		low, hasLow := field.Get(p.node, lower).Int()
		if high, hasHigh := field.Get(p.node, upper).Int(); hasLow && hasHigh && low > high {
			p.get(lower).mustBe(outOfRange, "at most %s, which is %s", upper, unquoted(field.Get(p.node, upper)))
		}
	}
}

// unique refuses two values at the paths that agree in all of some fields. With no fields it compares the values.
// One that lacks the first field is left to other checks.
func unique(paths string, fields ...string) check {
	if fields == nil {
		fields = []string{""}
	}
	return func(p *place) {
		seen := map[string]*place{}
		at(paths, func(item *place) {
			var id []byte
			for i, name := range fields {
				value := field.Get(item.node, name)
				if value == nil && i == 0 || field.HasPlaceholder(value) {
					return
				}
				id = append(id, 0)
				if value != nil {
					id = manifest.AppendJSON(id, value)
				}
			}
			first := seen[string(id)]
			switch {
			case first == nil:
				seen[string(id)] = item
			case fields[0] == "":
				item.refuse(duplicateItem, "repeats %s", first.path())
			default:
				culprit := item.get(fields[0])
				culprit.refuse(duplicateItem, "is %s, so the item has the same %s as %s", culprit.quoted(),
					strings.Join(fields, " and "), first.path())
			}
		})(p)
	}
}

// refersTo refuses a text at the paths that is not among those at the targets.
func refersTo(paths, targets, what string) check {
	return func(p *place) {
		names := map[string]*manifest.Node{}
		for target := range strings.FieldsSeq(targets) {
			if !collectNames(p.node, target, names) {
				return
			}
		}
		at(paths, func(reference *place) {
			if names[reference.node.Text] == nil {
				reference.refuse(unknownReference, "is %s, but there is no %s of that name", reference.quoted(), what)
			}
		})(p)
	}
}

// collectNames adds the texts at a path with one list in it, and reports whether all are known.
func collectNames(node *manifest.Node, path string, texts map[string]*manifest.Node) bool {
	list, inItem, _ := strings.Cut(path, "[].")
	if isUnknownAt(node, list) {
		return false
	}
	for _, item := range field.Get(node, list).Elements() {
		if isUnknownAt(item, inItem) {
			return false
		}
		name := cmp.Or(field.Get(item, inItem), manifest.NewString(""))
		texts[name.Str()] = name
	}
	return true
}

func isUnknownAt(node *manifest.Node, path string) bool {
	return node != nil && (&place{node: node}).get(path).isUnknown()
}
