// Package lookups has the lookups of ansible.builtin, and those of the collections that Kubernetes roles use.
// Those that would run a program, reach the network or be random give an unknown value.
package lookups

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyregex"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

type (
	value = py.Value
	call  = jinja.Call
)

// All returns the lookups.
func All() []*jinja.Builtin {
	return slices.Concat(
		fileLookups(),
		listLookups(),
		tableLookups(),
		worldLookups(),
		generalLookups(),
		[]*jinja.Builtin{
			templar.DefineLookup("env", "*names, default?", "Environment variables.", eachTerm(environment)),
			templar.DefineLookup("vars", "*names, default?", "Variables by name.", eachTerm(variable)).
				With(jinja.MovesItems),
			templar.DefineLookup("varnames", "*patterns", "The names of the variables that match.", variableNames),
			unknowable("pipe", "it runs a program"), unknowable("lines", "it runs a program"),
			unknowable("url", "it reads from the network"),
			unknowable("password", "it is random or kept on the controller"),
			unknowable("random_choice", "it is random"), unknowable("config", "it reads Ansible's configuration"),
		},
	)
}

func unknowable(name, reason string) *jinja.Builtin {
	return templar.DefineLookup(name, "", "Not known offline: "+reason+".", func(_ *templar.Templar, c *call) []value {
		marker := c.Unknowable("lookup('"+name+"')", reason)
		jinja.OfferStandIn(marker, "lookup", name)
		marker.Uses[0].Secret = name == "password"
		marker.Trip()
		return nil
	})
}

// eachTerm makes a lookup of a function that gives one result for a term that is text.
func eachTerm(result func(t *templar.Templar, c *call, term string) value) func(*templar.Templar, *call) []value {
	return func(t *templar.Templar, c *call) []value {
		results := make([]value, len(c.Rest))
		for i, term := range c.Rest {
			results[i] = result(t, c, py.AsText(term))
		}
		return results
	}
}

// flag returns a boolean option.
func flag(option value) bool {
	truth, valid := templar.Boolean(py.Known(option))
	if !valid && option != nil {
		py.Expected("a boolean", option)
	}
	return truth
}

func environment(t *templar.Templar, c *call, term string) value {
	name, _, _ := strings.Cut(strings.TrimSpace(term), " ")
	text, isSet := t.Getenv(name)
	t.TraceEnvironment(name, isSet)
	if isSet {
		return text
	}
	fallback := c.Option("default", "")
	if marker, ok := fallback.(*py.Marker); ok && marker.Kind == py.Undefined && marker.Uses[0].Hint != "" {
		return c.Undefined("the environment variable "+name, "set it in the environment")
	}
	if fallback == nil {
		return ""
	}
	return fallback
}

func variable(t *templar.Templar, c *call, name string) value {
	if v, ok := t.Variable(name); ok {
		return v
	}
	if fallback := c.Option("default", nil); fallback != nil {
		return fallback
	}
	return c.Missing(py.Undefined, render.Unknown{Name: name, Key: name})
}

func variableNames(t *templar.Templar, c *call) (names []value) {
	all := t.Scope().Names()
	for _, term := range c.Rest {
		re := t.Patterns.Compile(c.Runtime, pyregex.Pattern{Text: py.AsText(term)})
		found := map[string]bool{}
		for _, name := range all {
			if _, matches := re.Search(c.Runtime, name); matches && !found[name] {
				names = append(names, name)
				found[name] = true
				t.NoteRead(name)
			}
		}
	}
	return names
}
