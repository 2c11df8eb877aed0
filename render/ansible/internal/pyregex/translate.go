package pyregex

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// translator rewrites a pattern. Named groups become numbered ones, which .NET would count last.
type translator struct {
	rest    string
	out     []byte
	flags   string
	verbose bool
	ascii   bool
	groups  int
	names   map[string]int
	// open has where each open group starts in the output, and atom where the last thing to repeat does.
	open []int
	atom int
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// leadingNumber returns the digits after a backslash, and whether they are a character and not a group.
func leadingNumber(text string) (digits string, octal bool) {
	run := func(set string, most int) string {
		head := text[:min(most, len(text))]
		return head[:len(head)-len(strings.TrimLeft(head, set))]
	}
	digits = run("01234567", 3)
	if len(digits) == 3 || strings.HasPrefix(digits, "0") {
		return digits, true
	}
	return run("0123456789", 2), false
}

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) until(end string) (text string) {
	var found bool
	text, t.rest, found = strings.Cut(t.rest, end)
	if !found {
		invalid("a " + end + " is missing")
	}
	return text
}

func (t *translator) emit(format string, args ...any) { t.out = fmt.Appendf(t.out, format, args...) }

func (t *translator) next() rune {
	c, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	if size == 0 {
		invalid("it ends too early")
	}
	return c
}

func (t *translator) translate() {
	for t.rest != "" {
		start := len(t.out)
		c := t.next()
		switch {
		case t.verbose && py.IsSpace(c):
			continue
		case t.verbose && c == '#':
			_, t.rest, _ = strings.Cut(t.rest, "\n")
			continue
		case c == '\\':
			t.escape(false)
		case c == '[':
			t.class()
		case c == '(':
			t.group()
			continue
		case c == ')' && len(t.open) > 0:
			start = t.open[len(t.open)-1]
			t.open = t.open[:len(t.open)-1]
			t.emit(")")
		case c == ')':
			invalid("a ) has no (")
		case c == '*' || c == '+' || c == '?':
			t.repeat(string(c))
			continue
		case c == '{':
			if bounds, ok := t.bounds(); ok {
				t.repeat(bounds)
				continue
			}
			t.emit(`\{`)
		default:
			t.emit("%c", c)
		}
		t.atom = start
	}
}

func (t *translator) bounds() (string, bool) {
	rest := strings.TrimLeft(t.rest, "0123456789,")
	inside := t.rest[:len(t.rest)-len(rest)]
	if inside == "" || strings.Count(inside, ",") > 1 || !strings.HasPrefix(rest, "}") {
		return "", false
	}
	t.rest = rest[1:]
	if inside[0] == ',' {
		inside = "0" + inside
	}
	return "{" + inside + "}", true
}

func (t *translator) repeat(quantifier string) {
	t.emit("%s", quantifier)
	if t.accept("?") {
		t.emit("?")
	} else if t.accept("+") {
		t.out = append(slices.Insert(t.out, t.atom, []byte("(?>")...), ')')
	}
}

func (t *translator) groupNumber(name string) string {
	if number, ok := t.names[name]; ok {
		return strconv.Itoa(number)
	}
	if name == "" || strings.Trim(name, "0123456789") != "" {
		invalid("there is no group " + name)
	}
	return name
}

func (t *translator) group() {
	start := len(t.out)
	switch {
	case !t.accept("?"):
		t.groups++
		t.emit("(")
	case t.accept("P<"):
		t.groups++
		t.names[t.until(">")] = t.groups
		t.emit("(")
	case t.accept("P="):
		t.atom = start
		t.emit(`(?:\%s)`, t.groupNumber(t.until(")")))
		return
	case t.accept("#"):
		t.until(")")
		return
	case t.accept("("):
		t.emit("(?(%s)", t.groupNumber(t.until(")")))
	default:
		if !t.extension() {
			return
		}
	}
	t.open = append(t.open, start)
	py.Check(budget.Nest(len(t.open)))
}

