package supplied

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// Origin returns where the value of the variable with a name is written, in a traced run.
func (v *Variable) Origin(c *value.Context, parser *syntax.Parser, name string) *trace.Origin {
	switch {
	case v.file == nil:
		return &trace.Origin{At: render.Range{File: "<--var " + name + ">"}, Convert: value.Converter(v.Value)}
	case strings.HasSuffix(strings.ToLower(v.file.Name), ".tfvars"):
		if body, err := parser.File(v.file.Name, v.file.Text); err == nil && body.Attributes[name] != nil {
			return c.Isolated(func() { eval.New(c, parser).Value(body.Attributes[name].Expr, eval.Constants{}) }).Last()
		}
	default:
		entries, _, _ := manifest.ReadFirstValue(c.Budget, rendered.FromFile(v.file.Name, v.file.Text))
		if entries.Get(name) != nil {
			return trace.Written(entries.Get(name))
		}
	}
	return &trace.Origin{At: render.Range{File: v.file.Name}, Convert: value.Converter(v.Value)}
}
