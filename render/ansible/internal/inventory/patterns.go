package inventory

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
)

// Match returns the hosts that the patterns choose, as the hosts keyword of a play does.
func (v *Inventory) Match(patterns ...string) ([]*Host, error) {
	var added, kept, dropped []string
	for _, pattern := range patterns {
		for _, term := range splitTerms(pattern) {
			switch term[0] {
			case '&':
				kept = append(kept, term[1:])
			case '!':
				dropped = append(dropped, term[1:])
			default:
				added = append(added, term)
			}
		}
	}
	if len(added) == 0 {
		added = []string{All}
	}
	var hosts []*Host
	seen := map[*Host]bool{}
	for i, term := range slices.Concat(added, kept, dropped) {
		matched, err := v.matchTerm(term)
		if err != nil {
			return nil, err
		}
		if i >= len(added) {
			hosts = Among(hosts, matched, i < len(added)+len(kept))
			continue
		}
		for _, host := range matched {
			v.budget.Step()
			if !seen[host] {
				seen[host] = true
				hosts = append(hosts, host)
			}
		}
	}
	return hosts, nil
}

// Among returns the hosts that are in the other list, or those that are not.
func Among(hosts, other []*Host, wanted bool) []*Host {
	there := make(map[*Host]bool, len(other))
	for _, host := range other {
		there[host] = true
	}
	return slices.DeleteFunc(slices.Clone(hosts), func(h *Host) bool { return there[h] != wanted })
}

// splitTerms parts a pattern at its commas or, if it has none, at the colons and spaces outside brackets.
func splitTerms(pattern string) []string {
	var terms []string
	if name, _ := SplitPort(pattern); strings.Contains(pattern, ",") || isAddress(name) {
		terms = strings.Split(pattern, ",")
	} else {
		start := 0
		inside := false
		for i, c := range pattern + ":" {
			inside = c == '[' || inside && c != ']'
			if i == len(pattern) || !inside && (c == ':' || c < unicode.MaxASCII && unicode.IsSpace(c)) {
				terms = append(terms, pattern[start:i])
				start = i + 1
			}
		}
	}
	return slices.DeleteFunc(lists.Map(terms, strings.TrimSpace), func(term string) bool { return term == "" })
}

func (v *Inventory) matchTerm(term string) ([]*Host, error) {
	if host := v.hostByName[term]; host != nil {
		return []*Host{host}, nil
	}
	name, first, last, subscripted := splitSubscript(term)
	hosts, err := v.matchName(name)
	if !subscripted || len(hosts) == 0 {
		return hosts, err
	}
	if first < 0 {
		first += len(hosts)
	}
	switch {
	case last < 0:
		last = len(hosts) - 1
	case last == 0 && (first < 0 || first >= len(hosts)):
		return nil, syntaxError("no host matches the pattern %s", term).WithHint("%s has %d hosts", name, len(hosts))
	case last == 0:
		last = first
	}
	end := min(last+1, len(hosts))
	return hosts[min(first, end):end], nil
}

// splitSubscript parts web[2], web[-1], web[1:3] and web[1:]. Last is 0 for a single host, and -1 for an open end.
func splitSubscript(term string) (name string, first, last int, found bool) {
	open := strings.LastIndexByte(term, '[')
	if open <= 0 || term[0] == '~' || !strings.HasSuffix(term, "]") {
		return term, 0, 0, false
	}
	inner := term[open+1 : len(term)-1]
	if index, err := strconv.Atoi(inner); err == nil {
		return term[:open], index, 0, true
	}
	from, to, _ := strings.Cut(strings.Replace(inner, "-", ":", 1), ":")
	start, err := strconv.ParseUint(from, 10, 31)
	end, endErr := strconv.ParseUint(to, 10, 31)
	switch {
	case err != nil || endErr != nil && to != "":
		return term, 0, 0, false
	case to == "":
		return term[:open], int(start), -1, true
	}
	return term[:open], int(start), int(end), true
}

func (v *Inventory) matchName(name string) (hosts []*Host, err error) {
	if !strings.HasPrefix(name, "~") && !strings.ContainsAny(name, "*?[") {
		if group := v.groupByName[name]; group != nil {
			return v.Members(group), nil
		} else if host := v.Find(name); host != nil {
			return []*Host{host}, nil
		}
		return nil, nil
	}
	matches := templar.Fnmatch(name)
	if expression, isRegexp := strings.CutPrefix(name, "~"); isRegexp {
		pattern, err := regexp.Compile("^(?:" + expression + ")")
		if err != nil {
			return nil, syntaxError("the host pattern %s is not valid: %v", name, err)
		}
		matches = pattern.MatchString
	}
	for _, group := range v.groups {
		v.budget.Step()
		if matches(group.Name) {
			hosts = append(hosts, v.Members(group)...)
		}
	}
	for _, host := range v.hosts {
		v.budget.Step()
		if matches(host.Name) {
			hosts = append(hosts, host)
		}
	}
	return hosts, nil
}
