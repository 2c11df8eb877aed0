package jinja

import (
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func selectionFilters() []*Builtin {
	const byTest, byAttribute = "*test, **options", "attribute, *test, **options"
	return append(AllOf(render.ShapeList,
		Define("map", "*filter, **options", "Each item through a filter, or its `attribute`.", mapItems).
			With(MovesItems),
		Define("select", byTest, "The items that pass a test.", func(c *Call) Value { return c.choose(true) }).
			With(MovesItems),
		Define("reject", byTest, "The items that fail a test.", func(c *Call) Value { return c.choose(false) }).
			With(MovesItems),
		Define("selectattr", byAttribute, "The items whose attribute passes a test.", func(c *Call) Value {
			return c.choose(true)
		}).With(MovesItems),
		Define("rejectattr", byAttribute, "The items whose attribute fails a test.", func(c *Call) Value {
			return c.choose(false)
		}).With(MovesItems),
	),
		Define("default", "default_value?, boolean?", "The default for an undefined value, or for any false one.",
			orDefault).
			Alias("d").WithMarkers().With(SeesMarks),
		Define("attr", "name", "An attribute, and never an item.", func(c *Call) Value {
			if v, ok := c.visibleAttr(c.Self, c.Str(c.Arg(0))); ok {
				return v
			}
			return c.undefinedMember(c.Self, c.Arg(0))
		}),
	)
}

func orDefault(c *Call) Value {
	if c.Dialect.Native && !py.Is[bool](py.Plain(c.Or(1, false))) {
		py.Expected("a boolean as the second argument of default", c.Arg(1))
	}
	// Where failures are deferred, default knows only markers as undefined.
	if !isDefined(c.Self) && (!c.Dialect.DeferFailures || !py.Is[py.Blank](c.Self)) || c.Flag(1) && !py.Truth(c.Self) {
		return c.MarkInPlace(c.Or(0, ""), py.ChoiceMarks(c.Self))
	}
	return c.Self
}

// getter returns a function that reads a dotted attribute, or returns the item itself for None.
func (c *Call) getter(attribute, fallback Value) func(Value) Value {
	var path []Value
	if dotted, ok := attribute.(string); ok {
		for part := range strings.SplitSeq(dotted, ".") {
			if index, err := strconv.ParseUint(part, 10, 31); err == nil {
				path = append(path, int(index))
			} else {
				path = append(path, part)
			}
		}
	} else if attribute != nil {
		path = []Value{attribute}
	}
	return func(item Value) Value {
		for _, key := range path {
			c.Budget().Step()
			item = c.GetItem(item, key)
			if fallback != nil && py.IsUndefined(item) {
				item = fallback
			}
		}
		return item
	}
}

func (c *Call) sortKey(attribute, fallback Value, caseSensitive bool) func(Value) Value {
	get := c.getter(attribute, fallback)
	return func(item Value) Value {
		key := py.Known(get(item))
		if text, ok := key.(string); ok && !caseSensitive {
			return py.Lower(text)
		}
		return key
	}
}

// pluck returns an attribute of each item of the subject.
func (c *Call) pluck(attribute Value) []Value { return c.each(c.Self, c.getter(attribute, nil)) }

func (c *Call) each(list Value, change func(Value) Value) []Value {
	items := c.OwnItems(list)
	for i, item := range items {
		items[i] = change(item)
	}
	return items
}

// orNothing returns the subject, or an empty list for a false one, which map and select never look into.
func (c *Call) orNothing() Value {
	if py.Truth(c.Self) {
		return c.Self
	}
	return py.NewList()
}

func mapItems(c *Call) Value {
	if len(c.Rest) == 0 {
		for _, keyword := range c.Keywords {
			if keyword.Name != "attribute" && keyword.Name != "default" {
				py.Fail("map has no parameter %s", keyword.Name)
			}
		}
		if c.Option("attribute", nil) == nil && py.Truth(c.Self) {
			py.Fail("map needs a filter or an attribute")
		}
		return py.NewList(c.each(c.orNothing(), c.getter(c.Option("attribute", nil), c.Option("default", nil)))...)
	}
	name := py.AsText(c.Rest[0])
	return py.NewList(c.each(c.orNothing(), func(item Value) Value {
		return c.applyNamed(&c.Environment.Filters, name, item, c.Rest[1:], c.Keywords)
	})...)
}

func (c *Call) choose(wanted bool) Value {
	get := c.getter(c.Arg(0), nil)
	chosen := py.NewList()
	var marks rendered.Marks
	for _, item := range c.Items(c.orNothing()) {
		verdict := get(item)
		if len(c.Rest) > 0 {
			verdict = c.applyNamed(&c.Environment.Tests, py.AsText(c.Rest[0]), verdict, c.Rest[1:], c.Keywords)
		}
		marks |= py.ChoiceMarks(verdict)
		if py.Truth(verdict) == wanted {
			c.Budget().Step()
			chosen.Append(item)
		}
	}
	return c.MarkInPlace(chosen, marks)
}
