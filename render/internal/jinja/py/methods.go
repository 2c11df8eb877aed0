package py

import (
	"cmp"
	"math/big"
	"slices"
	"sync"

	"github.com/kubeplain/kubeplain/internal/budget"
)

// Method is a method of one of Python's types.
type Method struct {
	name      string
	signature Signature
	inPlace   bool
	run       func(r *Runtime, self Value, a *Args) Value
}

// Call calls the method on a value of its type.
func (m *Method) Call(r *Runtime, self Value, args []Value, keywords []Keyword) Value {
	bound := m.signature.Bind(m.name, args, keywords)
	return m.run(r, self, &bound)
}

type methodTable map[string]*Method

// methodAdder returns a function that adds methods of the type T to a table.
func methodAdder[T any](table methodTable) func(name, parameters string, run func(*Runtime, T, *Args) Value) {
	return func(name, parameters string, run func(*Runtime, T, *Args) Value) {
		table[name] = &Method{name, NewSignature(parameters), false, func(r *Runtime, self Value, a *Args) Value {
			return run(r, self.(T), a)
		}}
	}
}

func once(fill ...func(methodTable)) func() methodTable {
	return sync.OnceValue(func() methodTable {
		table := methodTable{}
		for _, add := range fill {
			add(table)
		}
		return table
	})
}

var (
	textMethods     = once(addTextMethods, addSearchMethods)
	bytesMethods    = once(addBytesMethods)
	listMethods     = once(addTupleMethods, addListMethods)
	tupleMethods    = once(addTupleMethods)
	dictMethods     = once(addDictMethods)
	intMethods      = once(addIntMethods)
	floatMethods    = once(addFloatMethods)
	timeMethods     = once(addTimeMethods)
	durationMethods = once(addDurationMethods)
)

// FindMethod returns the value's method of that name, or nil.
func FindMethod(v Value, name string) *Method {
	switch v := v.(type) {
	case string:
		return textMethods()[name]
	case *Dict:
		return dictMethods()[name]
	case *List:
		if v.Tuple {
			return tupleMethods()[name]
		}
		return listMethods()[name]
	case Bytes:
		return bytesMethods()[name]
	case int, *big.Int:
		return intMethods()[name]
	case float64:
		return floatMethods()[name]
	case Time:
		return timeMethods()[name]
	case duration:
		return durationMethods()[name]
	}
	return nil
}

type boundMethod struct {
	self   Value
	method *Method
}

// MethodOf returns the value that a method belongs to, and the method's name.
func MethodOf(v Value) (self Value, name string, isMethod bool) {
	bound, ok := v.(*boundMethod)
	if !ok {
		return nil, "", false
	}
	return bound.self, bound.method.name, true
}

// ChangesInPlace reports whether the value is a method such as append.
func ChangesInPlace(v Value) bool {
	bound, ok := v.(*boundMethod)
	return ok && bound.method.inPlace
}

// IsInPlaceMethod reports whether lists or dictionaries have a method of this name that changes them.
func IsInPlaceMethod(name string) bool {
	method := cmp.Or(listMethods()[name], dictMethods()[name])
	return method != nil && method.inPlace
}

// StoresItself reports whether a call of the value with these arguments puts a list or dictionary into itself.
func StoresItself(callee Value, args []Value, keywords []Keyword) bool {
	bound, ok := callee.(*boundMethod)
	if !ok || !bound.method.inPlace {
		return false
	}
	if name := bound.method.name; name == "extend" || name == "update" {
		return slices.ContainsFunc(keywords, func(keyword Keyword) bool { return keyword.Value == bound.self })
	}
	return slices.Contains(args, bound.self)
}

func (*boundMethod) TypeName() string { return "builtin_function_or_method" }

// Repr fails, because Python's answer holds a memory address and is never what the author meant.
func (b *boundMethod) Repr(*Runtime) string {
	Fail("%s is a method of the %s and was not called; for a key of that name, write ['%[1]s']",
		b.method.name, TypeName(b.self))
	return ""
}

func (b *boundMethod) Call(r *Runtime, args []Value, keywords []Keyword) Value {
	return b.method.Call(r, b.self, args, keywords)
}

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

