package py

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// shorthand returns what a directive such as %F stands for in the C locale, or "".
func shorthand(directive byte) string {
	const directives = "cDFrRTxXh"
	return [...]string{
		"",
		"%a %b %e %H:%M:%S %Y",
		"%m/%d/%y",
		"%Y-%m-%d",
		"%I:%M:%S %p",
		"%H:%M",
		"%H:%M:%S",
		"%m/%d/%y",
		"%H:%M:%S",
		"%b",
	}[1+strings.IndexByte(directives, directive)]
}

// Strftime is Python's strftime on Linux, in the C locale.
func (r *Runtime) Strftime(t Time, format string) string {
	var out []byte
	for {
		literal, rest, found := strings.Cut(format, "%")
		c := cursor{rest}
		flag := c.take("-_0^")
		if !found || c.rest == "" {
			return string(r.Grow(out, format))
		}
		if strings.IndexByte("123456789EO#:+-_0^", c.rest[0]) >= 0 {
			Fail("a width, a modifier or a second flag in a time format is not supported")
		}
		text := r.directive(t, c.rest[0], flag)
		if flag == '^' {
			text = strings.ToUpper(text)
		}
		out = r.Grow(out, literal+text)
		format = c.rest[1:]
	}
}

func (r *Runtime) directive(t Time, directive, flag byte) string {
	if long := shorthand(directive); long != "" {
		return r.Strftime(t, long)
	}
	if i := strings.IndexByte("aAbBpP", directive); i >= 0 {
		return t.Format([...]string{"Mon", "Monday", "Jan", "January", "PM", "pm"}[i])
	}
	if i := strings.IndexByte("%nt", directive); i >= 0 {
		return "%\n\t"[i : i+1]
	}
	if directive == 'z' || directive == 'Z' {
		if !t.Aware {
			return ""
		}
		if directive == 'z' {
			return t.Format("-0700")
		}
		if name, _ := t.Zone(); name != "" {
			return name
		}
		return "UTC" + strings.TrimSuffix(t.Format("Z07:00"), "Z")
	}
	isoYear, isoWeek := t.ISOWeek()
	weekday := int(t.Weekday())
	hour := (t.Hour()+11)%12 + 1
	i := strings.IndexByte("CdefGgHIjklmMsSuUVwWyY", directive)
	if i < 0 {
		return "%" + string(directive)
	}
	field := [...]struct {
		value int
		width int
	}{
		{t.Year() / 100, 2}, {t.Day(), 2}, {t.Day(), 2}, {t.Nanosecond() / 1000, 6}, {isoYear, 4}, {isoYear % 100, 2},
		{t.Hour(), 2}, {hour, 2}, {t.YearDay(), 3}, {t.Hour(), 2}, {hour, 2}, {int(t.Month()), 2}, {t.Minute(), 2},
		{int(t.Unix()), 1}, {t.Second(), 2}, {(weekday+6)%7 + 1, 1}, {(t.YearDay() + 6 - weekday) / 7, 2}, {isoWeek, 2},
		{weekday, 1}, {(t.YearDay() + 6 - (weekday+6)%7) / 7, 2}, {t.Year() % 100, 2}, {t.Year(), 4},
	}[i]
	switch {
	case flag == '-':
		return strconv.Itoa(field.value)
	case flag == '_' || flag != '0' && strings.IndexByte("ekl", directive) >= 0:
		return fmt.Sprintf("%*d", field.width, field.value)
	}
	return fmt.Sprintf("%0*d", field.width, field.value)
}

// timeParser is one call of strptime.
type timeParser struct {
	cursor
	fields    [7]int
	yearDay   int
	clock     bool
	afternoon bool
	zone      *time.Location
}

// Strptime is Python's datetime.strptime, in the C locale.
func Strptime(text, format string) Time {
	p := timeParser{cursor: cursor{text}, fields: [7]int{1900, 1, 1}}
	matches := p.read(format) && p.rest == ""
	if p.clock {
		p.fields[3] %= 12
		if p.afternoon {
			p.fields[3] += 12
		}
	}
	t, valid := MakeTime(p.fields, cmp.Or(p.zone, time.UTC))
	if !matches || !valid {
		Fail("the text is not a time in the format %s", Quote(format))
	}
	if p.yearDay > 0 {
		t = t.AddDate(0, 0, p.yearDay-t.YearDay())
	}
	return Time{Time: t, Aware: p.zone != nil}
}

func (p *timeParser) read(format string) bool {
	for i := 0; i < len(format); i++ {
		switch {
		case format[i] == ' ':
			p.rest = strings.TrimLeftFunc(p.rest, IsSpace)
		case format[i] == '%' && i+1 < len(format):
			i++
			if !p.directive(format[i]) {
				return false
			}
		case p.take(strings.ToLower(format[i:i+1])+strings.ToUpper(format[i:i+1])) == 0:
			return false
		}
	}
	return true
}

func (p *timeParser) directive(directive byte) bool {
	if long := shorthand(directive); long != "" {
		return p.read(long)
	}
	if i := strings.IndexByte("YmdHMS", directive); i >= 0 {
		return p.digits(&p.fields[i], [...]int{4, 2, 2, 2, 2, 2}[i]) >= [...]int{4, 1, 1, 1, 1, 1}[i]
	}
	switch directive {
	case 'y':
		count := p.digits(&p.fields[0], 2)
		p.fields[0] = 1969 + (p.fields[0]+31)%100
		return count == 2
	case 'e':
		return p.read(" %d")
	case 'I':
		p.clock = true
		return p.digits(&p.fields[3], 2) > 0
	case 'j':
		return p.digits(&p.yearDay, 3) > 0
	case 'f':
		count := p.digits(&p.fields[6], 6)
		for range 6 - count {
			p.fields[6] *= 10
		}
		return count > 0
	case 'p':
		p.afternoon = p.word("PM")
		return p.afternoon || p.word("AM")
	case 'Z':
		return p.word("UTC") || p.word("GMT")
	case 'z':
		return p.offset()
	case 'a', 'A', 'b', 'B':
		return p.name(directive)
	}
	return directive == '%' && p.take("%") != 0
}

func (p *timeParser) name(directive byte) bool {
	for i := range 12 {
		name := time.Weekday(i % 7).String()
		if directive|0x20 == 'b' {
			name = time.Month(i + 1).String()
			p.fields[1] = i + 1
		}
		if directive >= 'a' {
			name = name[:3]
		}
		if p.word(name) {
			return true
		}
	}
	return false
}

func (p *timeParser) offset() bool {
	p.zone = time.UTC
	if p.word("Z") {
		return true
	}
	var hours, minutes int
	sign := p.take("+-")
	count := p.digits(&hours, 2)
	p.take(":")
	count += p.digits(&minutes, 2)
	minutes += 60 * hours
	if sign == '-' {
		minutes = -minutes
	}
	p.zone = time.FixedZone("", 60*minutes)
	return sign != 0 && count == 4
}

func (p *timeParser) word(word string) bool {
	found := len(p.rest) >= len(word) && strings.EqualFold(p.rest[:len(word)], word)
	if found {
		p.rest = p.rest[len(word):]
	}
	return found
}

// digits reads a number of at most so many digits, and returns how many there were.
func (p *timeParser) digits(into *int, most int) (count int) {
	for *into = 0; count < most && p.rest != "" && isDigit(p.rest[0]); count++ {
		*into = *into*10 + int(p.rest[0]-'0')
		p.rest = p.rest[1:]
	}
	return count
}
