package pyyaml

import (
	"encoding/base64"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

const (
	tagString    = "!!str"
	tagNull      = "!!null"
	tagBool      = "!!bool"
	tagInt       = "!!int"
	tagFloat     = "!!float"
	tagTimestamp = "!!timestamp"
	tagBinary    = "!!binary"
	tagMerge     = "!!merge"
	tagValue     = "!!value"
)

func pattern(expression string) func() *regexp.Regexp {
	return lazy.Regexp("^(?:" + expression + ")$")
}

// The forms of YAML 1.1, as far as PyYAML follows them.
var (
	intPattern   = pattern(`[-+]?(0b[01_]+|0[0-7_]*|0x[\da-fA-F_]+|[1-9][\d_]*(:[0-5]?\d)*)`)
	floatPattern = pattern(`([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?|[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*|` +
		`[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)`)
	timePattern = pattern(`(\d{4})-(\d\d?)-(\d\d?)(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?` +
		`(?:[ \t]*(Z|([-+])(\d\d?)(?::(\d\d))?))?)?`)
)

// resolve returns the tag of a plain scalar.
func resolve(text string) string {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return tagNull
	case "yes", "Yes", "YES", "no", "No", "NO", "true", "True", "TRUE", "false", "False", "FALSE", "on", "On", "ON",
		"off", "Off", "OFF":
		return tagBool
	case "<<":
		return tagMerge
	case "=":
		return tagValue
	}
	switch {
	case strings.IndexByte("+-.0123456789", text[0]) < 0 || strings.Count(text, ".") > 1:
		return tagString
	case text[0] != '0' && strings.Trim(text, "0123456789") == "" || text == "0":
		return tagInt
	case len(text) > 4 && text[4] == '-' && timePattern().MatchString(text):
		if len(text) >= len(time.DateOnly) {
			return tagTimestamp
		}
	case strings.Contains(text, "."):
		if floatPattern().MatchString(text) {
			return tagFloat
		}
	case intPattern().MatchString(text):
		return tagInt
	}
	return tagString
}

// Plain returns what a text means as a scalar without quotes.
func Plain(text string) py.Value {
	if v, valid := construct(resolve(text), text); valid {
		return v
	}
	return text
}

// construct returns the value of a scalar.
func construct(tag, text string) (v py.Value, valid bool) {
	switch tag {
	case tagString, "!!python/unicode":
		return text, true
	case tagNull:
		return nil, true
	case tagBool:
		word := strings.ToLower(text)
		return word == "yes" || word == "true" || word == "on", resolve(word) == tagBool
	case tagInt:
		return constructInt(strings.ReplaceAll(text, "_", ""))
	case tagFloat:
		return constructFloat(strings.ReplaceAll(strings.ToLower(text), "_", ""))
	case tagTimestamp:
		return constructTime(text)
	case tagBinary:
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
		return py.Bytes(data), err == nil
	}
	return nil, false
}

// maxNumber is the length past which Python refuses a number.
const maxNumber = 4300

func constructInt(text string) (py.Value, bool) {
	if len(text) > maxNumber {
		return nil, false
	}
	total := new(big.Int)
	for part := range strings.SplitSeq(strings.TrimLeft(text, "+-"), ":") {
		base := 0 // Go's prefixes are those of YAML 1.1
		if len(part) < len(text)-1 {
			base = 10
		}
		n, ok := new(big.Int).SetString(part, base)
		if !ok {
			return nil, false
		}
		total.Add(total.Mul(total, big.NewInt(60)), n)
	}
	if strings.HasPrefix(text, "-") {
		total.Neg(total)
	}
	return py.Integer(total), true
}

func constructFloat(text string) (py.Value, bool) {
	total := 0.0
	for part := range strings.SplitSeq(strings.TrimLeft(text, "+-"), ":") {
		if part == ".inf" || part == ".nan" {
			part = part[1:]
		}
		f, ok := py.ParseFloat(part)
		if !ok {
			return nil, false
		}
		total = total*60 + f
	}
	if strings.HasPrefix(text, "-") {
		total = -total
	}
	return total, true
}

func constructTime(text string) (py.Value, bool) {
	groups := timePattern().FindStringSubmatch(text)
	if groups == nil {
		return nil, false
	}
	groups[7] = (groups[7] + "000000")[:6]
	var numbers [12]int
	for i, group := range groups {
		numbers[i], _ = strconv.Atoi(group) // a part that is left out is 0
	}
	offset := 60 * (60*numbers[10] + numbers[11])
	if groups[9] == "-" {
		offset = -offset
	}
	zone := time.UTC
	if offset != 0 {
		zone = time.FixedZone("", offset)
	}
	moment, valid := py.MakeTime([7]int(numbers[1:8]), zone)
	return py.Time{Time: moment, DateOnly: groups[4] == "", Aware: groups[8] != ""}, valid
}
