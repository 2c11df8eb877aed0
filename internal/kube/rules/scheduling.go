package rules

import (
	"math"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
)

func schedulingRules() table {
	return table{
		"Toleration": {
			at("key", labelKey),
			at("operator", oneOfGated("Equal Exists", "TaintTolerationComparisonOperators", "Lt Gt")),
			at("effect", taintEffect),
			when(field.All(field.Lacks("key"), field.IsNot("operator", "Exists")), func(p *place) {
				p.get("operator").refuse(conflictingFields, "must be Exists when there is no key")
			}),
			when(field.Is("operator", "Exists"), forbidden("value", "with Exists")),
			at("value", labelValue),
			onlyWhen("tolerationSeconds", "effect", "NoExecute"),
		},
		"Taint":    {needs("key", labelKey), at("value", labelValue), needs("effect", taintEffect)},
		"NodeSpec": {unique("taints[]", "key", "effect"), at("podCIDR", cidr), at("podCIDRs", afterFirst(cidr))},
		"NodeSelector": {
			required("nodeSelectorTerms"),
			since(33, at("nodeSelectorTerms[].matchExpressions[].values[]", labelValue)),
		},
		"NodeSelectorTerm": {
			at(
				"matchExpressions[]",
				needs("key", labelKey),
				needs("operator", oneOf("In NotIn Exists DoesNotExist Gt Lt")),
				valuesFitOperator(),
				when(field.Is("operator", "Gt", "Lt"), needs("values", atMost(1))),
			),
			at(
				"matchFields[]",
				needs("key", oneOf("metadata.name")),
				needs("operator", oneOf("In NotIn")),
				needs("values", atMost(1), at("[]", subdomain)),
			),
		},
		"PreferredSchedulingTerm WeightedPodAffinityTerm": {needs("weight", between(1, 100))},
		"PodAffinityTerm": {
			needs("topologyKey", labelKey),
			at("namespaces[]", dnsLabel),
			at("matchLabelKeys[] mismatchLabelKeys[]", labelKey),
			when(field.Lacks("labelSelector"), forbidden("matchLabelKeys mismatchLabelKeys", "without labelSelector")),
		},
		"TopologySpreadConstraint": {
			needs("maxSkew", atLeast(1)),
			required("topologyKey"),
			needs("whenUnsatisfiable", oneOf("DoNotSchedule ScheduleAnyway")),
			at("minDomains", atLeast(1)),
			onlyWhen("minDomains", "whenUnsatisfiable", "DoNotSchedule"),
			at("nodeAffinityPolicy nodeTaintsPolicy", oneOf("Honor Ignore")),
			at("matchLabelKeys[]", labelKey),
			when(field.Lacks("labelSelector"), forbidden("matchLabelKeys", "without labelSelector")),
		},
		"scheduling.PriorityClass": {
			at("preemptionPolicy", oneOf("PreemptLowerPriority Never")),
			when(
				field.IsNot("metadata.name", "system-node-critical", "system-cluster-critical"),
				at("value", between(math.MinInt32, 1e9)),
				at(
					"metadata.name",
					format(invalidName, "free of the prefix system-", func(name string) bool {
						return !strings.HasPrefix(name, "system-")
					}),
				),
			),
		},
		"node.RuntimeClass": {
			needs("handler", dnsLabel),
			at("overhead.podFixed", containerResources),
			at("scheduling.nodeSelector", labels),
			unique("scheduling.tolerations[]"),
		},
	}
}

func taintEffect(p *place) { oneOf("NoSchedule PreferNoSchedule NoExecute")(p) }
