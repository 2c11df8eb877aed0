package filters

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func urlFilters() []*builtin {
	return jinja.AllOf(render.ShapeText,
		jinja.Define("urlsplit", "query?", "The parts of a URL, or one of them.", func(c *call) value {
			parts := splitURL(py.AsText(c.Self)).parts()
			if !c.Flag(0) {
				return parts
			}
			return entry(c, parts, c.Arg(0))
		}),
		jinja.Define("urldecode", "", "Without the quoting of a URL.", decodeURL),
	)
}

func urlTests() []*builtin {
	hasScheme := func(c *call, u url) bool { return !c.Flag(0) || c.Contains(c.Arg(0), u.scheme) }
	is := func(name, parameters, summary string, holds func(*call, url) bool) *builtin {
		return jinja.Define(name, parameters, summary, func(c *call) value {
			text, ok := c.Self.(string)
			return ok && holds(c, splitURL(text))
		})
	}
	return []*builtin{
		is("uri", "schemes?", "A URI, with one of the schemes.", hasScheme),
		is("url", "schemes?", "A URI with a host, or of a file.", func(c *call, u url) bool {
			return hasScheme(c, u) && (u.netloc != "" || u.scheme == "file")
		}),
		is("urn", "", "A URI of the scheme `urn`.", func(_ *call, u url) bool { return u.scheme == "urn" }),
	}
}

// url is the result of Python's urlsplit, which unlike net/url refuses and decodes nothing.
type url struct {
	scheme   string
	netloc   string
	path     string
	query    string
	fragment string
}

func splitURL(text string) (u url) {
	text = strings.TrimLeftFunc(strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(text), func(c rune) bool {
		return c <= ' '
	})
	scheme, rest, found := strings.Cut(text, ":")
	scheme = strings.ToLower(scheme)
	if found && scheme >= "a" && strings.Trim(scheme, "abcdefghijklmnopqrstuvwxyz0123456789+-.") == "" {
		u.scheme = scheme
		text = rest
	}
	text, u.fragment, _ = strings.Cut(text, "#")
	u.path, u.query, _ = strings.Cut(text, "?")
	if rest, ok := strings.CutPrefix(u.path, "//"); ok {
		u.netloc, _, _ = strings.Cut(rest, "/")
		u.path = rest[len(u.netloc):]
	}
	return u
}

func (u url) parts() *py.Dict {
	var username, password, hostname, port value
	at := strings.LastIndexByte(u.netloc, '@')
	if at >= 0 {
		name, secret, hasSecret := strings.Cut(u.netloc[:at], ":")
		username = name
		if hasSecret {
			password = secret
		}
	}
	host, digits, _ := strings.Cut(u.netloc[at+1:], ":")
	if _, bracketed, ok := strings.Cut(u.netloc[at+1:], "["); ok {
		host, digits, _ = strings.Cut(bracketed, "]")
		_, digits, _ = strings.Cut(digits, ":")
	}
	if host != "" {
		hostname = py.Lower(host)
	}
	if digits != "" {
		if strings.Trim(digits, "0123456789") != "" || py.ToInt(digits) > 65535 {
			py.Fail("the port of the URL is not a number up to 65535")
		}
		port = py.ToInt(digits)
	}
	return py.DictOf("fragment", u.fragment, "hostname", hostname, "netloc", u.netloc, "password", password, "path",
		u.path,
		"port", port, "query", u.query, "scheme", u.scheme, "username", username)
}

func decodeURL(c *call) value {
	parts := strings.Split(c.Replace(py.AsText(c.Self), "+", " ", -1), "%")
	out := []byte(parts[0])
	for _, part := range parts[1:] {
		if decoded, err := hex.DecodeString(part[:min(2, len(part))]); err == nil && len(decoded) == 1 {
			out = append(append(out, decoded...), part[2:]...)
		} else {
			out = append(append(out, '%'), part...)
		}
	}
	return validUTF8(out)
}

// validUTF8 returns the text with U+FFFD for each byte that is not UTF-8, but only one for a character that is cut
// short.
func validUTF8(data []byte) string {
	var text []byte
	for len(data) > 0 {
		c, size := utf8.DecodeRune(data)
		for c == utf8.RuneError && size < len(data) && !utf8.FullRune(data[:size+1]) {
			size++
		}
		text = utf8.AppendRune(text, c)
		data = data[size:]
	}
	return string(text)
}
