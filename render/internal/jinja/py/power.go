package py

import (
	"math"
	"math/big"
)

// workingBits is the precision in which powers and logarithms are computed. Go's math.Pow and math.Log can be off in
// the last digit, where the C library that Python calls is not.
const workingBits = 128

func precise(f float64) *big.Float { return new(big.Float).SetPrec(workingBits).SetFloat64(f) }

// power is Python's ** for floats.
func power(x, y float64) float64 {
	rough := math.Pow(x, y)
	switch {
	case isInf(x) || isInf(y) || math.IsNaN(x) || math.IsNaN(y):
		return rough
	case x == 0 && y < 0:
		Fail("division by zero")
	case math.IsNaN(rough):
		Fail("a negative number has no real power with a fraction")
	case finite(rough) == 0 || math.Abs(rough) < 1e-300:
		return rough
	}
	// The rough result is off by a factor so near 1 that exp(e) is 1+e.
	off := precise(y)
	off.Sub(off.Mul(off, logarithm(math.Abs(x))), logarithm(math.Abs(rough)))
	result, _ := off.Mul(off.Add(off, precise(1)), precise(rough)).Float64()
	return result
}

// Log is Python's math.log, or math.log10.
func Log(x float64, decimal bool) float64 {
	switch {
	case x <= 0:
		Fail("only a positive number has a logarithm")
	case isInf(x) || math.IsNaN(x):
		return x
	}
	exact := logarithm(x)
	if decimal {
		exact.Quo(exact, logarithm(10))
	}
	result, _ := exact.Float64()
	return result
}

func logarithm(x float64) *big.Float {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction = 2 * fraction
		exponent--
	}
	whole := logSeries(2)
	return whole.Add(whole.Mul(whole, precise(float64(exponent))), logSeries(fraction))
}

// logSeries sums 2·atanh((x-1)/(x+1)), for an x between 1/2 and 2.
func logSeries(x float64) *big.Float {
	term := precise(x)
	sum := precise(0)
	term.Quo(term.Sub(term, precise(1)), sum.Add(precise(x), precise(1)))
	square := precise(0).Mul(term, term)
	sum.SetInt64(0)
	for n := 1.0; n < workingBits*2/3; n += 2 {
		sum.Add(sum, precise(0).Quo(term, precise(n)))
		term.Mul(term, square)
	}
	return sum.Add(sum, sum)
}
