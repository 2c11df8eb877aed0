package graph

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/resources"
	"github.com/kubeplain/kubeplain/render/terraform/internal/supplied"
)

// plannedInput lays the value that a plan was made with over a variable's default. Where a source of the module says
// otherwise, that source wins, for it may have been edited since.
func (m *module) plannedInput(block *config.Block, given supplied.Variable, found bool) (supplied.Variable, bool) {
	planned, isPlanned := m.run.sources.Fallback.Planned[block.Name]
	if !isPlanned || m.caller != nil {
		return given, found
	}
	if !found {
		return planned, true
	}
	_, isFlag := m.run.sources.Given.Variables[block.Name]
	if !isFlag && !given.Raw && given.Value.IsWhollyKnown() && !sameValue(given.Value, planned.Value) {
		m.run.addDiagnostic(&render.Diagnostic{
			Severity: render.Warning,
			Code:     codePlanDiffers,
			Range:    block.Range,
			Message:  "the plan was made with another value of var." + block.Name + " than that of " + given.Source,
			Hint:     "to use the plan's, pass the same --var and --var-file as to the plan",
		})
	}
	return given, true
}

const codePlanDiffers = "plan-differs"

// sameValue reports whether two values are the same once their scalars are text.
func sameValue(a, b cty.Value) bool {
	trees := []*manifest.Node{resources.Tree(a, resources.Origin{}), resources.Tree(b, resources.Origin{})}
	for _, tree := range trees {
		tree.Walk(func(node *manifest.Node) {
			if node.Kind == manifest.Number || node.Kind == manifest.Bool {
				node.Kind = manifest.String
			}
		})
	}
	return trees[0].Equal(trees[1])
}
