package rules

import (
	"maps"
	"slices"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

func workloadRules() table {
	return table{
		"apps.DeploymentSpec apps.DaemonSetSpec apps.StatefulSetSpec apps.ReplicaSetSpec ReplicationControllerSpec": {
			at("selector", selectsSomething),
			selectsTemplate,
			at("replicas minReadySeconds", atLeast(0)),
			at(
				"template.spec",
				at("restartPolicy", oneOf("Always")),
				forbidden("activeDeadlineSeconds", "in a pod that keeps running"),
			),
		},
		"apps.DeploymentSpec apps.DaemonSetSpec apps.StatefulSetSpec apps.ReplicaSetSpec": {required("selector")},

		"ReplicationControllerSpec": {
			required("template"),
			when(field.Not(field.HasPlaceholder), required("selector")),
		},
		"apps.DeploymentSpec": {
			at("revisionHistoryLimit progressDeadlineSeconds", atLeast(0)),
			func(p *place) {
				ready, _ := p.node.Get("minReadySeconds").Int()
				at(
					"progressDeadlineSeconds",
					when(
						func(deadline *manifest.Node) bool {
							seconds, _ := deadline.Int()
							return seconds <= ready
						},
						func(deadline *place) { deadline.mustBe(outOfRange, "more than minReadySeconds") },
					),
				)(p)
			},
		},
		"apps.DeploymentStrategy": {
			at("type", oneOf("RollingUpdate Recreate")),
			onlyWhen("rollingUpdate", "type", "RollingUpdate"),
		},
		"apps.RollingUpdateDeployment": {
			at("maxUnavailable", boundedCountOrPercent),
			at("maxSurge", countOrPercent),
			when(field.All(isZero("maxUnavailable"), isZero("maxSurge")), refuseStalledRollout),
		},
		"apps.DaemonSetSpec": {at("revisionHistoryLimit", atLeast(0))},
		"apps.DaemonSetUpdateStrategy": {
			at("type", oneOf("RollingUpdate OnDelete")),
			when(field.Is("type", "RollingUpdate"), at(
				"rollingUpdate",
				at("maxUnavailable maxSurge", boundedCountOrPercent),
				when(field.All(isZero("maxUnavailable"), isZero("maxSurge")), refuseStalledRollout),
				when(field.All(isAboveZero("maxUnavailable"), isAboveZero("maxSurge")), func(p *place) {
					p.get("maxSurge").refuse(conflictingFields, "must be 0 unless maxUnavailable is").
						withHint("set maxUnavailable to 0; its default is 1")
				}),
			)),
		},
		"apps.StatefulSetSpec": {
			at("podManagementPolicy", oneOf("OrderedReady Parallel")),
			at("ordinals.start", atLeast(0)),
			since(33, at("serviceName", dnsLabel)),
			at("persistentVolumeClaimRetentionPolicy{}", oneOf("Retain Delete")),
			at("template.spec", addControllerFields),
		},
		"apps.StatefulSetUpdateStrategy": {
			at("type", oneOfGated("RollingUpdate OnDelete", "StatefulSetRecreateStrategy", "Recreate")),
			onlyWhen("rollingUpdate", "type", "RollingUpdate"),
			at("rollingUpdate.partition", atLeast(0)),
			at("rollingUpdate.maxUnavailable", boundedCountOrPercent),
			at("rollingUpdate", when(isZero("maxUnavailable"), func(p *place) {
				p.get("maxUnavailable").mustBe(outOfRange, "more than zero")
			})),
		},
		"apps.ControllerRevision": {required("data"), at("revision", atLeast(0))},
		"policy.PodDisruptionBudgetSpec": {
			atMostOne("minAvailable maxUnavailable"),
			at("minAvailable maxUnavailable", boundedCountOrPercent),
			at("unhealthyPodEvictionPolicy", oneOf("IfHealthyBudget AlwaysAllow")),
		},
	}
}

// addControllerFields gives a StatefulSet's pod its claims as volumes, and takes out what the controller overwrites.
// It runs before the pod's own checks.
func addControllerFields(pod *place) {
	pod.node.Delete("hostname")
	pod.node.Delete("subdomain")
	claims := pod.parent.parent.get("volumeClaimTemplates")
	volumes := pod.get("volumes")
	if claims.node == nil || pod.node.Kind != manifest.Map || volumes.isUnknown() {
		return
	}
	names := map[string]*manifest.Node{}
	if !collectNames(claims.parent.node, "volumeClaimTemplates[].metadata.name", names) {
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
	return func(node *manifest.Node) bool {
		amount, ok := amountOf(node.Get(path))
		return ok && amount == 0
	}
}

func isAboveZero(path string) field.Condition {
	return func(node *manifest.Node) bool {
		amount, ok := amountOf(node.Get(path))
		return ok && amount > 0
	}
}

func refuseStalledRollout(p *place) {
	p.get("maxUnavailable").refuse(conflictingFields, "must not be 0 when maxSurge is 0")
}
