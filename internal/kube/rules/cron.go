package rules

import "strings"

// IsSchedule reports whether a text is a schedule in cron's format, which may start with a time zone.
func IsSchedule(text string) bool {
	if strings.HasPrefix(text, "TZ=") || strings.HasPrefix(text, "CRON_TZ=") {
		_, text, _ = strings.Cut(text, " ")
	}
	return isSchedule(strings.TrimSpace(text))
}
