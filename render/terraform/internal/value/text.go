package value

import (
	"math/big"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// Text returns a known, unmarked string, number or boolean as a template prints it.
func Text(v cty.Value) (string, bool) {
	switch v.Type() {
	case cty.String:
		return v.AsString(), true
	case cty.Bool:
		return strconv.FormatBool(v.True()), true
	case cty.Number:
		number := v.AsBigFloat()
		if whole, accuracy := number.Int64(); accuracy == big.Exact && whole != 0 &&
			number.MantExp(nil) <= int(number.Prec()) {
			return strconv.FormatInt(whole, 10), true
		}
		return number.Text('f', -1), true
	}
	return "", false
}

// Index spells a key as it stands in an address: [0] or ["name"].
func Index(key cty.Value) string {
	key, _ = key.Unmark()
	if !key.IsKnown() || key.IsNull() {
		return "[*]"
	}
	text, _ := Text(key)
	if key.Type() == cty.String {
		text = strconv.Quote(text)
	}
	return "[" + text + "]"
}

// Describe names the kind of a value for a message.
func Describe(v cty.Value) string {
	if v.IsNull() {
		return "null"
	}
	if v.Type().IsObjectType() {
		return "an object"
	}
	return "a " + v.Type().FriendlyName()
}
