package py

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"
)

// spec says how to format one value, for both of Python's format languages.
type spec struct {
	fill      string
	align     byte
	sign      byte
	alternate bool
	grouping  byte
	verb      byte
	width     int
	precision int
}

// cursor reads a format from the left.
type cursor struct{ rest string }

// take consumes the next byte if it is one of the choices, and returns it or 0.
func (c *cursor) take(choices string) byte {
	if c.rest == "" || strings.IndexByte(choices, c.rest[0]) < 0 {
		return 0
	}
	taken := c.rest[0]
	c.rest = c.rest[1:]
	return taken
}

func (c *cursor) number() (n int) {
	for digit := c.take("0123456789"); digit != 0; digit = c.take("0123456789") {
		n = min(n*10+int(digit-'0'), math.MaxInt32)
	}
	return n
}

// Format is Python's format().
func (r *Runtime) Format(v Value, format string) string {
	if moment, ok := v.(Time); ok && format != "" {
		return r.Strftime(moment, format)
	}
	if format == "" {
		return r.Str(v)
	}
	s := spec{precision: -1}
	c := cursor{format}
	if _, size := utf8.DecodeRuneInString(format); len(format) > size && strings.IndexByte("<>^=", format[size]) >= 0 {
		s.fill = format[:size]
		c.rest = format[size:]
	}
	s.align = c.take("<>^=")
	s.sign = c.take("+- ")
	s.alternate = c.take("#") != 0
	if c.take("0") != 0 && s.fill == "" {
		s.fill = "0"
		if IsNumber(v) {
			s.align = cmp.Or(s.align, '=')
		}
	}
	s.width = c.number()
	s.grouping = c.take(",_")
	if c.take(".") != 0 {
		s.precision = c.number()
	}
	s.verb = c.take("bcdeEfFgGnosxX%")
	integral := strings.IndexByte("bcdoxX", s.verb) >= 0
	switch {
	case c.rest != "":
	case Is[string](v) && (s.verb == 0 || s.verb == 's') && s.sign == 0 && s.align != '=' && s.grouping == 0:
		return r.formatText(v.(string), s)
	case IsInteger(v) && (integral || s.verb == 0 || s.verb == 'n'):
		if s.precision < 0 && (s.grouping != ',' || !integral || s.verb == 'd') {
			return r.formatInteger(BigInt(v), s)
		}
	case IsNumber(v) && !integral && s.verb != 's':
		return r.formatFloat(AsFloat(v), s)
	}
	Fail("the format %s does not suit a value of type %s", Quote(format), TypeName(Known(v)))
	return ""
}

func (r *Runtime) formatText(text string, s spec) string {
	if s.precision >= 0 {
		text = r.Slice(text, nil, s.precision, nil).(string)
	}
	return r.pad(text, s.width, s.align, cmp.Or(s.fill, " "))
}

func (r *Runtime) formatInteger(n *big.Int, s spec) string {
	base := 10
	prefix := ""
	group := 3
	switch s.verb {
	case 'c':
		return r.pad(string(rune(n.Int64())), s.width, cmp.Or(s.align, '>'), cmp.Or(s.fill, " "))
	case 'b':
		base = 2
	case 'o':
		base = 8
	case 'x', 'X':
		base = 16
	}
	if base != 10 {
		group = 4
		if s.alternate {
			prefix = "0" + string(s.verb)
		}
	}
	digits := r.pad(new(big.Int).Abs(n).Text(base), s.precision, '>', "0")
	if s.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	return r.layOut(n.Sign() < 0, prefix, digits, "", group, s)
}

func (r *Runtime) formatFloat(f float64, s spec) string {
	r.budget.Reserve(max(s.precision, 0))
	var text string
	size := math.Abs(f)
	precision := s.precision
	if precision < 0 {
		precision = 6
	}
	switch verb := s.verb | 0x20; {
	case isInf(f) || math.IsNaN(f) || s.verb == 0 && s.precision < 0:
		text = FormatFloat(size)
	case verb == 'e' || verb == 'f':
		text = strconv.FormatFloat(size, verb, precision, 64)
	case verb == '%':
		text = strconv.FormatFloat(size*100, 'f', precision, 64) + "%"
	default:
		text = generalFloat(size, max(precision, 1), s)
	}
	if 'A' <= s.verb && s.verb <= 'Z' {
		text = strings.ToUpper(text)
	}
	tail := strings.TrimLeft(text, "0123456789")
	digits := text[:len(text)-len(tail)]
	if s.alternate && digits != "" && !strings.HasPrefix(tail, ".") {
		tail = "." + tail
	}
	return r.layOut(math.Signbit(f) && !math.IsNaN(f), "", digits, tail, 3, s)
}

// generalFloat is the format g, and the format with a precision but no type, which always shows a fraction.
func generalFloat(size float64, precision int, s spec) string {
	digits, exponentText, _ := strings.Cut(strconv.FormatFloat(size, 'e', precision-1, 64), "e")
	exponent := ToInt(exponentText)
	suffix := "e" + exponentText
	fixedBelow := precision
	if s.verb == 0 {
		fixedBelow--
	}
	if -4 <= exponent && exponent < fixedBelow {
		digits = strconv.FormatFloat(size, 'f', precision-1-exponent, 64)
		suffix = ""
	}
	if strings.Contains(digits, ".") && !s.alternate {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	if s.verb == 0 && suffix == "" && !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return digits + suffix
}

// layOut puts the sign, the separators and the padding around the digits of a number.
func (r *Runtime) layOut(negative bool, prefix, digits, tail string, group int, s spec) string {
	if negative {
		prefix = "-" + prefix
	} else if s.sign == '+' || s.sign == ' ' {
		prefix = string(s.sign) + prefix
	}
	if s.grouping != 0 && digits != "" {
		if room := s.width - len(prefix) - len(tail); s.fill == "0" && s.align == '=' {
			digits = r.pad(digits, room-(room-1)/(group+1), '>', "0")
		}
		var grouped []byte
		for i := range len(digits) {
			if i > 0 && (len(digits)-i)%group == 0 {
				grouped = append(grouped, s.grouping)
			}
			grouped = append(grouped, digits[i])
		}
		digits = string(grouped)
	}
	if s.align == '=' {
		return prefix + r.pad(digits+tail, s.width-len(prefix), '>', cmp.Or(s.fill, " "))
	}
	return r.pad(prefix+digits+tail, s.width, cmp.Or(s.align, '>'), cmp.Or(s.fill, " "))
}
