package graph

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubeplain/kubeplain/render/terraform/internal/supplied"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
)

// move is a moved block, with addresses that start at the root module.
type move struct{ from, to string }

// moves returns the moved blocks of a module and of those that call it.
func (m *module) moves() (moves []move) {
	for outer := m; outer != nil; outer = outer.parent() {
		for _, block := range outer.config.Moved {
			from := addressIn(block.Body.Attributes["from"])
			to := addressIn(block.Body.Attributes["to"])
			if from != "" && to != "" {
				moves = append(moves, move{outer.place.attribute(from).address, outer.place.attribute(to).address})
			}
		}
	}
	return moves
}

func addressIn(attribute *hclsyntax.Attribute) string {
	if attribute == nil {
		return ""
	}
	reference, _ := hcl.AbsTraversalForExpr(attribute.Expr) // what is no address moves nothing
	return syntax.PrintTraversal(reference)
}

// followMoves returns the place of a resource instance with what the state has under an earlier address of it.
func (m *module) followMoves(p place) place {
	instances := m.run.sources.Fallback.Instances.ByAddress
	if len(instances) == 0 || instances[p.address] != nil {
		return p
	}
	moves := m.moves()
	// Each move counts once on a way, for one that adds an index would match again.
	var search func(address string, used map[move]bool) *supplied.Instance
	search = func(address string, used map[move]bool) *supplied.Instance {
		for _, next := range moves {
			m.eval.Budget.Step()
			rest, matches := strings.CutPrefix(address, next.to)
			if !matches || used[next] || rest != "" && rest[0] != '.' && rest[0] != '[' {
				continue
			}
			used[next] = true
			if found := instances[next.from+rest]; found != nil {
				return found
			}
			if found := search(next.from+rest, used); found != nil {
				return found
			}
		}
		return nil
	}
	if found := search(p.address, map[move]bool{}); found != nil {
		p.fallback = supplied.ViewOf(found.Value)
	}
	return p
}
