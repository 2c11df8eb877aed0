package rules

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

func schedule(p *place) {
	text := p.node.Text
	if strings.HasPrefix(text, "TZ=") || strings.HasPrefix(text, "CRON_TZ=") {
		if p.release >= 29 {
			p.mustBe(invalidValue, "free of a time zone").
				withHint("name the zone in timeZone")
		}
		return
	}
	if !isSchedule(text) {
		p.mustBe(invalidValue,
			"five fields (minute, hour, day, month, weekday) within their ranges, or a macro such as @daily")
	}
}

func isSchedule(text string) bool {
	if interval, found := strings.CutPrefix(text, "@every "); found {
		_, err := time.ParseDuration(interval)
		return err == nil
	}
	if strings.HasPrefix(text, "@") {
		return slices.Contains(strings.Fields("@yearly @annually @monthly @weekly @daily @midnight @hourly"), text)
	}
	units := [...]cronUnit{
		{0, 59, ""},
		{0, 23, ""},
		{1, 31, ""},
		{1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
		{0, 6, "sun mon tue wed thu fri sat"},
	}
	fields := strings.Fields(text)
	if len(fields) != len(units) {
		return false
	}
	for i, list := range fields {
		for span := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
			if !units[i].takes(span) {
				return false
			}
		}
	}
	return true
}

// cronUnit is one field of a schedule. Its names stand for the numbers from least on.
type cronUnit struct {
	least int
	most  int
	names string
}

func (u cronUnit) takes(span string) bool {
	span, stepText, hasStep := strings.Cut(span, "/")
	if step, err := strconv.Atoi(stepText); hasStep && (err != nil || step <= 0) {
		return false
	}
	from, to, isRange := strings.Cut(span, "-")
	if from == "*" || from == "?" {
		return true
	}
	if !isRange {
		to = from
	}
	return u.least <= u.value(from) && u.value(from) <= u.value(to) && u.value(to) <= u.most
}

// value returns -1 for a text that is neither a number nor a name.
func (u cronUnit) value(text string) int {
	if index := slices.Index(strings.Fields(u.names), strings.ToLower(text)); index >= 0 {
		return u.least + index
	}
	if number, err := strconv.Atoi(text); err == nil {
		return number
	}
	return -1
}

// IsSchedule reports whether a text is a schedule in cron's format, which may start with a time zone.
func IsSchedule(text string) bool {
	if strings.HasPrefix(text, "TZ=") || strings.HasPrefix(text, "CRON_TZ=") {
		_, text, _ = strings.Cut(text, " ")
	}
	return isSchedule(strings.TrimSpace(text))
}
