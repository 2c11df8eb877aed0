package py

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
)

// maxDigits is Python's bound for converting between integers and decimal text.
const maxDigits = 4300

// ParseInt is Python's int(text, base).
func ParseInt(text string, base int) (Value, bool) {
	text = numeral(text)
	if n, err := strconv.Atoi(text); err == nil && base == 10 {
		return n, true
	}
	digits, sign := cutSign(text)
	if len(digits) > 2 && digits[0] == '0' {
		if named := [...]int{0, 2, 8, 16}[1+strings.IndexByte("box", digits[1])]; named != 0 &&
			(base == 0 || base == named) {
			digits = strings.TrimPrefix(digits[2:], "_")
			base = named
		}
	}
	if base == 0 {
		base = 10
		if strings.HasPrefix(digits, "0") && strings.Trim(digits, "0_") != "" {
			return nil, false
		}
	}
	if base < 2 || base > 36 || len(digits) > maxDigits || strings.ContainsAny(digits, "+-") ||
		strings.Contains("_"+digits+"_", "__") {
		return nil, false
	}
	n, ok := new(big.Int).SetString(sign+strings.ReplaceAll(digits, "_", ""), base)
	if !ok {
		return nil, false
	}
	return Integer(n), true
}

// numeral returns the text of a number in lower case, with ASCII for the digits of any script.
func numeral(text string) string {
	return strings.Map(func(c rune) rune {
		if c <= unicode.MaxASCII {
			return unicode.ToLower(c)
		}
		if !unicode.IsDigit(c) {
			return c
		}
		zero := c // Unicode has digits only in whole runs from 0 to 9
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (c-zero)%10
	}, TrimSpace(text))
}

func cutSign(text string) (rest, sign string) {
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		return text[1:], text[:1]
	}
	return text, ""
}

// ParseFloat is Python's float(text).
func ParseFloat(text string) (float64, bool) {
	text = numeral(text)
	if digits, _ := cutSign(text); digits == "nan" {
		return math.NaN(), true
	}
	for i := range len(text) {
		between := i > 0 && i+1 < len(text) && isDigit(text[i-1]) && isDigit(text[i+1])
		if text[i] == 'x' || text[i] == '_' && !between {
			return 0, false
		}
	}
	f, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	return f, err == nil || isInf(f)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// ToFloat is Python's float().
func ToFloat(v Value) (float64, bool) {
	switch text := v.(type) {
	case string:
		return ParseFloat(text)
	case Bytes:
		return ParseFloat(string(text))
	}
	if !IsNumber(Known(v)) {
		return 0, false
	}
	return AsFloat(v), true
}

// ToInt is Python's int(), for a result that must be small.
func ToInt(v Value) int {
	switch v := v.(type) {
	case float64:
		return AsInt(Truncate(v))
	case string:
		n, ok := ParseInt(v, 10)
		if !ok {
			Fail("the text is not an integer")
		}
		return AsInt(n)
	}
	return AsInt(v)
}

// Truncate is Python's int() of a float.
func Truncate(f float64) Value {
	if isInf(f) || math.IsNaN(f) {
		Fail("cannot convert %s to an integer", FormatFloat(f))
	}
	n, _ := big.NewFloat(f).Int(nil)
	return Integer(n)
}

// FormatFloat is Python's repr() of a float.
func FormatFloat(f float64) string {
	size := math.Abs(f)
	switch {
	case isInf(f) || math.IsNaN(f):
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(f, 'g', -1, 64), "+"))
	case size >= 1e16 || size < 1e-4 && size != 0:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// Round is Python's round(number, digits): exact, with ties to even.
func Round(number Value, digits int) Value {
	f, isFloat := number.(float64)
	exact := new(big.Rat)
	switch {
	case !isFloat && digits >= 0:
		return Integer(BigInt(number))
	case !isFloat:
		exact.SetInt(BigInt(number))
	case digits > 323 || exact.SetFloat64(f) == nil:
		return f
	}
	digits = max(digits, -maxDigits)
	scale := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(digits, -digits))), nil))
	if digits < 0 {
		scale.Inv(scale)
	}
	exact.Add(exact.Mul(exact, scale), big.NewRat(1, 2))
	whole := new(big.Int).Div(exact.Num(), exact.Denom())
	if exact.IsInt() && whole.Bit(0) == 1 {
		whole.Sub(whole, big.NewInt(1))
	}
	exact.Quo(exact.SetInt(whole), scale)
	if !isFloat {
		return Integer(exact.Num())
	}
	rounded, _ := exact.Float64()
	return math.Copysign(finite(rounded), f)
}

// exactFloat returns a number as a float, if that loses nothing.
func exactFloat(v Value) (float64, bool) {
	if n, ok := SmallInt(v); ok {
		return float64(n), -1<<53 <= n && n <= 1<<53
	}
	f, ok := v.(float64)
	return f, ok
}