// extension translates what follows "(?", and reports whether it opens a group.
func (t *translator) extension() bool {
	for _, kind := range []string{":", "=", "!", "<=", "<!", ">"} {
		if t.accept(kind) {
			t.emit("(?%s", kind)
			return true
		}
	}
	rest := strings.TrimLeft(t.rest, "aimsux-")
	written := t.rest[:len(t.rest)-len(rest)]
	t.rest = rest
	t.ascii = t.ascii || strings.Contains(written, "a")
	flags := strings.NewReplacer("a", "", "u", "").Replace(written)
	switch {
	case written != "" && t.accept(":"):
		t.emit("(?%s:", flags)
		return true
	case written == "" || !t.accept(")"):
		invalid("it has an unknown kind of group; a named one is written (?P<name>...)")
	case len(t.out) > 0:
		invalid("flags such as (?i) must stand at the start")
	}
	t.verbose = t.verbose || strings.Contains(flags, "x")
	t.flags += strings.ReplaceAll(flags, "x", "")
	return false
}

func (t *translator) class() {
	t.emit("[")
	if t.accept("^") {
		t.emit("^")
	}
	for first := true; ; first = false {
		c := t.next()
		switch {
		case c == ']' && !first:
			t.emit("]")
			return
		case c == '\\':
			t.escape(true)
		case c == '[' || c == ']':
			t.emit(`\%c`, c)
		default:
			t.emit("%c", c)
		}
	}
}

func (t *translator) escape(inClass bool) {
	if digits, octal := leadingNumber(t.rest); digits != "" {
		t.accept(digits)
		if octal || inClass {
			t.character(digits)
		} else {
			t.emit(`(?:\%s)`, digits)
		}
		return
	}
	c := t.next()
	switch {
	case c >= utf8.RuneSelf:
		t.emit("%c", c)
	case !isLetter(byte(c)):
		t.emit(`\x%02x`, c)
	case strings.ContainsRune("dDsSwW", c) && inClass:
		t.emit("%s", t.members(c))
	case strings.ContainsRune("dsw", c):
		t.emit("[%s]", t.members(c))
	case strings.ContainsRune("DSW", c):
		t.emit("[^%s]", t.members(c|0x20))
	case c == 'b' && !inClass:
		t.emit("(?:(?<=[%[1]s])(?![%[1]s])|(?<![%[1]s])(?=[%[1]s]))", t.members('w'))
	case c == 'B' && !inClass:
		t.emit("(?:(?<=[%[1]s])(?=[%[1]s])|(?<![%[1]s])(?![%[1]s]))", t.members('w'))
	case strings.ContainsRune("afnrtvb", c) || c == 'A' && !inClass:
		t.emit(`\%c`, c)
	case !inClass && (c == 'Z' || c == 'z'):
		t.emit(`\z`)
	case c == 'x' || c == 'u' || c == 'U':
		digits := t.rest[:min(len(t.rest), 2<<strings.IndexRune("xuU", c))]
		t.accept(digits)
		t.character(string(c) + digits)
	default:
		invalid(fmt.Sprintf(`Python does not know the escape \%c`, c))
	}
}

// members spells out what Python has in a class such as \w. Those of .NET differ on marks, numbers and separators.
func (t *translator) members(class rune) string {
	beyondASCII := "\u0080-\U0010ffff"
	if strings.Contains(t.flags, "i") { // the engine would fold the four that are left out to i, s and k
		beyondASCII = "\u0080-\u012f\u0132-\u017e\u0180-\u2129\u212b-\U0010ffff"
	}
	i := strings.IndexRune("dDsSwW", class)
	if t.ascii {
		return [...]string{
			`0-9`, `\x00-/:-\x7f` + beyondASCII, ` \t-\r`, `\x00-\x08\x0e-\x1f!-\x7f` + beyondASCII,
			`_a-zA-Z0-9`, `\x00-/:-@\[-\^\x60{-\x7f` + beyondASCII,
		}[i]
	}
	return [...]string{
		`\d`, `\D`, `\x1c-\x1f\s`, `\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\p{L}\p{M}\p{N}\p{P}\p{S}\p{Cf}\p{Co}\p{Cn}`,
		`_\p{L}\p{N}`,
		`\u203f\u2040\u2054\ufe33\ufe34\ufe4d-\ufe4f\uff3f\p{M}\p{S}\p{Z}\p{C}\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}`,
	}[i]
}

func (t *translator) character(escape string) {
	text, valid := syntax.Unescape(`\` + escape)
	if !valid {
		invalid(`the escape \` + escape + " is not complete")
	} else if text[0] < utf8.RuneSelf {
		text = fmt.Sprintf(`\x%02x`, text[0]) + text[1:]
	}
	t.emit("%s", text)
}
