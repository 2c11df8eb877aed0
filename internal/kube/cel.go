package kube

import (
	"github.com/kubeplain/kubeplain/internal/kube/crd"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// CELRule identifies a rule that a CRD states in CEL, also across several readings of that CRD.
type CELRule struct {
	apiVersion string
	kind       string
	line       int
	expression string
}

// CELRules returns the rules that the server would evaluate for some of the objects. [Catalog.Validate] evaluates
// none of them.
func (c *Catalog) CELRules(objects []*manifest.Object) map[CELRule]bool {
	found := map[CELRule]bool{}
	seen := map[*manifest.Node]bool{}
	for _, object := range objects {
		openAPI := c.CustomSchema(object)
		if openAPI == nil {
			continue
		}
		root := object.Root.Clone()
		crd.Fill(root, openAPI)
		crd.EachCELRule(root, openAPI, func(rules *manifest.Node) {
			if seen[rules] {
				return
			}
			seen[rules] = true
			for _, rule := range rules.Elements() {
				found[CELRule{object.APIVersion(), object.Kind(), int(rule.Line), rule.Get("rule").Str()}] = true
			}
		})
	}
	return found
}
