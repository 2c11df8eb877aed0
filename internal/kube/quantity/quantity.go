// Package quantity puts a guard around Kubernetes' parser of amounts such as 500m and 1Gi, and gives equal amounts one
// spelling.
package quantity

import (
	"math"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// maxDigits bounds the text and the exponent, because the library computes with every digit that they imply. It is
// far above the 2^63 that the server counts to.
const maxDigits = 400

// Parse reads a quantity as the server does.
func Parse(text string) (resource.Quantity, bool) {
	text = strings.TrimSpace(text)
	if len(text) > maxDigits || hasHugeExponent(text) {
		return resource.Quantity{}, false
	}
	amount, err := resource.ParseQuantity(text)
	return amount, err == nil
}

func hasHugeExponent(text string) bool {
	_, digits, _ := strings.Cut(strings.ToLower(text), "e")
	exponent, err := strconv.ParseInt(digits, 10, 64)
	return err == nil && (exponent > maxDigits || exponent < -maxDigits)
}

// IsWhole reports whether the amount is an integer.
func IsWhole(amount resource.Quantity) bool {
	rounded := amount.DeepCopy()
	return rounded.RoundUp(0)
}

// Format returns the one spelling of an amount: an integer with the suffix that leaves it the fewest digits.
func Format(amount resource.Quantity) string {
	spell := func(format resource.Format) string {
		return resource.NewDecimalQuantity(*amount.AsDec(), format).String()
	}
	if math.Abs(amount.AsApproximateFloat64()) >= math.MaxInt64*2 {
		return spell(resource.DecimalExponent) // the suffixes end at E
	}
	decimal := spell(resource.DecimalSI)
	binary := spell(resource.BinarySI)
	fits := amount.CmpInt64(math.MaxInt64) <= 0 && amount.CmpInt64(-math.MaxInt64) >= 0
	if fits && digitCount(binary) < digitCount(decimal) {
		return binary
	}
	return decimal
}

func digitCount(spelling string) int { return len(strings.TrimRight(spelling, "numkKMGTPEi")) }
