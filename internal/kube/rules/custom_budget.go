package rules

import "github.com/kubeplain/kubeplain/internal/manifest"

// Err returns the limit that the checks have passed, if any. From then on their findings are of no use.
func (c *Custom) Err() error { return c.spent }

// afford charges for work, in units of one look at a node, and reports whether it may be done.
func (c *Custom) afford(looks int) bool {
	const looksInStep = 4
	if c.spent == nil {
		c.spent = c.Budget.ChargeStep(1 + looks/looksInStep)
	}
	return c.spent == nil
}

// findingCost is the work of wording a finding.
const findingCost = 100

// cost is the work of holding a value to a schema, without that for the values in it.
func cost(node, s *manifest.Node) int {
	looks := 10 + len(s.Fields) + len(node.Text)*(1+len(s.Get("pattern").Str())/8)/8
	looks += (len(node.Fields) + len(node.Items)) * (2 + len(s.Get(listMapKeys).Elements()))
	looks += len(s.Get("properties").Entries()) + 4*len(s.Get("required").Elements())
	if enum := s.Get("enum"); enum != nil {
		looks += node.Size().Nodes + int(enum.Size().Memory()/64)
	}
	return looks
}
