package supplied

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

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

// source is the entry of a file, or the flag, that supplies an address.
type source struct {
	name     string
	variable Variable
	// path leads from its value to that of the address.
	path []string
}

func (s *source) below(step string) *source {
	if s == nil {
		return nil
	}
	return &source{name: s.name, variable: s.variable, path: append(slices.Clip(s.path), step)}
}

// Origin returns the value at the address as a variable, in a traced run. Marked is that value with its protection.
func (v View) Origin(c *value.Context, parser *syntax.Parser, address string, marked cty.Value) *trace.Origin {
	variable := &trace.Origin{Kind: trace.Variable, Name: address, Note: "state", Convert: value.Converter(marked)}
	if v.source == nil {
		return variable
	}
	written := v.source.variable.Origin(c, parser, v.source.name)
	for _, step := range v.source.path {
		if written.Part != nil && written.Part(step) != nil {
			written = written.Part(step)
		}
	}
	variable.Note = ""
	variable.At = written.At
	variable.Inputs = []*trace.Origin{written}
	return variable
}
