package graph

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// checkLater queues validation or precondition blocks. One whose condition is unknown passes.
func (m *module) checkLater(rules []*hclsyntax.Body, scope eval.Scope, what string) {
	for _, rule := range rules {
		condition := rule.Attributes["condition"]
		if condition == nil {
			continue
		}
		m.run.checks = append(m.run.checks, func() {
			holds := m.eval.Typed(condition, scope, cty.Bool)
			bare, marks := holds.Unmark()
			switch {
			case !bare.IsKnown() && !m.run.lacks(holds):
				m.reportFailures(holds)
			case bare.IsKnown() && bare.False() && len(value.Causes(marks)) == 0:
				m.run.addDiagnostic(render.Errorf(syntax.Range(condition.Expr.Range()), render.CodeEvaluation,
					"%s fails: %s", what, m.errorMessage(rule, scope)))
			}
		})
	}
}

func (m *module) reportFailures(v cty.Value) {
	for _, cause := range value.Causes(m.eval.Marks(v)) {
		if len(cause.Failures) > 0 {
			m.run.report(cty.DynamicVal.Mark(cause))
		}
	}
}

func (m *module) errorMessage(rule *hclsyntax.Body, scope eval.Scope) string {
	if attribute := rule.Attributes["error_message"]; attribute != nil {
		message, marks := m.eval.Typed(attribute, scope, cty.String).Unmark()
		if value.MarksOf(marks).Has(rendered.Protected) {
			return "its message is not shown, because it has a sensitive value"
		}
		if message.IsKnown() && !message.IsNull() {
			return strings.TrimSpace(message.AsString())
		}
	}
	return "its condition is false"
}
