package rules

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
)

func autoscalingRules() table {
	const v2 = "autoscaling/v2."
	sources := []check{needs("type", oneOf("Resource ContainerResource Pods Object External"))}
	for name := range strings.FieldsSeq("Resource ContainerResource Pods Object External") {
		sources = append(sources, exactlyWhen(strings.ToLower(name[:1])+name[1:], "type", name))
	}
	return table{
		"autoscaling.HorizontalPodAutoscalerSpec " + v2 + "HorizontalPodAutoscalerSpec": {
			needs("maxReplicas", atLeast(1)),
			notAbove("minReplicas", "maxReplicas"),
			at("targetCPUUtilizationPercentage", atLeast(1)),
			at("minReplicas", relaxedBy("HPAScaleToZero", atLeast(1), atLeast(0))),
			gated("HPAScaleToZero", when(field.Is("minReplicas", "0"), scalesFromZero)),
			since(34, at("scaleTargetRef", when(
				field.IsNot("kind", "ReplicationController"),
				needs(
					"apiVersion",
					format(invalidValue, "a group and a version, such as apps/v1", func(text string) bool {
						return strings.Index(text, "/") > 0
					}),
				),
			))),
		},
		"autoscaling.CrossVersionObjectReference " + v2 + "CrossVersionObjectReference": {
			needs("kind name", pathSegment),
		},

		v2 + "MetricSpec":       sources,
		v2 + "MetricIdentifier": {needs("name", pathSegment)},
		v2 + "MetricTarget": {
			needs("type", oneOf("Utilization Value AverageValue")),
			at("value averageValue", positive),
			at("averageUtilization", atLeast(1)),
		},
		v2 + "ResourceMetricSource " + v2 + "ContainerResourceMetricSource": {
			required("name"),
			at("target", exactlyOne("averageUtilization averageValue")),
		},
		v2 + "ContainerResourceMetricSource": {
			needs("container", dnsLabel),
			at("name", resourceName("cpu memory ephemeral-storage")),
		},
		v2 + "PodsMetricSource":     {required("target.averageValue")},
		v2 + "ObjectMetricSource":   {at("target", atLeastOne("value averageValue"))},
		v2 + "ExternalMetricSource": {at("target", exactlyOne("value averageValue"))},
		v2 + "HPAScalingRules": {
			at("stabilizationWindowSeconds", between(0, 3600)),
			at("tolerance", notNegative),
			at("selectPolicy", oneOf("Max Min Disabled")),
		},
		v2 + "HPAScalingPolicy": {
			needs("type", oneOf("Pods Percent")),
			needs("value", atLeast(1)),
			needs("periodSeconds", between(1, 1800)),
		},
	}
}

// scalesFromZero needs a metric that can be measured while there is no pod.
func scalesFromZero(spec *place) {
	metrics := spec.node.Get("metrics")
	inAnnotation := spec.object.Root.Get("metadata", "annotations", "autoscaling.alpha.kubernetes.io/metrics")
	if inAnnotation == nil && !field.HasPlaceholder(metrics) &&
		!slices.ContainsFunc(metrics.Elements(), field.Is("type", "Object", "External")) {
		spec.get("minReplicas").refuse(conflictingFields, "is 0, which needs a metric of type Object or External")
	}
}
