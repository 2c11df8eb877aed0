package py

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
)

// Binary applies an arithmetic operator: +, -, *, /, //, % or **.
func (r *Runtime) Binary(operator string, a, b Value) Value {
	if x, ok := a.(int); ok {
		if y, ok := b.(int); ok {
			if result, fits := smallArithmetic(operator, x, y); fits {
				return result
			}
			if operator == "/" && max(x, y) <= 1<<53 && min(x, y) >= -1<<53 {
				return floatArithmetic(operator, float64(x), float64(y))
			}
		}
	}
	switch {
	case IsInteger(a) && IsInteger(b):
		return r.bigArithmetic(operator, BigInt(a), BigInt(b))
	case IsNumber(a) && IsNumber(b):
		return floatArithmetic(operator, AsFloat(a), AsFloat(b))
	}
	var result Value
	switch operator {
	case "+":
		result = r.concatenate(a, b)
	case "*":
		if IsInteger(a) {
			result = r.repeat(b, a)
		} else if IsInteger(b) {
			result = r.repeat(a, b)
		}
	case "%":
		if format, ok := a.(string); ok {
			return r.Interpolate(format, b)
		}
	}
	if result == nil {
		result = timeArithmetic(operator, a, b)
	}
	if result == nil {
		Fail("cannot apply %s to a value of type %s and one of type %s",
			operator, TypeName(Known(a)), TypeName(Known(b)))
	}
	return result
}

func smallArithmetic(operator string, x, y int) (result int, fits bool) {
	const half = 1 << 31
	switch operator {
	case "+":
		return x + y, (x+y > x) == (y > 0)
	case "-":
		return x - y, (x-y < x) == (y > 0)
	case "*":
		return x * y, -half < x && x < half && -half < y && y < half
	case "//":
		if x >= 0 && y > 0 {
			return x / y, true
		}
	case "%":
		if x >= 0 && y > 0 {
			return x % y, true
		}
	}
	return 0, false
}

// BigInt returns a value that must be an integer. The caller must not change the result.
func BigInt(v Value) *big.Int {
	if n, ok := v.(*big.Int); ok {
		return n
	}
	return big.NewInt(int64(AsInt(v)))
}

// Integer returns the number as a value.
func Integer(n *big.Int) Value {
	if n.IsInt64() {
		return int(n.Int64())
	}
	checkBits(float64(n.BitLen()))
	return n
}

func checkBits(bits float64) {
	if bits > maxIntegerBits {
		Check(LimitError("size limit of %d bits for an integer", maxIntegerBits))
	}
}

func (r *Runtime) bigArithmetic(operator string, x, y *big.Int) Value {
	z := new(big.Int)
	switch operator {
	case "+":
		return Integer(z.Add(x, y))
	case "-":
		return Integer(z.Sub(x, y))
	case "*":
		return Integer(z.Mul(x, y))
	case "**":
		if y.Sign() < 0 {
			return r.Binary(operator, AsFloat(x), AsFloat(y))
		}
		exponent, _ := y.Float64()
		bits := max(0, float64(x.BitLen()-1)*exponent)
		checkBits(bits)
		return Integer(z.Exp(x, y, nil))
	}
	if y.Sign() == 0 {
		Fail("division by zero")
	}
	if operator == "/" {
		quotient, _ := new(big.Rat).SetFrac(x, y).Float64()
		return finite(quotient)
	}
	_, remainder := z.QuoRem(x, y, new(big.Int))
	if remainder.Sign() != 0 && remainder.Sign() != y.Sign() {
		z.Sub(z, big.NewInt(1))
		remainder.Add(remainder, y)
	}
	if operator == "%" {
		return Integer(remainder)
	}
	return Integer(z)
}

func floatArithmetic(operator string, x, y float64) float64 {
	switch operator {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "**":
		return power(x, y)
	}
	if y == 0 {
		Fail("division by zero")
	}
	if operator == "/" {
		return x / y
	}
	remainder := math.Mod(x, y)
	quotient := (x - remainder) / y
	if remainder != 0 && (y < 0) != (remainder < 0) {
		remainder += y
		quotient--
	}
	if operator == "%" {
		return math.Copysign(remainder, y)
	}
	return math.Copysign(math.Round(quotient), x/y)
}

func finite(f float64) float64 {
	if isInf(f) {
		Fail("the result is too large for a float")
	}
	return f
}

func isInf(f float64) bool { return math.IsInf(f, 0) }

func (r *Runtime) concatenate(a, b Value) Value {
	switch a := a.(type) {
	case string:
		if b, ok := b.(string); ok {
			r.budget.Reserve(len(a) + len(b))
			return a + b
		}
	case Bytes:
		if b, ok := b.(Bytes); ok {
			r.budget.Reserve(len(a) + len(b))
			return a + b
		}
	case *List:
		if b, ok := b.(*List); ok && a.Tuple == b.Tuple {
			r.ReserveItems(a.Len() + b.Len())
			items := slices.Concat(a.items, b.items)
			return &List{items: items, pending: a.pending || b.pending, Tuple: a.Tuple, Literal: a.Literal && b.Literal}
		}
	}
	return nil
}

func (r *Runtime) repeat(v, times Value) Value {
	switch v := v.(type) {
	case string:
		return r.Repeat(v, AsInt(times))
	case *List:
		count := max(AsInt(times), 0)
		if v.Len() == 0 {
			count = 0
		}
		r.budget.ReserveEach(count, budget.ItemSize*v.Len())
		return &List{items: slices.Repeat(v.Items(), count), Tuple: v.Tuple}
	}
	return nil
}

// Repeat returns the text count times, or "" for a count below 1.
func (r *Runtime) Repeat(text string, count int) string {
	r.budget.ReserveEach(count, len(text))
	return strings.Repeat(text, max(count, 0))
}

// Negate is Python's unary minus.
func (r *Runtime) Negate(v Value) Value {
	switch v := v.(type) {
	case float64:
		return -v
	case duration:
		return -v
	}
	if !IsInteger(v) {
		Expected("a number", v)
	}
	return r.Binary("-", 0, v)
}
