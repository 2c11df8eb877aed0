package jinja

import (
	"slices"
	"sync"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

var globals = sync.OnceValue(func() map[string]*Builtin { return NewTable("function", nil, Functions()).entries })

// Functions returns Jinja's own functions.
func Functions() []*Builtin {
	return []*Builtin{
		Define("range", "start, stop?, step?", "Integers from start up to stop.", newRange),
		Define("dict", "*pairs, **entries", "A dictionary.", func(c *Call) Value {
			return c.MakeDict(c.Rest, c.Keywords)
		}).With(SeesMarks),
		Define("namespace", "*pairs, **entries", "An object whose attributes `set` can change.", func(c *Call) Value {
			return &namespace{c.MakeDict(c.Rest, c.Keywords)}
		}).With(SeesMarks),
		Define("cycler", "*items", "An object whose `next()` yields the items in turn.", newCycler).With(SeesMarks),
		Define("joiner", "sep?",
			"A function that gives the separator on each call but the first.", func(c *Call) Value {
				next := Value("")
				separator := c.Or(0, ", ")
				return c.closure("joiner", "", func(c *Call) (result Value) {
					c.Mutations++
					result = next
					next = separator
					return result
				})
			}).With(SeesMarks),
		Define("lipsum", "*args, **options", "Not known offline: it is random.", func(c *Call) Value {
			return c.Unknowable("lipsum()", "it is random")
		}),
	}
}

func newRange(c *Call) Value {
	numbers := &py.Range{Stop: py.AsInt(c.Arg(0)), Step: py.AsInt(c.Or(2, 1))}
	if c.Has(1) {
		numbers.Start = numbers.Stop
		numbers.Stop = py.AsInt(c.Arg(1))
	}
	if numbers.Step == 0 {
		py.Fail("the step of a range cannot be zero")
	}
	return numbers
}

type namespace struct{ *py.Dict }

func (*namespace) TypeName() string { return "Namespace" }

func (n *namespace) Repr(r *py.Runtime) string { return "<Namespace " + r.Repr(n.Dict) + ">" }

func (n *namespace) Attr(_ *py.Runtime, name string) (Value, bool) { return n.Get(name) }

type cycler struct {
	state    *State
	items    []Value
	position int
}

func newCycler(c *Call) Value {
	if len(c.Rest) == 0 {
		py.Fail("cycler needs items")
	}
	return &cycler{state: c.State, items: slices.Clone(c.Rest)}
}

func (*cycler) TypeName() string { return "Cycler" }

func (*cycler) Repr(*py.Runtime) string { return "<Cycler>" }

func (y *cycler) Attr(_ *py.Runtime, name string) (Value, bool) {
	if name != "next" && name != "reset" {
		return y.items[y.position], name == "current"
	}
	return y.state.closure(name, "", func(c *Call) (item Value) {
		c.Mutations++
		if name == "reset" {
			y.position = 0
		} else {
			item = y.items[y.position]
			y.position = (y.position + 1) % len(y.items)
		}
		return item
	}), true
}
