package py

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/budget"
)

func addTupleMethods(table methodTable) {
	add := methodAdder[*List](table)
	add("count", "value", func(r *Runtime, l *List, a *Args) Value {
		count := 0
		for _, item := range r.Items(l) {
			if r.Equal(item, a.Arg(0)) {
				count++
			}
		}
		return count
	})
	add("index", "value, start?, stop?", func(r *Runtime, l *List, a *Args) Value {
		within := sliceRange(l.Len(), a.Arg(1), a.Arg(2), nil)
		return within.Start + mustFind(r, l.Items()[within.Start:max(within.Start, within.Stop)], a.Arg(0))
	})
}

func mustFind(r *Runtime, items []Value, item Value) int {
	i := r.Index(items, item)
	if i < 0 {
		Fail("the value is not in the list")
	}
	return i
}

func position(l *List, index Value) int {
	i := AsInt(index)
	if i < -l.Len() || i >= l.Len() {
		Fail("the list has no item %d", i)
	}
	return (i + l.Len()) % l.Len()
}

func addListMethods(table methodTable) {
	add := methodAdder[*List](table)
	change := func(name, parameters string, run func(*Runtime, *List, *Args)) {
		add(name, parameters, func(r *Runtime, l *List, a *Args) Value {
			r.Mutations++
			run(r, l, a)
			r.CheckSize(budget.ItemSize * l.Len())
			return nil
		})
		table[name].inPlace = true
	}
	change("append", "object", func(r *Runtime, l *List, a *Args) {
		l.Append(a.Arg(0))
	})
	change("extend", "iterable", func(r *Runtime, l *List, a *Args) {
		items := r.Items(a.Arg(0))
		r.ReserveItems(len(items))
		l.Append(items...)
	})
	change("insert", "index, object", func(r *Runtime, l *List, a *Args) {
		l.items = slices.Insert(l.items, sliceRange(l.Len(), AsInt(a.Arg(0)), nil, nil).Start, a.Arg(1))
	})
	change("remove", "value", func(r *Runtime, l *List, a *Args) {
		i := mustFind(r, l.Items(), a.Arg(0))
		l.items = slices.Delete(l.items, i, i+1)
	})
	change("clear", "", func(_ *Runtime, l *List, _ *Args) { l.items = nil })
	change("reverse", "", func(r *Runtime, l *List, _ *Args) { slices.Reverse(r.Items(l)) })
	change("sort", "key?, reverse?", func(r *Runtime, l *List, a *Args) {
		var key func(Value) Value
		if function, ok := a.Arg(0).(Callable); ok {
			key = func(item Value) Value { return function.Call(r, []Value{item}, nil) }
		} else if a.Arg(0) != nil {
			Expected("a function", a.Arg(0))
		}
		l.items = r.Sorted(slices.Clone(l.Items()), key, a.Flag(1))
	})
	change("__setitem__", "index, value", func(_ *Runtime, l *List, a *Args) {
		l.items[position(l, a.Arg(0))] = a.Arg(1)
	})
	add("copy", "", func(r *Runtime, l *List, _ *Args) Value { return r.Slice(l, nil, nil, nil) })
	add("pop", "index?", func(r *Runtime, l *List, a *Args) Value {
		r.Mutations++
		i := position(l, a.Or(0, -1))
		item := l.At(i)
		l.items = slices.Delete(l.items, i, i+1)
		return item
	})
	table["pop"].inPlace = true
}
