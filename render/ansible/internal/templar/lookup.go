package templar

import (
	"slices"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// DefineLookup returns a lookup. Its terms are the call's Rest and its options the call's Keywords; terms only names
// them for the manual. Run returns the list of results, or trips a marker.
func DefineLookup(name, terms, summary string, run func(t *Templar, c *jinja.Call) []py.Value) *jinja.Builtin {
	lookup := jinja.Define(name, "*terms, **options", summary, func(c *jinja.Call) py.Value {
		return py.NewList(run(c.Self.(*Templar), c)...)
	})
	lookup.Parameters = terms
	return lookup
}

// Query runs a lookup on terms that are templated already, as a with_ loop does. The result is a list or a marker.
func (t *Templar) Query(name string, terms []py.Value) py.Value {
	return t.Attempt(func() py.Value { return t.query(name, terms, nil) })
}

func (t *Templar) query(name string, terms []py.Value, options []py.Keyword) py.Value {
	lookup := t.Engine.lookups.Find(name)
	if lookup == nil {
		return t.NotFound(&t.Engine.lookups, name)
	}
	tracked := t.HasMarks()
	result := t.Attempt(func() py.Value { return t.Invoke(lookup, t, terms, options) })
	if !tracked && t.HasMarks() && lookup.Marks == jinja.DerivesMarks {
		return t.Invoke(lookup, t, terms, options) // the first marked value came to light as it read an item
	}
	return py.Known(result)
}

func functions() []*jinja.Builtin {
	const parameters = "name, *terms, **options"
	lookup := func(c *jinja.Call) py.Value { return callLookup(c, py.Truth(c.Option("wantlist", false))) }
	query := func(c *jinja.Call) py.Value { return callLookup(c, true) }
	return []*jinja.Builtin{
		noting(jinja.Define("lookup", parameters, "The results of a lookup, joined by commas.", lookup)).
			With(jinja.SeesMarks),
		noting(jinja.Define("query", parameters, "The results of a lookup, as a list.", query)).
			Alias("q").With(jinja.SeesMarks),
		jinja.Define("now", "utc?, fmt?", "Not known offline.", func(c *jinja.Call) py.Value {
			return c.Unknowable("now()", "it is the time of the run")
		}),
		jinja.Define("undef", "hint?", "An undefined value.", func(c *jinja.Call) py.Value {
			use := render.Unknown{Name: "undef()", Hint: "Mandatory variable has not been overridden"}
			if c.Flag(0) {
				use.Hint = c.Str(c.Arg(0))
			}
			if t := Of(c.State); len(t.names) > 0 {
				use.Name = t.names[len(t.names)-1]
				use.Key = t.names[len(t.names)-1]
			}
			return c.Missing(py.Undefined, use)
		}),
	}
}

func callLookup(c *jinja.Call, wantList bool) py.Value {
	t := Of(c.State)
	options := slices.DeleteFunc(slices.Clone(c.Keywords), func(option py.Keyword) bool {
		return option.Name == "wantlist" || option.Name == "errors" || option.Name == "allow_unsafe"
	})
	terms := make([]py.Value, len(c.Rest))
	for i, term := range c.Rest {
		terms[i] = t.embedded(term)
		t.noteProgram(c.Arg(0), terms[i], c.Code())
		py.Known(terms[i])
	}
	result := c.Attempt(func() py.Value { return t.query(py.AsText(py.Plain(c.Arg(0))), terms, options) })
	if marker, ok := result.(*py.Marker); ok {
		mode := c.Option("errors", "strict")
		switch {
		case marker.Kind != py.Failed:
			return marker
		case marker.Err.Code == CodeVault || marker.Err.Code == render.CodeFile || mode != "ignore" && mode != "warn":
			marker.Trip() // a real run could have read what is locked or outside the root here
		case wantList:
			return py.NewList()
		}
		return nil
	}
	items := py.AsList(result).Items()
	switch {
	case wantList || len(items) == 0:
		return result
	case len(items) == 1:
		return items[0]
	case slices.ContainsFunc(items, func(item py.Value) bool { return !py.Is[string](py.Plain(py.Known(item))) }):
		return result
	}
	return c.Derive(items, func(plain []py.Value) py.Value { return c.Join(",", plain, py.AsText) })
}

// embedded templates a term that is written with markup inside its quotes: lookup('file', '{{ dir }}/a').
func (t *Templar) embedded(term py.Value) py.Value {
	if text, ok := term.(string); ok && t.SourceContains(text) {
		return t.resolve(RawText(text, t.Here()))
	}
	return term
}
