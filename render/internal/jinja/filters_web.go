package jinja

import (
	"html"
	"net/url"
	"strings"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func webFilters() []*Builtin {
	return []*Builtin{
		Define("escape", "", "With HTML's special characters escaped.", func(c *Call) Value {
			return c.escapeHTML(c.Self)
		}).Alias("e forceescape"),
		Define("safe", "", "The value as text.", func(c *Call) Value { return c.Str(c.Self) }),
		Define("striptags", "", "Without HTML tags, and with single spaces.", striptags),
		Define("xmlattr", "autospace?", "A dictionary as XML attributes.", xmlattr),
		Define("urlencode", "", "Quoted for a URL; a dictionary becomes a query.", urlencode),
		Define("urlize", "trim_url_limit?, nofollow?, target?, rel?, extra_schemes?", "With addresses as HTML links.",
			urlize),
		Define("tojson", "indent?", "JSON with sorted keys, safe in HTML.", func(c *Call) Value {
			text := c.JSON(c.Whole(c.Self), py.JSONOptions{Indent: c.Arg(0), SortKeys: true})
			c.Budget().Reserve(2 * len(text))
			return strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`).Replace(text)
		}),
		Define("pprint", "", "As Python's pprint writes it.", func(c *Call) Value {
			if c.Dialect.Native && (py.Is[*py.Dict](c.Self) || py.TypeName(c.Self) == "list") {
				return c.Repr(c.Whole(c.Self)) // pprint does not know the types that wrap them there
			}
			return c.Pretty(c.Whole(c.Self))
		}),
	}
}

func (c *Call) escapeHTML(v Value) string {
	text := c.Str(v)
	c.Budget().Reserve(2 * len(text))
	return html.EscapeString(text)
}

func striptags(c *Call) Value {
	text := c.Str(c.Self)
	for _, pair := range [][2]string{{"<!--", "-->"}, {"<", ">"}} {
		var kept []byte
		for {
			before, rest, opens := strings.Cut(text, pair[0])
			_, after, closes := strings.Cut(rest, pair[1])
			if !opens || !closes {
				break
			}
			kept = append(kept, before...)
			text = after
		}
		text = string(kept) + text
	}
	return html.UnescapeString(strings.Join(strings.FieldsFunc(text, py.IsSpace), " "))
}

func xmlattr(c *Call) Value {
	var out []byte
	for key, value := range py.AsDict(c.Self).All() {
		if value == nil || py.IsUndefined(value) {
			continue
		}
		if strings.ContainsAny(py.AsText(key), " \t\n\r\f\v/>=") {
			py.Fail("%s cannot be the name of an attribute", c.Repr(key))
		}
		out = c.Grow(out, " "+c.escapeHTML(key)+`="`+c.escapeHTML(value)+`"`)
	}
	if !py.Truth(c.Or(0, true)) {
		return strings.TrimPrefix(string(out), " ")
	}
	return string(out)
}

func urlencode(c *Call) Value {
	escape := func(v Value) string {
		text := c.Text(v)
		c.Budget().Reserve(3 * len(text))
		return url.QueryEscape(text)
	}
	var pairs []Value
	switch v := c.Self.(type) {
	case *py.Dict:
		pairs = c.Pairs(v)
	case *py.List, *py.Range:
		pairs = c.Items(v)
	default:
		return strings.NewReplacer("+", "%20", "%2F", "/").Replace(escape(v))
	}
	return c.Join("&", pairs, func(pair Value) string {
		if c.Len(pair) != 2 {
			py.Fail("a query is made of pairs")
		}
		return c.Join("=", c.Items(pair), escape)
	})
}
