package py

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

const day = 24 * time.Hour

// Time is Python's datetime or date. One that is not Aware is kept in UTC.
type Time struct {
	time.Time
	DateOnly bool
	Aware    bool
}

// TypeName implements [Object].
func (t Time) TypeName() string {
	if t.DateOnly {
		return "date"
	}
	return "datetime"
}

// Str is Python's str().
func (t Time) Str() string { return t.ISO(" ") }

// ISO is Python's isoformat.
func (t Time) ISO(separator string) string {
	if t.DateOnly {
		return t.Format(time.DateOnly)
	}
	layout := time.TimeOnly
	if t.Nanosecond() != 0 {
		layout += ".000000"
	}
	if t.Aware {
		layout += "-07:00"
	}
	return t.Format(time.DateOnly) + separator + t.Format(layout)
}

// Repr implements [Object].
func (t Time) Repr(r *Runtime) string {
	fields := t.fields()
	for len(fields) > 5 && fields[len(fields)-1] == 0 {
		fields = fields[:len(fields)-1]
	}
	text := r.Join(", ", fields, r.Str)
	if _, offset := t.Zone(); offset != 0 {
		text += ", tzinfo=datetime.timezone(" + duration(time.Duration(offset)*time.Second).Repr(r) + ")"
	} else if t.Aware {
		text += ", tzinfo=datetime.timezone.utc"
	}
	return "datetime." + t.TypeName() + "(" + text + ")"
}

const timeFields = "year month day hour minute second microsecond"

func (t Time) fields() []Value {
	fields := []Value{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1000}
	if t.DateOnly {
		return fields[:3]
	}
	return fields
}

// Attr implements [hasAttrs].
func (t Time) Attr(_ *Runtime, name string) (Value, bool) {
	i := slices.Index(strings.Fields(timeFields), name)
	fields := t.fields()
	if i >= 0 && i < len(fields) {
		return fields[i], true
	}
	return nil, false
}

func (t Time) comparable(other Time) bool {
	return t.DateOnly == other.DateOnly && t.Aware == other.Aware
}

// duration is Python's timedelta.
type duration time.Duration

// TypeName implements [Object].
func (duration) TypeName() string { return "timedelta" }

func (d duration) parts() (days, seconds, microseconds int) {
	rest := (time.Duration(d)%day + day) % day
	return int((time.Duration(d) - rest) / day), int(rest / time.Second), int(rest % time.Second / time.Microsecond)
}

// Str is Python's str().
func (d duration) Str() string {
	days, seconds, microseconds := d.parts()
	text := fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if microseconds != 0 {
		text += fmt.Sprintf(".%06d", microseconds)
	}
	switch days {
	case 0:
		return text
	case 1, -1:
		return fmt.Sprintf("%d day, %s", days, text)
	}
	return fmt.Sprintf("%d days, %s", days, text)
}

// Repr implements [Object].
func (d duration) Repr(r *Runtime) string {
	var fields []string
	for _, name := range []string{"days", "seconds", "microseconds"} {
		if n, _ := d.Attr(r, name); n != 0 {
			fields = append(fields, fmt.Sprint(name, "=", n))
		}
	}
	if d == 0 {
		fields = []string{"0"}
	}
	return "datetime.timedelta(" + strings.Join(fields, ", ") + ")"
}

// Attr implements [hasAttrs].
func (d duration) Attr(_ *Runtime, name string) (Value, bool) {
	days, seconds, microseconds := d.parts()
	n, ok := map[string]int{"days": days, "seconds": seconds, "microseconds": microseconds}[name]
	return n, ok
}

// timeArithmetic returns nil if the operator does not apply.
func timeArithmetic(operator string, a, b Value) Value {
	span, isSpan := b.(duration)
	if date, ok := a.(Time); ok && date.DateOnly {
		days, _, _ := span.parts()
		span = duration(time.Duration(days) * day)
	}
	if isSpan && operator == "-" {
		operator = "+"
		span = -span
	}
	switch a := a.(type) {
	case Time:
		if other, ok := b.(Time); ok && operator == "-" && a.comparable(other) {
			return nanoseconds(float64(a.UnixMicro()-other.UnixMicro()) * 1000)
		}
		if isSpan && operator == "+" {
			a.Time = a.Add(time.Duration(span))
			return a
		}
	case duration:
		switch {
		case isSpan && operator == "+":
			return nanoseconds(float64(a) + float64(span))
		case isSpan && operator == "/":
			return floatArithmetic(operator, float64(a), float64(span))
		case IsNumber(b) && (operator == "*" || operator == "/"):
			return nanoseconds(floatArithmetic(operator, float64(a), AsFloat(b)))
		}
	}
	return nil
}

func nanoseconds(n float64) duration {
	if !(math.Abs(n) < math.MaxInt64) {
		Check(LimitError("limit of 292 years for a span of time"))
	}
	return duration(math.RoundToEven(n/1000)) * 1000
}

func addTimeMethods(table methodTable) {
	add := methodAdder[Time](table)
	add("isoformat", "sep?", func(_ *Runtime, t Time, a *Args) Value { return t.ISO(AsText(a.Or(0, "T"))) })
	add("strftime", "format", func(r *Runtime, t Time, a *Args) Value { return r.Strftime(t, AsText(a.Arg(0))) })
	add("timestamp", "", func(_ *Runtime, t Time, _ *Args) Value { return float64(t.UnixMicro()) / 1e6 })
	add("weekday", "", func(_ *Runtime, t Time, _ *Args) Value { return int(t.Weekday()+6) % 7 })
	add("isoweekday", "", func(_ *Runtime, t Time, _ *Args) Value { return int(t.Weekday()+6)%7 + 1 })
	add("date", "", func(_ *Runtime, t Time, _ *Args) Value {
		return Time{Time: time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC), DateOnly: true}
	})
	add("replace", strings.ReplaceAll(timeFields, " ", "?, ")+"?, tzinfo?", func(_ *Runtime, t Time, a *Args) Value {
		var fields [7]int
		zone := t.Location()
		if a.Has(len(fields)) {
			if a.Arg(len(fields)) != nil || t.DateOnly {
				Fail("tzinfo can only be none, and only for a datetime")
			}
			zone = time.UTC
			t.Aware = false
		}
		for i, field := range t.fields() {
			fields[i] = AsInt(a.Or(i, field))
		}
		var valid bool
		t.Time, valid = MakeTime(fields, zone)
		if !valid {
			Fail("there is no such date or time")
		}
		return t
	})
}

// MakeTime returns the moment of a year, month, day, hour, minute, second and microsecond, if there is one.
func MakeTime(f [7]int, zone *time.Location) (time.Time, bool) {
	t := time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, zone)
	return t, f[0] > 0 &&
		f == [7]int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1000}
}

func addDurationMethods(table methodTable) {
	methodAdder[duration](table)("total_seconds", "", func(_ *Runtime, d duration, _ *Args) Value {
		return float64(time.Duration(d).Microseconds()) / 1e6
	})
}
