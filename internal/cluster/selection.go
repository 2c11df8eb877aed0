package cluster

import (
	"slices"
	"strings"
)

// Selection chooses steps by name, as --skip and --only do. The zero value takes every step.
//
// In a pattern, * matches any run of characters. A pattern with no index matches every instance, and one that matches
// a module call matches all that is in it.
type Selection struct {
	Skip []string
	Only []string
}

// Takes reports whether a step is to be rendered.
func (s Selection) Takes(name string) bool {
	return !s.Skips(name) && (len(s.Only) == 0 || matchesAny(s.Only, name))
}

// Skips reports whether --skip names a step, or a module call with all that is in it.
func (s Selection) Skips(name string) bool { return matchesAny(s.Skip, name) }

// TakesUnread reports whether a module call counts although its content cannot be read: it is taken itself, or --only
// asks for something inside it by the module's name.
func (s Selection) TakesUnread(call string) bool {
	if s.Takes(call) {
		return true
	}
	inside := WithoutIndexes(call) + "."
	return !s.Skips(call) && slices.ContainsFunc(s.Only, func(pattern string) bool {
		return strings.HasPrefix(WithoutIndexes(pattern), inside)
	})
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Matches(pattern, name) })
}

// Matches reports whether a pattern of --skip or --only matches the name of a step.
func Matches(pattern, name string) bool {
	if pattern == name {
		return true
	}
	// reached[i] says that the name so far can match the first i bytes of the pattern.
	reached := make([]bool, len(pattern)+1)
	reached[0] = true
	advance(pattern, reached, "")
	parts := addressParts(name)
	for i, part := range parts {
		before := slices.Clone(reached)
		advance(pattern, reached, part)
		if isIndex(part) {
			for position, was := range before {
				reached[position] = reached[position] || was
			}
		}
		if reached[len(pattern)] && endsModuleCall(parts[:i+1]) {
			return true
		}
	}
	return reached[len(pattern)]
}

// advance moves the positions in a pattern over more text.
func advance(pattern string, reached []bool, text string) {
	passStars(pattern, reached)
	for _, c := range []byte(text) {
		for i := len(pattern); i >= 0; i-- {
			staysInStar := i < len(pattern) && pattern[i] == '*' && reached[i]
			matchesByte := i > 0 && pattern[i-1] == c && reached[i-1]
			reached[i] = staysInStar || matchesByte
		}
		passStars(pattern, reached)
	}
}

func passStars(pattern string, reached []bool) {
	for i := range len(pattern) {
		if pattern[i] == '*' && reached[i] {
			reached[i+1] = true
		}
	}
}

// endsModuleCall reports whether the parts are those of module.a or module.a[0].module.b, and nothing else.
func endsModuleCall(parts []string) bool {
	names := slices.DeleteFunc(slices.Clone(parts), isIndex)
	for i := 0; i < len(names); i += 2 {
		if strings.TrimPrefix(names[i], ".") != "module" {
			return false
		}
	}
	return len(names)%2 == 0
}

func isIndex(part string) bool { return strings.HasPrefix(part, "[") && strings.HasSuffix(part, "]") }

// addressParts cuts a name before each dot and around each index: module, .a, ["x.y"], .helm_release, .db.
func addressParts(name string) []string {
	var parts []string
	for name != "" {
		end := partLength(name)
		parts = append(parts, name[:end])
		name = name[end:]
	}
	return parts
}

func partLength(name string) int {
	if name[0] != '[' {
		if length := strings.IndexAny(name[1:], ".["); length >= 0 {
			return 1 + length
		}
		return len(name)
	}
	inString := false
	for i := 1; i < len(name); i++ {
		switch {
		case inString && name[i] == '\\':
			i++
		case name[i] == '"':
			inString = !inString
		case !inString && name[i] == ']':
			return i + 1
		}
	}
	return len(name)
}

// WithoutIndexes returns the address of the block that an instance belongs to.
func WithoutIndexes(address string) string {
	return strings.Join(slices.DeleteFunc(addressParts(address), isIndex), "")
}
