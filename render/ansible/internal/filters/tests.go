package filters

import (
	"math"
	"slices"

	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func valueTests() []*builtin {
	return []*builtin{
		jinja.Define("truthy", "convert_bool?", "True as Python sees it.", func(c *call) value { return truthy(c) }),
		jinja.Define("falsy", "convert_bool?", "False as Python sees it.", func(c *call) value { return !truthy(c) }),
		jinja.Define("any", "", "Has a true item.", func(c *call) value {
			return slices.ContainsFunc(c.Items(c.Self), py.Truth)
		}),
		jinja.Define("all", "", "Has only true items.", func(c *call) value {
			return !slices.ContainsFunc(c.Items(c.Self), func(item value) bool { return !py.Truth(item) })
		}),
		jinja.Define("contains", "value", "Has the item.", func(c *call) value { return c.Contains(c.Self, c.Arg(0)) }),
		jinja.Define("subset", "b", "Has only items of the other.", func(c *call) value {
			return subset(c, c.Self, c.Arg(0))
		}).Alias("issubset"),
		jinja.Define("superset", "b", "Has all items of the other.", func(c *call) value {
			return subset(c, c.Arg(0), c.Self)
		}).Alias("issuperset"),
		jinja.Define("vault_encrypted", "", "A `!vault` value.", func(c *call) value {
			return templar.Of(c.State).WasEncrypted(c.Self)
		}).WithMarkers().With(jinja.SeesMarks),
		jinja.Define("nan", "", "The float that is not a number.", func(c *call) value {
			f, _ := c.Self.(float64)
			return math.IsNaN(f)
		}).Alias("isnan"),
	}
}

func truthy(c *call) bool {
	if truth, valid := templar.Boolean(c.Self); valid && c.Flag(0) {
		return truth
	}
	return py.Truth(c.Self)
}

func subset(c *call, part, whole value) bool {
	all := c.FromKeys(whole, nil)
	return !slices.ContainsFunc(c.FromKeys(part, nil).Keys(), func(item value) bool { return !all.Has(item) })
}

func resultTests() []*builtin {
	field := func(name, key, summary string, absent, wanted bool) *builtin {
		return jinja.Define(name, "", summary, func(c *call) value {
			return py.Truth(resultField(c, c.Self, key, absent)) == wanted
		}).WithMarkers()
	}
	return []*builtin{
		field("failed", "failed", "The result of a task that failed.", false, true).Alias("failure"),
		field("succeeded", "failed", "The result of a task that did not fail.", false, false).
			Alias("success successful"),
		field("skipped", "skipped", "The result of a task that was skipped.", false, true).Alias("skip"),
		field("unreachable", "unreachable", "The result for a host that was not reached.", false, true),
		field("reachable", "unreachable", "The result for a host that was reached.", false, false),
		jinja.Define("timedout", "", "The result of a task that ran out of time.", func(c *call) value {
			timeout := resultField(c, c.Self, "timedout", false)
			return py.Truth(timeout) && py.Truth(resultField(c, timeout, "period", false))
		}).WithMarkers(),
		field("started", "started", "The result of a job that has started.", true, true),
		field("finished", "finished", "The result of a job that has finished.", true, true),
		jinja.Define("changed", "", "The result of a task that changed something.", changed).Alias("change").
			WithMarkers(),
	}
}

// resultField reads an entry of a task's result, of which a part may be known even if the task was not run.
func resultField(c *call, result value, key string, absent value) value {
	if marker, ok := result.(*py.Marker); ok {
		return marker.Field(key)
	}
	return c.CallMethod(py.AsDict(result), "get", key, absent)
}

func changed(c *call) value {
	isChanged := func(result value) bool { return py.Truth(resultField(c, result, "changed", false)) }
	if py.Is[*py.Marker](c.Self) {
		return isChanged(c.Self)
	}
	results, _ := py.AsDict(c.Self).Get("results")
	if list, ok := results.(*py.List); ok && !py.AsDict(c.Self).Has("changed") {
		return slices.ContainsFunc(c.Items(list), isChanged)
	}
	return isChanged(c.Self)
}
