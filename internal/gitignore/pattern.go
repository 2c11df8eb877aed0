package gitignore

import (
	"regexp"
	"strings"
)

// globOf spells a pattern of git for doublestar, which has no named classes and gives braces a meaning. It reports
// false for a malformed pattern, with which git matches nothing.
func globOf(pattern string) (string, bool) {
	var glob strings.Builder
	for rest := pattern; rest != ""; {
		first := rest[0]
		rest = rest[1:]
		switch first {
		case '\\':
			if rest == "" {
				return "", false
			}
			writeLiteral(&glob, rest[0])
			rest = rest[1:]
		case '*':
			glob.WriteByte('*')
			if strings.HasPrefix(rest, "*") { // any longer run counts as two
				glob.WriteByte('*')
				rest = strings.TrimLeft(rest, "*")
			}
		case '?':
			glob.WriteByte('?')
		case '[':
			class, after, ok := cutClass(rest)
			if !ok {
				return "", false
			}
			glob.WriteString(class)
			rest = after
		default:
			writeLiteral(&glob, first)
		}
	}
	return glob.String(), true
}

func writeLiteral(glob *strings.Builder, b byte) {
	if strings.IndexByte(`\*?[]{}!^-`, b) >= 0 {
		glob.WriteByte('\\')
	}
	glob.WriteByte(b)
}

// cutClass takes what follows an opening bracket. It returns the class with each member written out, and the rest.
func cutClass(text string) (class, rest string, ok bool) {
	isNegated := strings.HasPrefix(text, "!") || strings.HasPrefix(text, "^")
	if isNegated {
		text = text[1:]
	}
	var members [asciiSize]bool
	rest = text
	for rest == text || !strings.HasPrefix(rest, "]") { // a closing bracket in first place is a member
		rest, ok = addMembers(&members, rest)
		if !ok {
			return "", "", false
		}
	}
	// A class never matches a separator.
	var glob strings.Builder
	if isNegated {
		glob.WriteString("!/")
	}
	for b, isMember := range members {
		if isMember && b != '/' {
			writeLiteral(&glob, byte(b))
		}
	}
	return "[" + glob.String() + "]", rest[1:], glob.Len() > 0
}

// asciiSize bounds a class. Git matches single bytes, so that a class cannot match any other character whole.
const asciiSize = 128

// addMembers reads one named class, range or character.
func addMembers(members *[asciiSize]bool, text string) (rest string, ok bool) {
	if inner, after, isClosed := strings.Cut(text, "]"); isClosed && len(inner) > 2 &&
		strings.HasPrefix(inner, "[:") && strings.HasSuffix(inner, ":") {
		name := inner[2 : len(inner)-1]
		named, err := regexp.Compile("[[:" + name + ":]]")
		if err != nil || name == "word" || name == "ascii" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") != "" {
			return "", false
		}
		for b := range members {
			members[b] = members[b] || named.Match([]byte{byte(b)})
		}
		return after, true
	}
	low, rest, ok := cutMember(text)
	high := low
	if ok && len(rest) > 1 && rest[0] == '-' && rest[1] != ']' {
		high, rest, ok = cutMember(rest[1:])
	}
	for b := int(low); b <= int(max(low, high)) && b < asciiSize; b++ {
		members[b] = true
	}
	return rest, ok
}

func cutMember(text string) (member byte, rest string, ok bool) {
	text = strings.TrimPrefix(text, `\`)
	if text == "" {
		return 0, "", false
	}
	return text[0], text[1:], true
}
