package filters

import (
	"slices"

	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func setFilters() []*builtin {
	operation := func(name, summary string, keep func(inFirst, inSecond bool) bool) *builtin {
		return jinja.Define(name, "b", summary, func(c *call) value {
			first := c.Items(c.Self)
			second := c.Items(c.Arg(0))
			inFirst := membership(c, first)
			inSecond := membership(c, second)
			kept := slices.DeleteFunc(c.Distinct(slices.Concat(first, second), nil), func(item value) bool {
				return !keep(inFirst(item), inSecond(item))
			})
			return py.NewList(setOrder(c, name, kept, first, second)...)
		})
	}
	return []*builtin{
		operation("union", "The items of either list.", func(a, b bool) bool { return a || b }),
		operation("intersect", "The items of both lists.", func(a, b bool) bool { return a && b }),
		operation("difference", "The items of only the first list.", func(a, b bool) bool { return a && !b }),
		operation("symmetric_difference", "The items of only one of the lists.", func(a, b bool) bool {
			return a != b
		}),
	}
}

func membership(c *call, items []value) func(value) bool {
	if slices.ContainsFunc(items, unhashable) {
		return func(item value) bool { return c.Index(items, item) >= 0 }
	}
	set := c.FromKeys(py.NewList(items...), nil)
	return func(item value) bool { return py.IsHashable(item) && set.Has(item) }
}

func unhashable(v value) bool { return !py.IsHashable(v) }

// setOrder puts the result of a set operation in the order that Python gives it, where that is the same on each
// run: for integers. For texts it changes from run to run, and the order of first appearance stands in.
func setOrder(c *call, operation string, kept, first, second []value) []value {
	if len(kept) < 2 ||
		slices.ContainsFunc(slices.Concat(first, second), func(item value) bool { return !py.Is[int](item) }) {
		return kept
	}
	a := newIntSet(c, first)
	b := newIntSet(c, second)
	result := newIntSet(c, nil)
	switch {
	case operation == "union":
		result.merge(a)
		result.merge(b)
	case operation == "intersect" && b.used <= a.used:
		a = b
		fallthrough
	case operation == "intersect" || operation == "difference" && a.used/4 <= b.used:
		wanted := membership(c, kept)
		for _, item := range a.items() {
			if wanted(item) {
				result.add(item)
			}
		}
	case operation == "difference":
		result.merge(a)
	default:
		result.merge(b)
		for _, item := range a.items() {
			result.add(item)
		}
	}
	wanted := membership(c, kept)
	return slices.DeleteFunc(result.items(), func(item value) bool { return !wanted(item) })
}

// intSet lays integers out as CPython's hash set does.
type intSet struct {
	*call
	slots []value
	used  int
}

func newIntSet(c *call, items []value) *intSet {
	set := &intSet{call: c, slots: make([]value, 8)}
	for _, item := range items {
		set.add(item)
	}
	return set
}

func (s *intSet) items() []value {
	return slices.DeleteFunc(slices.Clone(s.slots), func(item value) bool { return item == nil })
}

func (s *intSet) add(item value) {
	s.insert(item)
	if s.used*5 >= (len(s.slots)-1)*3 {
		s.resize(s.used * 4)
	}
}

func (s *intSet) insert(item value) {
	const linearProbes, modulus = 9, 1<<61 - 1
	hash := item.(int) % modulus
	mask := uint(len(s.slots) - 1)
	if hash == -1 {
		hash = -2
	}
	perturb := uint(hash)
	for i := perturb & mask; ; i = (i*5 + 1 + perturb) & mask {
		for j := i; j == i || j <= i+linearProbes && i+linearProbes <= mask; j++ {
			s.Budget().Step()
			if s.slots[j] == nil {
				s.slots[j] = item
				s.used++
			}
			if s.slots[j] == item {
				return
			}
		}
		perturb >>= 5
	}
}

func (s *intSet) resize(least int) {
	size := 8
	items := s.items()
	for size <= least {
		size *= 2
	}
	s.slots = make([]value, size)
	s.used = 0
	for _, item := range items {
		s.insert(item)
	}
}

func (s *intSet) merge(other *intSet) {
	if (s.used+other.used)*5 >= (len(s.slots)-1)*3 {
		s.resize((s.used + other.used) * 2)
	}
	if s.used == 0 && len(s.slots) == len(other.slots) {
		s.slots = slices.Clone(other.slots)
		s.used = other.used
		return
	}
	for _, item := range other.items() {
		s.insert(item)
	}
}