func addDictMethods(table methodTable) {
	add := methodAdder[*Dict](table)
	change := func(name, parameters string, run func(*Runtime, *Dict, *Args) Value) {
		add(name, parameters, func(r *Runtime, d *Dict, a *Args) Value {
			r.Mutations++
			return run(r, d, a)
		})
		table[name].inPlace = true
	}
	get := func(r *Runtime, d *Dict, a *Args) Value {
		if item, ok := d.Get(a.Arg(0)); ok {
			return item
		}
		return a.Arg(1)
	}
	pop := func(r *Runtime, d *Dict, key Value) Value {
		item, _ := d.Get(key)
		d.Delete(key)
		return item
	}
	add("get", "key, default?", get)
	add("keys", "", func(r *Runtime, d *Dict, _ *Args) Value {
		return r.Slice(NewList(r.markedKeys(d)...), nil, nil, nil)
	})
	add("values", "", func(r *Runtime, d *Dict, _ *Args) Value {
		return &List{items: r.generate(d.Len(), d.At), Literal: d.Literal}
	})
	add("items", "", func(r *Runtime, d *Dict, _ *Args) Value { return &List{items: r.Pairs(d), Literal: d.Literal} })
	add("copy", "", func(r *Runtime, d *Dict, _ *Args) Value {
		copied := r.MakeDict([]Value{d}, nil)
		copied.Literal = d.Literal
		return copied
	})
	add("__contains__", "key", func(r *Runtime, d *Dict, a *Args) Value { return r.Contains(d, a.Arg(0)) })
	add("fromkeys", "iterable, value?", func(r *Runtime, _ *Dict, a *Args) Value {
		return r.FromKeys(a.Arg(0), a.Arg(1))
	})
	change("update", "*other, **entries", func(r *Runtime, d *Dict, a *Args) Value {
		r.update(d, a.Rest, a.Keywords)
		return nil
	})
	change("__setitem__", "key, value", func(r *Runtime, d *Dict, a *Args) Value {
		d.Set(a.Arg(0), a.Arg(1))
		return nil
	})
	change("setdefault", "key, default?", func(r *Runtime, d *Dict, a *Args) Value {
		item := get(r, d, a)
		d.Set(a.Arg(0), item)
		return item
	})
	change("pop", "key, default?", func(r *Runtime, d *Dict, a *Args) Value {
		if r.Contains(d, a.Arg(0)) {
			return pop(r, d, a.Arg(0))
		}
		if !a.Has(1) {
			Fail("the dictionary has no key %s", r.Repr(Masked(a.Arg(0))))
		}
		return a.Arg(1)
	})
	change("popitem", "", func(r *Runtime, d *Dict, _ *Args) Value {
		if d.Len() == 0 {
			Fail("the dictionary is empty")
		}
		key := d.keys[d.Len()-1]
		return NewTuple(r.Mark(key, d.KeyMarks), pop(r, d, key))
	})
	change("clear", "", func(_ *Runtime, d *Dict, _ *Args) Value {
		*d = Dict{}
		return nil
	})
}

// FromKeys is Python's dict.fromkeys.
func (r *Runtime) FromKeys(keys, value Value) *Dict {
	dict := &Dict{}
	for _, key := range r.Items(keys) {
		r.budget.Step()
		dict.Set(key, value)
	}
	return dict
}

func addIntMethods(table methodTable) {
	add := methodAdder[Value](table)
	add("bit_length", "", func(_ *Runtime, n Value, _ *Args) Value { return BigInt(n).BitLen() })
	bitwise := func(name string, operation func(z, x, y *big.Int) *big.Int) {
		add(name, "value", func(_ *Runtime, n Value, a *Args) Value {
			return Integer(operation(new(big.Int), BigInt(n), BigInt(a.Arg(0))))
		})
	}
	bitwise("__and__", (*big.Int).And)
	bitwise("__or__", (*big.Int).Or)
	bitwise("__xor__", (*big.Int).Xor)
	for name, operator := range map[string]string{"__lshift__": "*", "__rshift__": "//"} {
		add(name, "value", func(r *Runtime, n Value, a *Args) Value {
			if AsInt(a.Arg(0)) < 0 {
				Fail("a shift cannot be negative")
			}
			return r.Binary(operator, n, r.Binary("**", 2, a.Arg(0)))
		})
	}
}

func addFloatMethods(table methodTable) {
	methodAdder[float64](table)("is_integer", "", func(r *Runtime, f float64, _ *Args) Value {
		return r.Equal(r.Binary("%", f, 1), 0)
	})
}

// CallMethod calls a method that the value is known to have.
func (r *Runtime) CallMethod(self Value, name string, args ...Value) Value {
	return FindMethod(self, name).Call(r, self, args, nil)
}
