package py

import (
	"math/big"
	"slices"
	"strings"
)

// Attr is Python's getattr().
func (r *Runtime) Attr(v Value, name string) (Value, bool) {
	if method := FindMethod(v, name); method != nil {
		return &boundMethod{v, method}, true
	}
	if attr, ok := r.dataAttr(v, name); ok {
		return attr, true
	}
	for known := range strings.FieldsSeq(unsupportedAttrs(v)) {
		if known == name {
			Fail("the attribute %s of a value of type %s is not supported", name, TypeName(v))
		}
	}
	return nil, false
}

func (r *Runtime) dataAttr(v Value, name string) (Value, bool) {
	switch v := v.(type) {
	case hasAttrs:
		return v.Attr(r, name)
	case *List:
		if i := slices.Index(v.Fields, name); i >= 0 {
			return v.At(i), true
		}
	case *Range:
		if i := slices.Index([]string{"start", "stop", "step"}, name); i >= 0 {
			return []int{v.Start, v.Stop, v.Step}[i], true
		}
	case int, *big.Int, float64:
		return v, name == "real"
	}
	return nil, false
}

// unsupportedAttrs lists the other attributes that Python has for the value. They must not pass for undefined, which
// `default` would hide.
func unsupportedAttrs(v Value) string {
	const ofDates = "ctime fromisocalendar fromisoformat fromordinal fromtimestamp isocalendar max min resolution " +
		"strptime timetuple today toordinal"
	switch v := v.(type) {
	case Bytes:
		return "capitalize center count endswith expandtabs find fromhex index isalnum isalpha isascii isdigit " +
			"islower isspace istitle isupper join ljust lower lstrip maketrans partition removeprefix " +
			"removesuffix replace rfind rindex rjust rpartition rsplit rstrip split splitlines startswith " +
			"strip swapcase title translate upper zfill"
	case int, *big.Int:
		return "as_integer_ratio bit_count conjugate denominator from_bytes imag is_integer numerator to_bytes"
	case float64:
		return "as_integer_ratio conjugate from_number fromhex hex imag"
	case *Range:
		return "count index"
	case duration:
		return "max min resolution"
	case Time:
		if v.DateOnly {
			return ofDates
		}
		return ofDates +
			" astimezone combine dst fold now time timetz tzinfo tzname utcfromtimestamp utcnow utcoffset utctimetuple"
	}
	return ""
}
