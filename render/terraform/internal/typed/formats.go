package typed

import (
	"encoding/base64"
	"fmt"
	"math"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubeplain/kubeplain/internal/kube/quantity"
	"github.com/kubeplain/kubeplain/internal/kube/rules"
)

// unless returns what a value must be, if it is not valid.
func unless(valid bool, wanted string) string {
	if valid {
		return ""
	}
	return wanted
}

func oneOf(values ...string) check {
	return func(text string) string {
		if slices.Contains(values, text) {
			return ""
		}
		return "one of " + strings.Join(values, ", ")
	}
}

func orEmpty(inner check) check {
	return func(text string) string { return unless(text == "", inner(text)) }
}

func between(least, most int64) check {
	return func(text string) string {
		number, err := strconv.ParseInt(text, 10, 64)
		switch {
		case err != nil:
			return "a whole number"
		case number >= least && number <= most:
			return ""
		case most == math.MaxInt64:
			return fmt.Sprintf("at least %d", least)
		}
		return fmt.Sprintf("between %d and %d", least, most)
	}
}

func numberOrPercentage(mostPercent int64) check {
	return func(text string) string {
		if number, isPercentage := strings.CutSuffix(text, "%"); isPercentage {
			return between(0, mostPercent)(number)
		}
		return unless(between(0, math.MaxInt32)(text) == "", "a whole number or a percentage")
	}
}

func isNotZero(text string) string { return unless(text != "0", "a number other than 0") }

func isSubdomain(text string) string {
	return unless(len(validation.IsDNS1123Subdomain(text)) == 0,
		"at most 253 lower-case letters, digits, dashes and dots, with a letter or digit at each end")
}

func isNamePrefix(text string) string {
	if strings.HasSuffix(text, "-") {
		text = strings.TrimSuffix(text, "-") + "a"
	}
	return unless(len(validation.IsDNS1123Label(text)) == 0,
		"at most 63 lower-case letters, digits and dashes, and start with a letter or digit")
}

func isPathSegment(text string) string {
	valid := text != "." && text != ".." && !strings.ContainsAny(text, "/%")
	return unless(valid, "a name without / and %, and not . or ..")
}

func isQualifiedName(text string) string {
	return unless(len(validation.IsQualifiedName(text)) == 0,
		"at most 63 letters, digits, dashes, underscores and dots, after an optional prefix such as example.com/")
}

func isLabelValue(text string) string {
	return unless(len(validation.IsValidLabelValue(text)) == 0,
		"at most 63 letters, digits, dashes, underscores and dots, with a letter or digit at each end")
}

func isPortName(text string) string {
	if _, err := strconv.Atoi(text); err == nil {
		return between(1, math.MaxUint16)(text)
	}
	return unless(len(validation.IsValidPortName(text)) == 0,
		"a port's number, or a name of at most 15 lower-case letters, digits and dashes")
}

func isBase64(text string) string {
	_, err := base64.StdEncoding.DecodeString(text)
	return unless(err == nil, "encoded in base64")
}

func isQuantity(text string) string {
	_, valid := quantity.Parse(text)
	return unless(valid, "a quantity such as 500m or 1Gi")
}

func isMode(text string) string {
	mode, err := strconv.ParseUint(text, 8, 32)
	valid := err == nil && mode <= 0o777 && text[0] == '0'
	return unless(valid, `an octal mode in quotes that starts with 0, such as "0644"`)
}

func isRelativePath(text string) string {
	escapes := strings.HasPrefix(text, "..") || slices.Contains(strings.Split(text, "/"), "..")
	return unless(!escapes && !strings.HasPrefix(text, "/"), "a relative path without ..")
}

func isAddress(text string) string { return unless(net.ParseIP(text) != nil, "an IP address") }

func isClusterAddress(text string) string {
	return unless(text == "None" || isAddress(text) == "", "an IP address or None")
}

func isNetwork(text string) string {
	_, _, err := net.ParseCIDR(text)
	return unless(err == nil, "a network such as 192.0.2.0/24")
}

func isWebhookURL(text string) string {
	parsed, err := url.Parse(text)
	valid := err == nil && parsed.Scheme == "https" && parsed.Host != "" && parsed.User == nil &&
		parsed.Fragment == "" && parsed.RawQuery == ""
	return unless(valid, "an https URL with no user, query or fragment")
}

func isSchedule(text string) string {
	return unless(rules.IsSchedule(text), "a schedule in cron's format")
}
