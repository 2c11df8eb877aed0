package templar

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/clustertool"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// This file has the stand-ins: expressions that answer for the plugins that are never run.

// secretLookups generate values that are protected.
var secretLookups = []string{"password", "random_string", "random_words"}

// standIns returns the builtins of one kind. Each answers under its name as given, and a lookup or filter of
// ansible.builtin under its short name too.
func standIns(all []renderer.StandIn, kind string) []*jinja.Builtin {
	var builtins []*jinja.Builtin
	for _, standIn := range all {
		if standIn.Kind != kind {
			continue
		}
		name := strings.TrimPrefix(strings.TrimPrefix(standIn.Name, "ansible.builtin."), "ansible.legacy.")
		source := NewSource(standIn.Expression, standIn.At)
		builtin := jinja.Define(name, "*args, **kwargs", "", func(c *jinja.Call) py.Value {
			return Of(c.State).callStandIn(source, c, c.Self)
		})
		if kind == "lookup" {
			builtin = standInLookup(name, source)
		}
		builtins = append(builtins, builtin.With(jinja.SeesMarks))
	}
	return builtins
}

func standInLookup(name string, source *Source) *jinja.Builtin {
	isSecret := slices.Contains(secretLookups, clustertool.WithoutCollection(name))
	return DefineLookup(name, "", "", func(t *Templar, c *jinja.Call) []py.Value {
		var first py.Value
		if len(c.Rest) > 0 {
			first = c.Rest[0]
		}
		result := py.Known(t.callStandIn(source, c, first))
		if isSecret {
			result = t.Protect(result)
			t.maskInMessages(result)
		}
		if list, ok := result.(*py.List); ok {
			return list.Items()
		}
		return []py.Value{result}
	})
}

func (t *Templar) callStandIn(source *Source, c *jinja.Call, subject py.Value) py.Value {
	own := py.DictOf("value", subject, "args", py.NewList(c.Rest...), "kwargs", c.MakeDict(nil, c.Keywords))
	return t.Templar(standInScope{own: Vars{Dict: own}, caller: t}, t.Paths).evaluate(source)
}

// standInScope has the arguments of a stand-in, and the caller's variables as the caller sees them.
type standInScope struct {
	own    Vars
	caller *Templar
}

func (s standInScope) Names() []string { return append(s.own.Names(), s.caller.scope.Names()...) }

func (s standInScope) Lookup(name string) (py.Value, bool) {
	if v, isOwn := s.own.Lookup(name); isOwn {
		return v, true
	}
	return s.caller.Variable(name)
}
