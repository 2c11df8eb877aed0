// Package filters has Ansible's filters and tests, and those of the collections that Kubernetes roles use.
//
// [Filters] and [Tests] join the tables of the topics, which each have a file.
package filters

import (
	"slices"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

type (
	value   = py.Value
	call    = jinja.Call
	builtin = jinja.Builtin
)

// Filters returns the filters that Ansible adds to Jinja's.
func Filters() []*builtin {
	return slices.Concat(
		logicFilters(), dictFilters(), listFilters(), encodingFilters(), regexFilters(), textFilters(),
		numberFilters(),
		hashFilters(),
		randomFilters(),
		pathFilters(),
		urlFilters(),
		versionFilters(),
		addressFilters(),
	)
}

// Tests returns the tests that Ansible adds to Jinja's.
func Tests() []*builtin {
	return slices.Concat(valueTests(), resultTests(), regexTests(), pathTests(), urlTests(), versionTests(),
		addressTests())
}

// early reports whether the call is in the dialect before ansible-core 2.19.
func early(c *call) bool { return templar.Of(c.State).Engine.Early }

func logicFilters() []*builtin {
	return []*builtin{
		jinja.Define("bool", "", "True for `yes`, `on`, `true` and `1`.", toBool).Of(render.ShapeBool),
		jinja.Define("ternary", "true_val, false_val, none_val?",
			"One value or the other, by the truth of the subject.", ternary).WithMarkers().With(jinja.SeesMarks),
		jinja.Define("mandatory", "msg?", "The value, which must be defined.", mandatory).WithMarkers().
			With(jinja.SeesMarks),
		jinja.Define("type_debug", "", "The name of the Python type.", typeName).WithMarkers().With(jinja.SeesMarks),
	}
}

func toBool(c *call) value {
	if text, ok := c.Self.(string); ok {
		return slices.Contains([]string{"yes", "on", "true", "1"}, py.Lower(text))
	}
	if c.Self == nil && early(c) {
		return nil
	}
	return c.Equal(c.Self, 1)
}

func ternary(c *call) value {
	marker, _ := c.Self.(*py.Marker)
	switch {
	case marker != nil:
		for _, branch := range c.Given() {
			if other, ok := branch.(*py.Marker); ok {
				marker = marker.Join(other)
			}
		}
		marker.Computed(render.ShapeBool).Trip()
	case py.Plain(c.Self) == nil && c.Arg(2) != nil:
		return c.MarkInPlace(c.Arg(2), py.ChoiceMarks(c.Self))
	case py.Truth(c.Self):
		return c.MarkInPlace(c.Arg(0), py.ChoiceMarks(c.Self))
	}
	return c.MarkInPlace(c.Arg(1), py.ChoiceMarks(c.Self))
}

// mandatory names the value as missing, in a way that no default can hide.
func mandatory(c *call) value {
	marker, ok := c.Self.(*py.Marker)
	if !ok || marker.Kind != py.Undefined {
		return c.Self
	}
	uses := slices.Clone(marker.Uses)
	for i := range uses {
		if c.Arg(0) != nil {
			uses[i].Hint = c.Str(py.Masked(c.Arg(0)))
		}
	}
	return templar.Of(c.State).Mandatory(uses, marker.Derived)
}

func typeName(c *call) value {
	switch {
	case !py.IsUndefined(c.Self):
		return py.TypeName(py.Known(c.Self))
	case early(c):
		return "AnsibleUndefined"
	}
	return "UndefinedMarker"
}
