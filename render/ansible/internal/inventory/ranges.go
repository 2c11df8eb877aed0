package inventory

import (
	"fmt"
	"math"
	"net/netip"
	"strconv"
	"strings"
	"unicode"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render"
)

const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

func syntaxError(format string, args ...any) *render.Diagnostic {
	return render.Errorf(render.Range{}, render.CodeSyntax, format, args...)
}

// SplitPort parts "name:22" and "[address]:22". The port is 0 if there is none.
func SplitPort(address string) (name string, port int) {
	colon := strings.LastIndexByte(address, ':')
	number, err := strconv.ParseUint(address[colon+1:], 10, 31)
	if colon <= 0 || err != nil {
		return address, 0
	}
	name = address[:colon]
	if inner := name[1:max(1, len(name)-1)]; name[0] == '[' && name[len(name)-1] == ']' && isAddress(inner) {
		return inner, int(number)
	} else if !strings.Contains(withoutRanges(name), ":") && isAddress(name) {
		return name, int(number)
	}
	return address, 0
}

// withoutRanges returns the text with a digit in place of each range.
func withoutRanges(text string) string {
	var plain strings.Builder
	for {
		head, rest, opened := strings.Cut(text, "[")
		bounds, tail, closed := strings.Cut(rest, "]")
		if !opened || !closed || !strings.Contains(bounds, ":") {
			return plain.String() + text
		}
		plain.WriteString(head + "1")
		text = tail
	}
}

// isAddress reports whether the text is a host name or an IP address, with or without ranges.
func isAddress(text string) bool {
	text = withoutRanges(text)
	if _, err := netip.ParseAddr(text); err == nil {
		return true
	}
	return text != "" && !strings.ContainsFunc(text, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("._-", c)
	})
}

// hostRange is one [first:last:step] with the text before it.
type hostRange struct {
	head                      string
	first, count, step, width int
	alphabetic                bool
}

func (r hostRange) at(i int) string {
	n := r.first + i*r.step
	if r.alphabetic {
		return r.head + letters[n:n+1]
	}
	return fmt.Sprintf("%s%0*d", r.head, r.width, n)
}

// expand returns the names that a name with ranges stands for. It counts them before it makes any.
func expand(budget *budget.Budget, name string) ([]string, error) {
	var ranges []hostRange
	total := 1
	tail := name
	for strings.Contains(tail, "[") {
		head, rest, _ := strings.Cut(tail, "[")
		bounds, after, closed := strings.Cut(rest, "]")
		r, valid := parseRange(bounds)
		if !closed || !valid {
			return nil, syntaxError("the host %s has a bad range", name).
				WithHint("write [1:9], [01:12], [a:f] or [1:9:2]; bounds with leading zeros must be of one length")
		}
		total = min(total*min(r.count, math.MaxInt32), math.MaxInt32)
		r.head = head
		tail = after
		ranges = append(ranges, r)
	}
	budget.Count(total, "hosts")
	budget.ReserveEach(total, len(name))
	names := make([]string, total)
	parts := make([]string, len(ranges))
	for i := range names {
		for j, rest := len(ranges)-1, i; j >= 0; j-- {
			parts[j] = ranges[j].at(rest % ranges[j].count)
			rest /= ranges[j].count
		}
		names[i] = strings.Join(parts, "") + tail
	}
	return names, nil
}

func parseRange(text string) (r hostRange, valid bool) {
	bounds := append(strings.Split(text, ":"), "1")
	if len(bounds) != 3 && len(bounds) != 4 {
		return r, false
	}
	valid = true
	number := func(digits string) int {
		n, err := strconv.ParseUint(digits, 10, 62)
		valid = valid && err == nil
		return int(n)
	}
	from := bounds[0]
	to := bounds[1]
	var last int
	r.alphabetic = len(from+to) == 2 && len(from) == 1 && strings.Trim(from+to, letters) == ""
	if r.alphabetic {
		r.first = strings.Index(letters, from)
		last = strings.Index(letters, to)
		valid = r.first <= last
	} else {
		if len(from) > 1 && from[0] == '0' {
			r.width = len(from)
			valid = len(from) == len(to)
		}
		r.first = number("0" + from)
		last = number(to)
	}
	r.step = number(bounds[2])
	if r.step > 0 && last >= r.first {
		r.count = (last-r.first)/r.step + 1
	}
	return r, valid && r.step > 0
}
