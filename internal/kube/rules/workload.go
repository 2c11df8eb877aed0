package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

func workloadRules() table {
	return table{
		"apps.DeploymentSpec apps.DaemonSetSpec apps.StatefulSetSpec apps.ReplicaSetSpec ReplicationControllerSpec": {
			at("selector", selectsSomething), selectsTemplate, at("replicas minReadySeconds", atLeast(0)),
			at("template.spec", at("restartPolicy", oneOf("Always")), forbidden("activeDeadlineSeconds", "in a pod that runs for good")),
		},
		"apps.DeploymentSpec apps.DaemonSetSpec apps.StatefulSetSpec apps.ReplicaSetSpec": {required("selector")},

		"ReplicationControllerSpec": {required("template"), when(field.Not(field.HasPlaceholder), required("selector"))},
		"apps.DeploymentSpec": {at("revisionHistoryLimit progressDeadlineSeconds", atLeast(0)), func(p *place) {
			ready, _ := p.node.Get("minReadySeconds").Int()
			at("progressDeadlineSeconds", when(func(deadline *manifest.Node) bool { seconds, _ := deadline.Int(); return seconds <= ready },
				func(deadline *place) { deadline.mustBe(outOfRange, "more than minReadySeconds") }))(p)
		}},
		"apps.DeploymentStrategy": {at("type", oneOf("RollingUpdate Recreate")), onlyWhen("rollingUpdate", "type", "RollingUpdate")},
		"apps.RollingUpdateDeployment": {
			at("maxUnavailable", share), at("maxSurge", countOrPercent), when(field.All(isZero("maxUnavailable"), isZero("maxSurge")), cannotRoll),
		},
		"apps.DaemonSetSpec": {at("revisionHistoryLimit", atLeast(0))},
		"apps.DaemonSetUpdateStrategy": {at("type", oneOf("RollingUpdate OnDelete")), when(field.Is("type", "RollingUpdate"), at("rollingUpdate",
			at("maxUnavailable maxSurge", share), when(field.All(isZero("maxUnavailable"), isZero("maxSurge")), cannotRoll),
			when(field.All(isAboveZero("maxUnavailable"), isAboveZero("maxSurge")), func(p *place) {
				p.get("maxSurge").refuse(conflictingFields, "must be 0 unless maxUnavailable is").Hint = "set maxUnavailable to 0; its default is 1"
			}),
		))},
		"apps.StatefulSetSpec": {
			at("podManagementPolicy", oneOf("OrderedReady Parallel")), at("ordinals.start", atLeast(0)), since(33, at("serviceName", dnsLabel)),
			at("persistentVolumeClaimRetentionPolicy{}", oneOf("Retain Delete")),
			at("template.spec", asControllerMakesIt),
		},
		"apps.StatefulSetUpdateStrategy": {
			at("type", oneOf("RollingUpdate OnDelete")), onlyWhen("rollingUpdate", "type", "RollingUpdate"), at("rollingUpdate.partition", atLeast(0)),
		},
		"apps.ControllerRevision": {required("data"), at("revision", atLeast(0))},
		"policy.PodDisruptionBudgetSpec": {
			atMostOne("minAvailable maxUnavailable"), at("minAvailable maxUnavailable", share),
			at("unhealthyPodEvictionPolicy", oneOf("IfHealthyBudget AlwaysAllow")),
		},
	}
}

// asControllerMakesIt gives a StatefulSet's pod its claims as volumes, and takes out what the controller overwrites.
// It runs before the pod's own checks.
func asControllerMakesIt(pod *place) {
	pod.node.Delete("hostname")
	pod.node.Delete("subdomain")
	claims, volumes := pod.parent.parent.get("volumeClaimTemplates"), pod.get("volumes")
	if claims.node == nil || pod.node.Kind != manifest.Map || volumes.isUnknown() {
		return
	}
	names := map[string]*manifest.Node{}
	if !gather(claims.parent.node, "volumeClaimTemplates[].metadata.name", names) {
		pod.node.Set("volumes", manifest.NewString(render.PlaceholderPrefix))
		return
	}
	list := slices.DeleteFunc(volumes.node.Elements(), func(volume *manifest.Node) bool {
		return names[volume.Get("name").Str()] != nil
	})
	for _, name := range slices.Sorted(maps.Keys(names)) {
		volume := field.FromJSON(`{"persistentVolumeClaim": {"claimName": "own"}}`)
		volume.Set("name", manifest.NewString(name).From(names[name]))
		list = append(list, volume)
	}
	pod.node.Set("volumes", manifest.NewList(list...))
}

func isZero(path string) field.Condition {
	return func(node *manifest.Node) bool { amount, ok := amountOf(node.Get(path)); return ok && amount == 0 }
}

func isAboveZero(path string) field.Condition {
	return func(node *manifest.Node) bool { amount, ok := amountOf(node.Get(path)); return ok && amount > 0 }
}

func cannotRoll(p *place) {
	p.get("maxUnavailable").refuse(conflictingFields, "must not be 0 when maxSurge is 0")
}

func autoscalingRules() table {
	const v2 = "autoscaling/v2."
	sources := []check{needs("type", oneOf("Resource ContainerResource Pods Object External"))}
	for name := range strings.FieldsSeq("Resource ContainerResource Pods Object External") {
		sources = append(sources, exactlyWhen(strings.ToLower(name[:1])+name[1:], "type", name))
	}
	return table{
		"autoscaling.HorizontalPodAutoscalerSpec " + v2 + "HorizontalPodAutoscalerSpec": {
			needs("maxReplicas", atLeast(1)), notAbove("minReplicas", "maxReplicas"), at("targetCPUUtilizationPercentage", atLeast(1)),
			before(35, at("minReplicas", atLeast(1))),
			since(34, at("scaleTargetRef", when(field.IsNot("kind", "ReplicationController"),
				needs("apiVersion", format(invalidValue, "a group and a version, such as apps/v1", func(text string) bool { return strings.Index(text, "/") > 0 }))))),
		},
		"autoscaling.CrossVersionObjectReference " + v2 + "CrossVersionObjectReference": {needs("kind name", pathSegment)},

		v2 + "MetricSpec":       sources,
		v2 + "MetricIdentifier": {needs("name", pathSegment)},
		v2 + "MetricTarget": {
			needs("type", oneOf("Utilization Value AverageValue")), at("value averageValue", positive), at("averageUtilization", atLeast(1)),
		},
		v2 + "ResourceMetricSource " + v2 + "ContainerResourceMetricSource": {
			required("name"), at("target", exactlyOne("averageUtilization averageValue")),
		},
		v2 + "ContainerResourceMetricSource": {needs("container", dnsLabel), at("name", resourceName("cpu memory ephemeral-storage"))},
		v2 + "PodsMetricSource":              {required("target.averageValue")},
		v2 + "ObjectMetricSource":            {at("target", atLeastOne("value averageValue"))},
		v2 + "ExternalMetricSource":          {at("target", exactlyOne("value averageValue"))},
		v2 + "HPAScalingRules":               {at("stabilizationWindowSeconds", between(0, 3600)), at("selectPolicy", oneOf("Max Min Disabled"))},
		v2 + "HPAScalingPolicy": {
			needs("type", oneOf("Pods Percent")), needs("value", atLeast(1)), needs("periodSeconds", between(1, 1800)),
		},
	}
}
