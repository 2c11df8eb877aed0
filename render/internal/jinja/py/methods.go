package py

import (
	"cmp"
	"math/big"
	"slices"
	"sync"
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
