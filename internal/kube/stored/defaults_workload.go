package stored

import (
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

func workloadDefaults(r release) table {
	replicas := is("replicas", "1")
	history := is("revisionHistoryLimit", "10")
	rolling := is("type", `"RollingUpdate"`)
	isRolling := field.Is("type", "RollingUpdate")
	templateLabels := copies("metadata.labels", "spec.template.metadata.labels")
	const podsPolicy = `{"type": "Pods", "value": 4, "periodSeconds": 15}`
	const percentPolicy = `{"type": "Percent", "value": 100, "periodSeconds": 15}`
	return table{
		"apps.DeploymentSpec": {replicas, history, is("progressDeadlineSeconds", "600")},
		"apps.DeploymentStrategy": {
			rolling,
			when(isRolling, is("rollingUpdate.maxSurge", `"25%"`), is("rollingUpdate.maxUnavailable", `"25%"`)),
		},
		"apps.DaemonSetSpec": {history},
		"apps.DaemonSetUpdateStrategy": {
			rolling,
			when(isRolling, is("rollingUpdate.maxSurge", "0"), is("rollingUpdate.maxUnavailable", "1")),
		},
		"apps.StatefulSetSpec": {
			replicas,
			history,
			is("podManagementPolicy", `"OrderedReady"`),
			is("persistentVolumeClaimRetentionPolicy.whenDeleted", `"Retain"`),
			is("persistentVolumeClaimRetentionPolicy.whenScaled", `"Retain"`),
			each("volumeClaimTemplates[]", discards("apiVersion"), discards("kind")),
		},
		"apps.StatefulSetUpdateStrategy": {
			when(field.Lacks("type"), is("rollingUpdate", "{}")),
			droppedOnlyIf(field.Has("rollingUpdate"), rolling),
			when(isRolling, each(
				"rollingUpdate",
				is("partition", "0"),
				r.gated("MaxUnavailableStatefulSet", is("maxUnavailable", "1")),
			)),
		},
		"apps.ReplicaSetSpec":       {replicas},
		"ReplicationController":     {templateLabels},
		"ReplicationControllerSpec": {replicas, copies("selector", "template.metadata.labels")},

		// These are not the spec's own, because a CronJob's template gets none of them.
		"batch.Job": {
			templateLabels,
			each(
				"spec",
				when(field.All(field.IsNot("manualSelector", "true"), selectsAll), discards("selector")),
				when(field.Lacks("parallelism"), is("completions", "1")),
				droppedOnlyIf(field.Has("completions"), is("parallelism", "1")),
				when(field.Lacks("backoffLimitPerIndex"), is("backoffLimit", "6")),
				when(field.Has("backoffLimitPerIndex"), is("backoffLimit", "2147483647")),
				r.gated(
					"JobPodReplacementPolicy",
					when(field.Lacks("podFailurePolicy"), is("podReplacementPolicy", `"TerminatingOrFailed"`)),
					when(field.Has("podFailurePolicy"), is("podReplacementPolicy", `"Failed"`)),
				),
				is("completionMode", `"NonIndexed"`),
				is("suspend", "false"),
				r.since(29, is("manualSelector", "false")),
			),
		},
		"batch.PodFailurePolicyOnPodConditionsPattern": {is("status", `"True"`)},
		"batch.CronJobSpec": {
			is("concurrencyPolicy", `"Allow"`),
			is("suspend", "false"),
			is("successfulJobsHistoryLimit", "3"),
			is("failedJobsHistoryLimit", "1"),
		},

		"autoscaling.HorizontalPodAutoscalerSpec": {is("minReplicas", "1")},
		"autoscaling/v2.HorizontalPodAutoscalerSpec": {
			is("minReplicas", "1"),
			is("metrics",
				`[{"type": "Resource", "resource": {"name": "cpu",
				"target": {"type": "Utilization", "averageUtilization": 80}}}]`),
		},
		"autoscaling/v2.HorizontalPodAutoscalerBehavior": {
			is("scaleUp.selectPolicy", `"Max"`),
			is("scaleUp.stabilizationWindowSeconds", "0"),
			sortedAs(is("scaleUp.policies", `[`+podsPolicy+`, `+percentPolicy+`]`),
				is("scaleUp.policies", `[`+percentPolicy+`, `+podsPolicy+`]`)),
			is("scaleDown.selectPolicy", `"Max"`),
			is("scaleDown.policies", `[`+percentPolicy+`]`),
		},
	}
}

func selectsAll(spec *manifest.Node) bool { return spec.Get("selector").Equal(manifest.NewMap()) }
