// Package quantity reads and spells amounts such as 500m and 1Gi exactly. It agrees with k8s.io/apimachinery's
// api/resource, which is not linked because its package initialisers would slow down every run.
package quantity

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// maxDigits bounds the text and the exponent, far above the 2^63 that the server counts to.
const maxDigits = 400

// Quantity is an exact amount. The zero value is not usable.
type Quantity struct{ nanos *big.Int }

var (
	decimalSuffixes = [...]string{"n", "u", "m", "", "k", "M", "G", "T", "P", "E"}
	binarySuffixes  = [...]string{"Ki", "Mi", "Gi", "Ti", "Pi", "Ei"}
)

func tenTo(exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

// Parse reads a quantity, rounded away from zero to a billionth as the server does.
func Parse(text string) (Quantity, bool) {
	text = strings.TrimSpace(text)
	if text == "" || len(text) > maxDigits {
		return Quantity{}, false
	}
	negative := text[0] == '-'
	if negative || text[0] == '+' {
		text = text[1:]
	}
	whole, rest := cutDigits(text)
	fraction := ""
	if strings.HasPrefix(rest, ".") {
		fraction, rest = cutDigits(rest[1:])
	}
	tens, twos, ok := parseSuffix(rest)
	if !ok {
		return Quantity{}, false
	}
	nanos, _ := new(big.Int).SetString("0"+whole+fraction, 10)
	nanos.Lsh(nanos, twos)
	if tens += 9 - len(fraction); tens >= 0 {
		nanos.Mul(nanos, tenTo(tens))
	} else {
		nanos = divideUp(nanos, tenTo(-tens))
	}
	if twos > 0 {
		if most := new(big.Int).Mul(big.NewInt(math.MaxInt64), big.NewInt(1e9)); nanos.Cmp(most) > 0 {
			nanos = most
		}
	}
	if negative {
		nanos.Neg(nanos)
	}
	return Quantity{nanos}, true
}

func cutDigits(text string) (digits, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	return text[:len(text)-len(rest)], rest
}

func parseSuffix(suffix string) (tens int, twos uint, ok bool) {
	for i, known := range decimalSuffixes {
		if suffix == known {
			return 3*i - 9, 0, true
		}
	}
	for i, known := range binarySuffixes {
		if suffix == known {
			return 0, uint(10 * (i + 1)), true
		}
	}
	tens, err := strconv.Atoi(suffix[1:])
	return tens, 0, (suffix[0] == 'e' || suffix[0] == 'E') && err == nil && -maxDigits <= tens && tens <= maxDigits
}

// divideUp rounds away from zero.
func divideUp(n, by *big.Int) *big.Int {
	quotient, remainder := new(big.Int).QuoRem(n, by, new(big.Int))
	return quotient.Add(quotient, big.NewInt(int64(remainder.Sign())))
}

// RoundToMilli rounds away from zero to a thousandth.
func (q Quantity) RoundToMilli() Quantity {
	milli := big.NewInt(1e6)
	rounded := divideUp(q.nanos, milli)
	return Quantity{rounded.Mul(rounded, milli)}
}

// Compare returns -1, 0 or 1.
func (q Quantity) Compare(other Quantity) int { return q.nanos.Cmp(other.nanos) }

// Sign returns -1, 0 or 1.
func (q Quantity) Sign() int { return q.nanos.Sign() }

// IsWhole reports whether the quantity is an integer.
func (q Quantity) IsWhole() bool { return new(big.Int).Rem(q.nanos, big.NewInt(1e9)).Sign() == 0 }

// String returns the one spelling of the amount: an integer with the suffix that leaves it the fewest digits.
func (q Quantity) String() string {
	if q.Sign() == 0 {
		return "0"
	}
	digits, thousands := q.nanos.String(), 0
	for thousands < len(decimalSuffixes)-1 && strings.HasSuffix(digits, "000") {
		digits, thousands = digits[:len(digits)-3], thousands+1
	}
	if units, remainder := new(big.Int).QuoRem(q.nanos, big.NewInt(1e9), new(big.Int)); remainder.Sign() == 0 && units.BitLen() < 64 {
		if steps := units.TrailingZeroBits() / 10; steps > 0 {
			if binary := units.Rsh(units, 10*steps).String(); len(binary) < len(digits) {
				return binary + binarySuffixes[steps-1]
			}
		}
	}
	return digits + decimalSuffixes[thousands]
}
