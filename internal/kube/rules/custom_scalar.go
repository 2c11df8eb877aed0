package rules

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

func numberOf(node *manifest.Node) (float64, bool) {
	if !node.Is(manifest.Number) {
		return 0, false
	}
	value, err := strconv.ParseFloat(node.Text, 64)
	return value, err == nil
}

func checkNumber(p *place, s *manifest.Node) {
	value, _ := numberOf(p.node)
	switch maximum, ok := numberOf(s.Get("maximum")); {
	case ok && s.Get("exclusiveMaximum").IsTrue() && value >= maximum:
		p.mustBe(outOfRange, "less than %s", unquoted(s.Get("maximum")))
	case ok && value > maximum:
		p.mustBe(outOfRange, "at most %s", unquoted(s.Get("maximum")))
	}
	switch minimum, ok := numberOf(s.Get("minimum")); {
	case ok && s.Get("exclusiveMinimum").IsTrue() && value <= minimum:
		p.mustBe(outOfRange, "more than %s", unquoted(s.Get("minimum")))
	case ok && value < minimum:
		p.mustBe(outOfRange, "at least %s", unquoted(s.Get("minimum")))
	}
	factor, _ := numberOf(s.Get("multipleOf"))
	if factor > 0 && math.Abs(value/factor-math.Round(value/factor)) > 1e-6 {
		p.mustBe(outOfRange, "a multiple of %s", unquoted(s.Get("multipleOf")))
	}
}

func (c *Custom) text(p *place, s *manifest.Node) {
	checkCount(p, s, utf8.RuneCountInString(p.node.Text), "Length", "characters")
	if pattern := s.Get("pattern"); pattern.Str() != "" && !field.HasPlaceholder(pattern) {
		if compiled := c.compile(pattern.Text); compiled != nil && !compiled.MatchString(p.node.Text) {
			p.mustBe(invalidValue, "a match of %s", unquoted(pattern))
		}
	}
	if name := s.Get("format").Str(); !hasFormat(p.node.Text, name) {
		p.refuse(invalidValue, "does not have the format %s", name)
	}
}

func (c *Custom) compile(pattern string) *regexp.Regexp {
	compiled, seen := c.patterns[pattern]
	if !seen {
		if c.patterns == nil {
			c.patterns = map[string]*regexp.Regexp{}
		}
		compiled, _ = regexp.Compile(pattern) // that is a finding of the CRD
		c.patterns[pattern] = compiled
	}
	return compiled
}

// hasFormat is no stricter than the server, and lets formats pass that it does not know.
func hasFormat(text, name string) bool {
	isDate := func(text string) bool {
		_, err := time.Parse(time.DateOnly, text)
		return err == nil
	}
	switch name {
	case "date":
		return isDate(text)
	case "date-time", "datetime":
		date, clock, _ := strings.Cut(strings.ToLower(text), "t")
		return isDate(date) && strings.Count(clock, ":") >= 2 && strings.ContainsAny(clock, "z+-")
	case "byte":
		return isBase64(text)
	case "ipv4":
		return isIP(text) && strings.Contains(text, ".")
	case "ipv6":
		return isIP(text) && strings.Contains(text, ":")
	case "cidr":
		_, ok := parseCIDR(text)
		return ok
	case "uuid", "uuid3", "uuid4", "uuid5":
		hex := strings.ReplaceAll(strings.ToLower(text), "-", "")
		return len(hex) == 32 && only(hex, digits+"abcdef")
	case "email":
		return strings.Contains(text, "@")
	case "duration":
		return strings.ContainsAny(text, digits)
	case "uri":
		return strings.ContainsAny(text, ":/*")
	}
	return true
}
