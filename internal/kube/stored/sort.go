package stored

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// unordered has, for each struct, the lists whose order has no meaning. The server keeps the order of all lists, so
// this is a judgement: whatever is in doubt stays out.
var unordered = sync.OnceValue(func() map[string][]string {
	matching := []string{"apiGroups", "apiVersions", "operations", "resources", "resourceNames"}
	return map[string][]string{
		"PodSpec":                       {"volumes"},
		"Container":                     {"ports"},
		"Capabilities":                  {"add", "drop"},
		"NodeSelector":                  {"nodeSelectorTerms"},
		"NodeSelectorTerm":              {"matchExpressions", "matchFields"},
		"NodeSelectorRequirement":       {"values"},
		"meta.LabelSelector":            {"matchExpressions"},
		"meta.LabelSelectorRequirement": {"values"},
		"ServiceSpec":                   {"ports"},

		"autoscaling/v2.HorizontalPodAutoscalerSpec": {"metrics"},
		"autoscaling/v2.HPAScalingRules":             {"policies"},

		"rbac.Role":               {"rules"},
		"rbac.ClusterRole":        {"rules"},
		"rbac.RoleBinding":        {"subjects"},
		"rbac.ClusterRoleBinding": {"subjects"},
		"rbac.PolicyRule":         {"apiGroups", "nonResourceURLs", "resourceNames", "resources", "verbs"},

		"networking.NetworkPolicySpec":        {"egress", "ingress", "policyTypes"},
		"networking.NetworkPolicyIngressRule": {"from", "ports"},
		"networking.NetworkPolicyEgressRule":  {"ports", "to"},
		"networking.IPBlock":                  {"except"},

		"admissionregistration.RuleWithOperations":      matching,
		"admissionregistration.NamedRuleWithOperations": matching,
	}
})

// Sort puts the lists whose order has no meaning into one order. The keys of every map must be in order already.
func Sort(node *manifest.Node, t *schema.Type) {
	t.EachChild(node, Sort)
	if t.Shape == schema.Struct {
		for _, key := range unordered()[t.Name] {
			slices.SortStableFunc(node.Get(key).Elements(), compare)
		}
	}
}

// compare is a total order of values, in which numbers of one sign stand by size.
func compare(a, b *manifest.Node) int {
	if a.Kind == manifest.Number && b.Kind == manifest.Number && len(a.Text) != len(b.Text) {
		return cmp.Compare(len(a.Text), len(b.Text))
	}
	if order := cmp.Or(cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Text, b.Text)); order != 0 {
		return order
	}
	return cmp.Or(
		slices.CompareFunc(a.Items, b.Items, compare),
		slices.CompareFunc(a.Fields, b.Fields, func(a, b manifest.Field) int {
			if a.Key != b.Key {
				return strings.Compare(a.Key, b.Key)
			}
			return compare(a.Value, b.Value)
		}),
	)
}
