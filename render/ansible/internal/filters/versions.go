package filters

import (
	"math"
	"regexp"
	"strings"

	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func versionFilters() []*builtin {
	return []*builtin{
		jinja.Define("community.general.version_sort", "reverse?", "Versions in order.", func(c *call) value {
			return py.NewList(c.Sorted(c.Items(c.Self),
				func(item value) value { return versionKey("loose", py.AsText(item)) }, c.Flag(0))...)
		}).Alias("version_sort").Of(render.ShapeList),
	}
}

func versionTests() []*builtin {
	return []*builtin{
		jinja.Define("version", "version, operator?, strict?, version_type?",
			"Compares versions: loose, strict, semver or pep440.", compareVersions).
			Alias("version_compare").Of(render.ShapeText),
	}
}

func compareVersions(c *call) value {
	operator, ok := map[value]string{
		"==": "==",
		"=":  "==",
		"eq": "==",
		"<":  "<",
		"lt": "<",
		"<=": "<=",
		"le": "<=",
		">":  ">",
		"gt": ">",
		">=": ">=",
		"ge": ">=",
		"!=": "!=",
		"<>": "!=",
		"ne": "!=",
	}[c.Or(1, "eq")]
	var scheme value = "loose"
	switch {
	case !ok:
		py.Fail("%s is not an operator for versions", c.Repr(c.Arg(1)))
	case c.Arg(2) != nil && c.Arg(3) != nil:
		py.Fail("give strict or version_type, not both")
	case !py.Truth(c.Self) || !c.Flag(0):
		py.Fail("a version cannot be empty")
	case c.Flag(2):
		scheme = "strict"
	case c.Flag(3):
		scheme = c.Arg(3)
	}
	first := versionKey(scheme, c.Text(c.Self))
	second := versionKey(scheme, c.Text(c.Arg(0)))
	var order int
	if c.Try(func() { order = c.Compare(first, second) }) != nil {
		py.Check(render.Errorf(render.Range{}, render.CodeEvaluation,
			"the versions have a number and a word at the same place").
			WithHint("write a leading v on both or on neither"))
	}
	return py.Satisfies(operator, order)
}

func lazyPattern(expression string) func() *regexp.Regexp {
	return lazy.Regexp(expression)
}

var (
	loosePart     = lazyPattern(`\d+|[a-z]+|[^\da-z.]+`)
	strictVersion = lazyPattern(`^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$`)
	semver        = lazyPattern(
		`^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(?:-([\w-]+(?:\.[\w-]+)*))?(?:\+[\w-]+(?:\.[\w-]+)*)?$`,
	)
	pep440 = lazyPattern(`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?` +
		`(-\d+|[-_.]?(?:post|rev|r)[-_.]?\d*)?([-_.]?dev[-_.]?\d*)?(?:\+([a-z\d]+(?:[-_.][a-z\d]+)*))?$`)
)

// versionKey returns a list that sorts as the version does.
func versionKey(scheme value, text string) value {
	groups := func(pattern func() *regexp.Regexp, text string) []string {
		found := pattern().FindStringSubmatch(text)
		if found == nil {
			py.Fail("%s is not a version of the type %s", py.Quote(text), scheme)
		}
		return found
	}
	switch scheme {
	case "loose":
		key := py.NewList()
		for _, part := range loosePart().FindAllString(text, -1) {
			key.Append(numberOrWord(part))
		}
		return key
	case "strict":
		g := groups(strictVersion, text)
		return py.NewList(lastNumber(g[1]), lastNumber(g[2]), lastNumber(g[3]), g[4] == "", g[4], lastNumber(g[5]))
	case "semver", "semantic":
		g := groups(semver, text)
		return py.NewList(lastNumber(g[1]), lastNumber(g[2]), lastNumber(g[3]), g[4] == "",
			identifiers(g[4], ".", false))
	case "pep440":
		return pep440Key(groups(pep440, strings.ToLower(strings.TrimSpace(text))))
	}
	py.Fail("version_type must be loose, strict, semver or pep440")
	return nil
}

func numberOrWord(part string) value {
	if n, ok := py.ParseInt(part, 10); ok && strings.Trim(part, "0123456789") == "" {
		return n
	}
	return part
}

// lastNumber returns the number that a text ends in, or 0.
func lastNumber(text string) value {
	return numberOrWord("0" + text[len(strings.TrimRight(text, "0123456789")):])
}

func identifiers(text, separators string, numbersWin bool) value {
	key := py.NewList()
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		identifier := numberOrWord(part)
		key.Append(py.NewList(py.IsInteger(identifier) == numbersWin, identifier))
	}
	return key
}

func pep440Key(g []string) value {
	var release []value
	for part := range strings.SplitSeq(g[2], ".") {
		release = append(release, lastNumber(part))
	}
	for len(release) > 0 && release[len(release)-1] == 0 {
		release = release[:len(release)-1]
	}
	var phase, post, development value = "z", -1, math.Inf(1)
	if g[3] != "" {
		phase = min(g[3][:1], "c")
	} else if g[5] == "" && g[6] != "" {
		phase = ""
	}
	if g[5] != "" {
		post = lastNumber(g[5])
	}
	if g[6] != "" {
		development = lastNumber(g[6])
	}
	return py.NewList(lastNumber(g[1]), py.NewList(release...), phase, lastNumber(g[4]), post, development,
		identifiers(g[7], "-_.", true))
}
