package manifest

import (
	"math"
	"strconv"
	"strings"
)

// resolve gives an unquoted scalar the type that sigs.k8s.io/yaml gives it. Infinity and NaN come back as numbers
// that [isFinite] refuses, because JSON cannot hold them.
func resolve(text string) (Kind, string) {
	if text == "" {
		return Null, ""
	}
	switch text[0] {
	case 'y', 'Y', 'n', 'N', 't', 'T', 'f', 'F', 'o', 'O', '~':
		switch text {
		case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
			return Bool, "true"
		case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
			return Bool, "false"
		case "~", "null", "Null", "NULL":
			return Null, ""
		}
	case '.', '+', '-', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		if integer, ok := parseInteger(text); ok {
			return Number, integer
		}
		if float, ok := parseFloat(text); ok {
			return Number, formatFloat(float)
		}
	}
	return String, text
}

func parseInteger(text string) (string, bool) {
	if text[0] == '.' || !only(text, "0123456789abcdefABCDEFxXoO_+-") {
		return "", false
	}
	if text[0] != '0' && len(text) < 19 && only(text, "0123456789") {
		return text, true
	}
	digits := strings.ReplaceAll(text, "_", "")
	base := 0
	if strings.HasPrefix(digits, "0b") {
		digits = digits[2:]
		base = 2 // the library takes a sign after the prefix too
	}
	if value, err := strconv.ParseInt(digits, base, 64); err == nil {
		return strconv.FormatInt(value, 10), true
	}
	value, err := strconv.ParseUint(digits, base, 64)
	return strconv.FormatUint(value, 10), err == nil
}

func parseFloat(text string) (float64, bool) {
	switch text {
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return math.Inf(1), true
	case "-.inf", "-.Inf", "-.INF":
		return math.Inf(-1), true
	case ".nan", ".NaN", ".NAN":
		return math.NaN(), true
	}
	if !only(text, "0123456789.eE_+-") {
		return 0, false
	}
	if text[0] != '.' {
		text = strings.ReplaceAll(text, "_", "")
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil
}

// formatFloat spells a float as encoding/json does, so that 1.0 and 1 have one text.
func formatFloat(value float64) string {
	switch size := math.Abs(value); {
	case size == 0:
		return "0"
	case size < 1e-6 || size >= 1e21:
		return strings.Replace(strconv.FormatFloat(value, 'e', -1, 64), "e-0", "e-", 1)
	default:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
}

func isFinite(number string) bool { return number != "NaN" && !strings.HasSuffix(number, "Inf") }

// resolveKey gives the JSON key that an unquoted YAML key becomes: `on` is "true", and `0644` is "420".
func resolveKey(text string) (key string, ok bool) {
	kind, key := resolve(text)
	if kind != Number {
		return key, kind != Null
	}
	if _, isInteger := parseInteger(text); isInteger {
		_, err := strconv.ParseInt(key, 10, 64)
		return key, err == nil
	}
	float, _ := parseFloat(text)
	key = strconv.FormatFloat(float, 'g', -1, 32)
	return strings.NewReplacer("+Inf", ".inf", "-Inf", "-.inf", "NaN", ".nan").Replace(key), true
}

// only reports whether every byte of the text is among the allowed ones.
func only(text, allowed string) bool {
	for i := range len(text) {
		if strings.IndexByte(allowed, text[i]) < 0 {
			return false
		}
	}
	return true
}
