// Package pyregex runs Python's regular expressions on regexp2, whose own syntax is that of .NET.
package pyregex

import (
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

const (
	// timeout ends one search that backtracks without end.
	timeout = 2 * time.Second
	// maxPattern bounds the cost of compiling.
	maxPattern = 64 << 10
	// maxCached bounds the patterns that are kept.
	maxCached = 1024
)

// Anchor says where a match must lie.
type Anchor uint8

// The anchors are those of Python's search, match and fullmatch.
const (
	Anywhere Anchor = iota
	AtStart
	Whole
)

// Pattern is an expression with its flags.
type Pattern struct {
	Text       string
	IgnoreCase bool
	Multiline  bool
	Anchor     Anchor
}

// Cache keeps compiled patterns. The zero value is ready, and it is safe for concurrent use.
type Cache struct {
	mutex    sync.Mutex
	programs map[Pattern]*program
}

func (c *Cache) get(pattern Pattern) *program {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.programs == nil || len(c.programs) >= maxCached {
		c.programs = map[Pattern]*program{}
	}
	if c.programs[pattern] == nil {
		c.programs[pattern] = compile(pattern)
	}
	return c.programs[pattern]
}

// Compiler compiles for one input, and keeps its patterns at hand without the lock of the shared cache.
type Compiler struct {
	Shared *Cache
	own    map[Pattern]*program
}

// Regexp is a compiled pattern in the use of one input.
type Regexp struct {
	*program
}

type program struct {
	engine *regexp2.Regexp
	// advancing finds a match that starts right at the given place and is not empty.
	advancing func() *regexp2.Regexp
	// Groups is the number of groups.
	Groups int
	names  map[string]int
}

// Compile returns the pattern compiled, or fails as package py does.
func (c *Compiler) Compile(r *py.Runtime, pattern Pattern) *Regexp {
	if len(pattern.Text) > maxPattern {
		py.Check(py.LimitError("size limit of %d KiB for a regular expression", maxPattern>>10))
	}
	compiled := c.own[pattern]
	if compiled == nil {
		if c.own == nil || len(c.own) >= maxCached {
			c.own = map[Pattern]*program{}
		}
		compiled = c.Shared.get(pattern)
		c.own[pattern] = compiled
	}
	return &Regexp{compiled}
}

func compile(pattern Pattern) *program {
	t := translator{rest: pattern.Text, names: map[string]int{}}
	if pattern.IgnoreCase {
		t.flags += "i"
	}
	if pattern.Multiline {
		t.flags += "m"
	}
	t.translate()
	text := string(t.out)
	if pattern.Anchor != Anywhere {
		text = `\A(?:` + text + ")"
	}
	if pattern.Anchor == Whole {
		text += `\z`
	}
	flags := ""
	if t.flags != "" {
		flags = "(?" + t.flags + ")"
	}
	return &program{
		engine: compileTranslated(flags + text),
		Groups: t.groups,
		names:  t.names,
		advancing: sync.OnceValue(func() *regexp2.Regexp {
			return compileTranslated(flags + `\G(?:` + text + `)(?!\G)`)
		}),
	}
}

func compileTranslated(text string) *regexp2.Regexp {
	engine, err := regexp2.Compile(text)
	if err != nil {
		reason, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error parsing regexp: "), " in `")
		invalid(reason)
	}
	engine.MatchTimeout = timeout
	return engine
}

func invalid(reason string) { py.Fail("the regular expression is not valid: %s", reason) }

// Match is one match.
type Match struct {
	re      *Regexp
	match   *regexp2.Match
	runtime *py.Runtime
}

// Group returns the text of a group by number or name, or None if it took no part.
func (m Match) Group(key py.Value) py.Value {
	group := m.match.GroupByNumber(m.re.number(key))
	if group == nil || len(group.Captures) == 0 {
		return nil
	}
	m.runtime.Budget().Reserve(group.RuneLength) // a group in a lookahead can be far longer than its match
	return group.String()
}

func (re *Regexp) number(key py.Value) int {
	number, ok := key.(int)
	if !ok {
		number, ok = re.names[py.AsText(key)]
	}
	if !ok || number > re.Groups {
		py.Fail("the regular expression has no group %v", key)
	}
	return number
}

// Each calls visit with each match, until it returns false.
func (re *Regexp) Each(r *py.Runtime, text []rune, visit func(Match) bool) {
	afterEmpty := false
	for at := 0; at <= len(text); {
		engine := re.engine
		if afterEmpty {
			engine = re.advancing() // Python tries the same place again, where .NET would move on
		}
		match := re.find(r, engine, text, at)
		switch {
		case match == nil && afterEmpty:
			at++
			afterEmpty = false
		case match == nil || !visit(Match{re, match, r}):
			return
		default:
			at = match.RuneIndex + match.RuneLength
			afterEmpty = match.RuneLength == 0
		}
	}
}

func (re *Regexp) find(r *py.Runtime, engine *regexp2.Regexp, text []rune, at int) *regexp2.Match {
	match, err := engine.FindRunesMatchStartingAt(text, at)
	if err != nil {
		py.Check(py.LimitError("limit of %v, or of memory, for one search with a regular expression", timeout))
	}
	r.Budget().Step()
	return match
}

// Search returns the first match.
func (re *Regexp) Search(r *py.Runtime, text string) (first Match, found bool) {
	re.Each(r, []rune(text), func(m Match) bool {
		first = m
		found = true
		return false
	})
	return first, found
}

// Replace is Python's subn. A limit of 0 replaces all, and one below 0 nothing.
func (re *Regexp) Replace(r *py.Runtime, text, replacement string, limit int) (result string, count int) {
	parts := re.parseReplacement(replacement)
	characters := []rune(text)
	copied := 0
	if limit < 0 {
		return text, 0
	}
	var out []byte
	re.Each(r, characters, func(m Match) bool {
		out = r.Grow(out, string(characters[copied:m.match.RuneIndex]))
		for _, part := range parts {
			if number, isGroup := part.(int); isGroup {
				part = m.Group(number)
			}
			piece, _ := part.(string)
			out = r.Grow(out, piece)
		}
		copied = m.match.RuneIndex + m.match.RuneLength
		count++
		return count != limit
	})
	return string(r.Grow(out, string(characters[copied:]))), count
}

// parseReplacement returns texts, and the numbers of groups.
func (re *Regexp) parseReplacement(replacement string) (parts []py.Value) {
	for {
		literal, rest, found := strings.Cut(replacement, `\`)
		parts = append(parts, literal)
		if !found {
			return parts
		}
		if rest == "" {
			py.Fail("the replacement ends in a backslash")
		}
		var part py.Value = `\` + rest[:1]
		length := 1
		name, _, closed := strings.Cut(strings.TrimPrefix(rest, "g<"), ">")
		digits, octal := leadingNumber(rest)
		switch {
		case strings.HasPrefix(rest, "g<") && closed:
			part = name
			length = len("g<>") + len(name)
			if number, err := strconv.ParseUint(name, 10, 31); err == nil {
				part = int(number)
			}
			part = re.number(part)
		case octal || strings.IndexByte(`abfnrtv\`, rest[0]) >= 0:
			length = max(len(digits), 1)
			part, _ = syntax.Unescape(`\` + rest[:length])
		case digits != "":
			part = re.number(py.ToInt(digits))
			length = len(digits)
		case isLetter(rest[0]):
			py.Fail(`the replacement has the escape \%c, which Python does not know`, rest[0])
		}
		parts = append(parts, part)
		replacement = rest[length:]
	}
}

// Escape is Python's re.escape.
func Escape(text string) string { return EscapeOnly(text, "()[]{}?*+-|^$\\.&~# \t\n\r\v\f") }

// EscapeOnly puts a backslash before each of the special characters.
func EscapeOnly(text, special string) string {
	var out []byte
	for i := range len(text) {
		if strings.IndexByte(special, text[i]) >= 0 {
			out = append(out, '\\')
		}
		out = append(out, text[i])
	}
	return string(out)
}
