package templar

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

// PythonLiteral is Python's ast.literal_eval, which may also know the three words of JSON.
func PythonLiteral(text string, json bool, limits budget.Limits) (v py.Value, valid bool) {
	template, err := syntax.ParseExpression(syntax.Source{Text: respell(text)}, syntax.DefaultSettings(), limits)
	if err != nil {
		return nil, false
	}
	valid = true
	var convert func(e syntax.Expr) py.Value
	convert = func(e syntax.Expr) py.Value {
		written := template.Text[e.Where().Start:e.Where().End]
		switch e := e.(type) {
		case *syntax.Literal:
			valid = valid && written != "none" && !strings.Contains(written, "\n") &&
				(json || written != "true" && written != "false")
			return e.Value
		case *syntax.Unary:
			if _, ok := e.Operand.(*syntax.Literal); ok && e.Operator != "not" {
				if n, ok := py.ParseInt(written, 0); ok {
					return n
				}
				if f, ok := py.ParseFloat(written); ok {
					return f
				}
			}
		case *syntax.Sequence:
			list := &py.List{Tuple: e.Tuple}
			for _, item := range e.Items {
				list.Append(convert(item))
			}
			return list
		case *syntax.Dict:
			dict := &py.Dict{}
			for i := range e.Keys {
				if key := convert(e.Keys[i]); py.Is[*py.List](key) || py.Is[*py.Dict](key) {
					valid = false
				} else {
					dict.Set(key, convert(e.Values[i]))
				}
			}
			return dict
		}
		valid = valid && json && written == "null"
		return nil
	}
	v = convert(template.Body[0].(*syntax.Print).Value)
	return v, valid
}

// respell gives the literals that only Python has the form that Jinja reads: .5, 5., u'x' and r'x'.
func respell(text string) string {
	out := make([]byte, 0, len(text))
	among := func(i int, set string) bool { return 0 <= i && i < len(text) && strings.IndexByte(set, text[i]) >= 0 }
	const digits = "0123456789"
	var quote byte
	raw := false
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case quote != 0 && c == '\\' && i+1 < len(text):
			i++
			if raw {
				out = append(out, c, c)
			}
			if !raw || among(i, `\'"`) {
				out = append(out, c)
			}
			out = append(out, text[i])
		case quote != 0:
			out = append(out, c)
			if c == quote {
				quote = 0
				raw = false
			}
		case c == '"' || c == '\'':
			out = append(out, c)
			quote = c
		case among(i, "uUrR") && among(i+1, `'"`) && (i == 0 || among(i-1, " \t\n([{,:")):
			raw = among(i, "rR")
		case c == '.' && among(i+1, digits) && !among(i-1, digits):
			out = append(out, "0."...)
		case c == '.' && among(i-1, digits) && !among(i+1, digits):
			out = append(out, ".0"...)
		default:
			out = append(out, c)
		}
	}
	return string(out)
}
