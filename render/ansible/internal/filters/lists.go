package filters

import (
	"math"
	"slices"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func listFilters() []*builtin {
	return jinja.AllOf(render.ShapeList, append(setFilters(),
		jinja.Define("flatten", "levels?, skip_nulls?", "The items of nested lists in one list.", func(c *call) value {
			levels := math.MaxInt
			if c.Arg(0) != nil {
				levels = py.AsInt(c.Arg(0))
			}
			return py.NewList(flatten(c, c.Items(c.Self), levels, py.Truth(c.Or(1, true)), 0)...)
		}),
		jinja.Define("zip", "*others, **options", "Tuples of the items at each position.", func(c *call) value {
			lengths := columnLengths(c)
			if py.Truth(c.Option("strict", false)) && slices.Min(lengths) != slices.Max(lengths) {
				py.Fail("the lists differ in length")
			}
			return zip(c, slices.Min(lengths))
		}),
		jinja.Define("zip_longest", "*others, **options", "As `zip`, filled up with `fillvalue`.", func(c *call) value {
			return zip(c, slices.Max(columnLengths(c)))
		}),
		jinja.Define("product", "*others, **options", "Each way to take one item from each list.", product),
		jinja.Define("permutations", "r?", "Each order of `r` of the items.", func(c *call) value {
			return arrange(c, true)
		}),
		jinja.Define("combinations", "r", "Each choice of `r` of the items.", func(c *call) value {
			return arrange(c, false)
		}),
	)...)
}

func flatten(c *call, items []value, levels int, skipNulls bool, depth int) (flat []value) {
	for _, item := range items {
		c.Budget().Descend(depth)
		if list, ok := py.Known(item).(*py.List); ok && levels > 0 {
			inner := flatten(c, list.Items(), levels-1, skipNulls, depth+1)
			c.CheckSize(budget.ItemSize * (len(flat) + len(inner)))
			flat = append(flat, inner...)
		} else if !skipNulls || item != nil && item != "None" && item != "null" {
			flat = append(flat, item)
		}
	}
	return flat
}

func columns(c *call) [][]value {
	all := [][]value{c.Items(c.Self)}
	for _, other := range c.Rest {
		all = append(all, c.Items(other))
	}
	return all
}

func columnLengths(c *call) []int {
	lengths := []int{c.Len(c.Self)}
	for _, other := range c.Rest {
		lengths = append(lengths, c.Len(other))
	}
	return lengths
}

func zip(c *call, length int) value {
	all := columns(c)
	rows := py.NewList()
	for i := range length {
		c.Budget().Step()
		row := slices.Repeat([]value{c.Option("fillvalue", nil)}, len(all))
		for j, column := range all {
			if i < len(column) {
				row[j] = column[i]
			}
		}
		rows.Append(py.NewTuple(row...))
	}
	return rows
}

func product(c *call) value {
	repeat := py.AsInt(c.Option("repeat", 1))
	if repeat < 0 {
		py.Fail("repeat cannot be negative")
	}
	c.Budget().ReserveEach(repeat, budget.ItemSize*(1+len(c.Rest)))
	return py.NewList(c.Product(slices.Repeat(columns(c), repeat))...)
}

// arrange lists the ways to pick items, in the order of Python's itertools.
func arrange(c *call, ordered bool) value {
	items := c.Items(c.Self)
	size := len(items)
	results := py.NewList()
	taken := make([]bool, len(items))
	if c.Arg(0) != nil || !ordered {
		size = py.AsInt(c.Arg(0))
	}
	if size < 0 {
		py.Fail("r cannot be negative")
	}
	var pick func(chosen []value, from int)
	pick = func(chosen []value, from int) {
		c.Budget().Descend(len(chosen))
		if len(chosen) == size {
			c.CheckSize(results.Len() * budget.ItemSize * max(size, 1))
			results.Append(py.NewTuple(slices.Clone(chosen)...))
			return
		}
		for i := from; i < len(items) && size-len(chosen) <= len(items)-from; i++ {
			c.Budget().Step()
			if !ordered {
				pick(append(chosen, items[i]), i+1)
			} else if !taken[i] && size <= len(items) {
				taken[i] = true
				pick(append(chosen, items[i]), 0)
				taken[i] = false
			}
		}
	}
	pick(nil, 0)
	return results
}
