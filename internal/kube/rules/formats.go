package rules

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	apipath "k8s.io/apimachinery/pkg/api/validation/path"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubeplain/kubeplain/internal/kube/quantity"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

const (
	digits       = "0123456789"
	lowerCase    = "abcdefghijklmnopqrstuvwxyz"
	alphanumeric = lowerCase + "ABCDEFGHIJKLMNOPQRSTUVWXYZ" + digits
)

func only(text, allowed string) bool { return strings.Trim(text, allowed) == "" }

func isDNSLabel(text string) bool { return len(validation.IsDNS1123Label(text)) == 0 }

func isLetterLabel(text string) bool { return len(validation.IsDNS1035Label(text)) == 0 }

func isSubdomain(text string) bool { return len(validation.IsDNS1123Subdomain(text)) == 0 }

func isLabelValue(text string) bool { return len(validation.IsValidLabelValue(text)) == 0 }

func isQualifiedName(text string) bool { return len(validation.IsQualifiedName(text)) == 0 }

func isPortName(text string) bool { return len(validation.IsValidPortName(text)) == 0 }

func isConfigKey(text string) bool { return len(validation.IsConfigMapKey(text)) == 0 }

func hasBackstep(path string) bool { return slices.Contains(strings.Split(path, "/"), "..") }

// format makes a check of a text. The description goes on from "must be".
func format(rule, description string, holds func(string) bool) check {
	return func(p *place) {
		if p.node.Kind == manifest.String && !holds(p.node.Text) {
			p.mustBe(rule, "%s", description)
		}
	}
}

func dnsLabel(p *place) {
	format(invalidName, "at most 63 lower-case letters, digits and inner hyphens", isDNSLabel)(p)
}

func letterLabel(p *place) {
	format(invalidName, "at most 63 lower-case letters, digits and inner hyphens, starting with a letter",
		isLetterLabel)(p)
}

func subdomain(p *place) {
	format(invalidName, "at most 253 lower-case letters, digits, and inner hyphens and dots", isSubdomain)(p)
}

// domain needs some number of parts.
func domain(parts int) check {
	return format(
		invalidName,
		"a lower-case domain name of at least "+strconv.Itoa(parts)+" parts",
		func(text string) bool {
			return isSubdomain(text) && strings.Count(text, ".") >= parts-1
		},
	)
}

func pathSegment(p *place) {
	format(invalidName, "free of / and %, and neither . nor ..", func(text string) bool {
		return len(apipath.IsValidPathSegmentName(text)) == 0
	})(p)
}

const nameForm = "at most 63 letters, digits and inner -, _ and ."

func qualifiedName(p *place) {
	format(invalidName, nameForm+", after an optional domain and /", isQualifiedName)(p)
}

func labelKey(p *place) {
	format(invalidLabel, nameForm+", after an optional domain and /", isQualifiedName)(p)
}

func labelValue(p *place) { format(invalidLabel, nameForm, isLabelValue)(p) }

func labels(p *place) { all(keys(labelKey), at("{}", labelValue))(p) }

// caseInsensitive applies a check to a text in lower case.
func caseInsensitive(rule, description string, holds func(string) bool) check {
	return format(rule, description, func(text string) bool { return holds(strings.ToLower(text)) })
}

func driverName(p *place) {
	all(atMost(63), caseInsensitive(invalidName, "a domain name", isSubdomain))(p)
}

func prefixedPath(p *place) {
	format(invalidName, "a domain, a / and a path, such as example.com/name", func(text string) bool {
		return len(validation.IsDomainPrefixedPath(nil, text)) == 0
	})(p)
}

func configKey(p *place) {
	format(invalidName, "at most 253 letters, digits, -, _ and ., not starting with ..", isConfigKey)(p)
}

func portName(p *place) {
	format(invalidPort, "at most 15 lower-case letters, digits and single inner hyphens, with a letter among them",
		isPortName)(p)
}

// port takes a number or a name.
func port(p *place) {
	if number, ok := p.node.Int(); ok && (number < 1 || number > 65535) {
		p.mustBe(invalidPort, "from 1 to 65535")
	} else if p.node.Str() != "" && only(p.node.Text, digits) {
		p.mustBe(invalidPort, "a number or a name with a letter in it").
			withHint("write the number without quotes")
	} else {
		portName(p)
	}
}

func protocol(p *place) { oneOf("TCP UDP SCTP")(p) }

func noBackstep(p *place) {
	format(invalidValue, "a path without ..", func(text string) bool { return !hasBackstep(text) })(p)
}

func absolutePath(p *place) {
	format(invalidValue, "a path that starts with /", func(text string) bool { return strings.HasPrefix(text, "/") })(p)
}

func relativePath(p *place) {
	format(invalidValue, "a relative path without ..", func(text string) bool {
		return !strings.HasPrefix(text, "/") && !hasBackstep(text)
	})(p)
}

// filePath is that of a file in a projected volume, where names that start with two dots are the kubelet's.
func filePath(p *place) {
	format(invalidValue, "a relative path without .. at its start or as a part", func(text string) bool {
		return !strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "..") && !hasBackstep(text)
	})(p)
}

func fileMode(p *place) {
	if mode, ok := p.node.Int(); ok && (mode < 0 || mode > 0o777) {
		p.mustBe(outOfRange, "from 0 to 511, which is 0777").Hint = "write an octal mode with a leading zero, such " +
			"as 0644"
	}
}

func httpsURL(p *place) {
	// A URL may hold a password, so it is not quoted.
	u, err := url.Parse(p.node.Text)
	if err != nil || u.Scheme != "https" || u.Host == "" || u.User != nil || u.Fragment != "" || u.RawQuery != "" {
		p.refuse(invalidValue, "must be an https URL with a host, and without user, query or fragment")
	}
}

func notEmpty(p *place) {
	if p.node.Text == "" {
		p.refuse(requiredField, "must not be empty")
	}
}

// amountOf returns the value of a count or a percentage.
func amountOf(node *manifest.Node) (amount int64, ok bool) {
	if !node.Is(manifest.String) {
		return node.Int()
	}
	number, isPercent := strings.CutSuffix(node.Text, "%")
	amount, err := strconv.ParseInt(number, 10, 64)
	return amount, isPercent && err == nil && only(number, digits)
}

func countOrPercent(p *place) {
	if amount, ok := amountOf(p.node); !ok || amount < 0 {
		p.mustBe(invalidValue, "a number that is not negative, or a percentage such as 25%%")
	}
}

func boundedCountOrPercent(p *place) {
	if amount, ok := amountOf(p.node); ok && p.node.Kind == manifest.String && amount > 100 {
		p.mustBe(outOfRange, "at most 100%%")
	}
	countOrPercent(p)
}

func notNegative(p *place) {
	if amount, ok := quantity.Parse(p.node.Text); ok && amount.Sign() < 0 {
		p.mustBe(invalidQuantity, "zero or more")
	}
}

func positive(p *place) {
	if amount, ok := quantity.Parse(p.node.Text); ok && amount.Sign() <= 0 {
		p.mustBe(invalidQuantity, "more than zero")
	}
}
