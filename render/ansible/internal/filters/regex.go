package filters

import (
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyregex"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func regexFilters() []*builtin {
	return jinja.AllOf(render.ShapeText,
		jinja.Define("regex_replace", "pattern?, replacement?, ignorecase?, multiline?, count?, mandatory_count?",
			"With the matches replaced.", regexReplace),
		jinja.Define("regex_search", "regex, *groups, **options", "The first match, or a list of its groups, or None.",
			regexSearch),
		jinja.Define("regex_findall", "regex, multiline?, ignorecase?", "All matches.", regexFindAll),
		jinja.Define("regex_escape", "re_type?", "With the special characters escaped.", func(c *call) value {
			text := c.Text(c.Self)
			c.Budget().Reserve(2 * len(text))
			if c.Arg(0) == "posix_basic" {
				return pyregex.EscapeOnly(text, `].[^$*\`)
			}
			if c.Or(0, "python") != "python" {
				py.Fail("re_type must be python or posix_basic")
			}
			return pyregex.Escape(text)
		}),
	)
}

func regexTests() []*builtin {
	const parameters = "pattern?, ignorecase?, multiline?"
	matches := func(c *call, kind value) value {
		anchor, ok := map[value]pyregex.Anchor{
			"search":    pyregex.Anywhere,
			"match":     pyregex.AtStart,
			"fullmatch": pyregex.Whole,
		}[kind]
		if !ok {
			py.Fail("match_type must be search, match or fullmatch")
		}
		_, found := compile(c, c.Arg(1), c.Arg(2), anchor).Search(c.Runtime, c.Text(c.Self))
		return found
	}
	return jinja.AllOf(render.ShapeText,
		jinja.Define("match", parameters, "Matches from its start.", func(c *call) value {
			return matches(c, "match")
		}),
		jinja.Define("search", parameters, "Matches anywhere.", func(c *call) value { return matches(c, "search") }),
		jinja.Define("regex", parameters+", match_type?", "Matches in the chosen way.", func(c *call) value {
			return matches(c, c.Or(3, "search"))
		}),
	)
}

// compile returns the pattern that is the first argument.
func compile(c *call, ignoreCase, multiline value, anchor pyregex.Anchor) *pyregex.Regexp {
	return templar.Of(c.State).Patterns.Compile(c.Runtime, pyregex.Pattern{
		Text:       py.AsText(c.Or(0, "")),
		IgnoreCase: py.Truth(ignoreCase),
		Multiline:  py.Truth(multiline),
		Anchor:     anchor,
	})
}

func regexReplace(c *call) value {
	re := compile(c, c.Arg(2), c.Arg(3), pyregex.Anywhere)
	text, count := re.Replace(c.Runtime, c.Text(c.Self), py.AsText(c.Or(1, "")), py.AsInt(c.Or(4, 0)))
	if c.Flag(5) && py.AsInt(c.Arg(5)) != count {
		py.Fail("the pattern should match %d times, but matches %d times", py.AsInt(c.Arg(5)), count)
	}
	return text
}

func regexSearch(c *call) value {
	var keys []value
	for _, arg := range c.Rest {
		name, named := strings.CutPrefix(py.AsText(arg), `\g<`)
		number, numbered := py.ParseInt(strings.TrimPrefix(name, `\`), 10)
		switch {
		case named:
			keys = append(keys, strings.TrimSuffix(name, ">"))
		case numbered && name[0] == '\\':
			keys = append(keys, number)
		default:
			py.Fail(`a group is written \\1 or \\g<name>`)
		}
	}
	re := compile(c, c.Option("ignorecase", false), c.Option("multiline", false), pyregex.Anywhere)
	match, found := re.Search(c.Runtime, c.Text(c.Self))
	if !found {
		return nil
	}
	if keys == nil {
		return match.Group(0)
	}
	for i, key := range keys {
		keys[i] = match.Group(key)
	}
	return py.NewList(keys...)
}

func regexFindAll(c *call) value {
	re := compile(c, c.Arg(2), c.Arg(1), pyregex.Anywhere)
	found := py.NewList()
	re.Each(c.Runtime, []rune(c.Text(c.Self)), func(match pyregex.Match) bool {
		groups := py.NewTuple()
		for number := min(1, re.Groups); number <= re.Groups; number++ {
			text, _ := match.Group(number).(string)
			c.Budget().Step()
			groups.Append(text)
		}
		if groups.Len() == 1 {
			found.Append(groups.At(0))
		} else {
			found.Append(groups)
		}
		return true
	})
	return found
}
