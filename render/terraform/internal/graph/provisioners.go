package graph

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/clustertool"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// provisionerUse says what a provisioner of the instance runs that may change a cluster, or returns "".
func (i *instance) provisionerUse() string {
	for _, body := range config.Nested(i.block.Body, "provisioner") {
		if body.Attributes["script"] != nil || body.Attributes["scripts"] != nil {
			return "a script"
		}
		if to := body.Attributes["destination"]; to != nil &&
			slices.ContainsFunc(i.module.sketch(to.Expr, i), clustertool.IsWatched) {
			return clustertool.WatchedWrite
		}
		var lines []string
		for _, name := range []string{"interpreter", "command", "inline"} {
			if attribute := body.Attributes[name]; attribute != nil {
				lines = append(lines, i.module.sketch(attribute.Expr, i)...)
			}
		}
		// An interpreter and its command make one command line. Without one, each is a script for the shell.
		for _, script := range append(lines, strings.Join(lines, " ")) {
			if use := commandUse(script); use != "" {
				return use
			}
		}
	}
	return ""
}

func commandUse(script string) string {
	for _, command := range clustertool.Split(script) {
		if use := command.Writes(); use != "" {
			return use
		}
		if command.Script() != "" {
			return "a script"
		}
	}
	return ""
}

// gap stands in a sketch for text that is not known.
const gap = render.PlaceholderPrefix + "value__"

// sketch returns the strings in the value of an expression, as far as they are known.
func (m *module) sketch(x hclsyntax.Expression, scope eval.Scope) (texts []string) {
	m.eval.Budget.Enter()
	defer m.eval.Budget.Leave()
	v := m.eval.Value(x, scope)
	if known, isKnown := m.run.known(v); isKnown {
		for _, part := range cty.DeepValues(known) {
			if part, _ := part.Unmark(); !part.IsNull() && part.Type().IsPrimitiveType() {
				text, _ := value.Text(part)
				texts = append(texts, text)
			}
		}
		return texts
	}
	switch x := x.(type) {
	case *syntax.OneLine:
		return m.sketch(x.Expression, scope)
	case *hclsyntax.TemplateExpr:
		var text strings.Builder
		for _, part := range x.Parts {
			text.WriteString(strings.Join(m.sketch(part, scope), "\n"))
			m.eval.CheckSize(text.Len())
		}
		return []string{text.String()}
	case *hclsyntax.TupleConsExpr:
		for _, item := range x.Exprs {
			texts = append(texts, m.sketch(item, scope)...)
		}
		return texts
	case *hclsyntax.ConditionalExpr:
		return append(m.sketch(x.TrueResult, scope), m.sketch(x.FalseResult, scope)...)
	}
	if next := m.follow(x); next != nil && !m.run.failed(v) {
		return m.sketch(next, scope)
	}
	return []string{gap}
}
