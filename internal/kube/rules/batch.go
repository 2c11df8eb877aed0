package rules

import (
	"strings"
	"time"
	_ "time/tzdata" // so that a zone is known on a machine that has none

	"github.com/kubeplain/kubeplain/internal/kube/field"
)

func batchRules() table {
	return table{
		"batch.Job": {
			at(
				"spec",
				when(field.Is("manualSelector", "true"), required("selector"), selectsTemplate),
				when(field.IsNot("manualSelector", "true"), at("selector.matchLabels{}", func(label *place) {
					if !strings.HasSuffix(label.key, "job-name") {
						label.refuse(invalidSelector, "is not the server's own selector").
							withHint("remove the selector, or set manualSelector: true")
					}
				})),
			),
			when(
				field.All(field.Lacks("spec.selector"), field.IsNot("spec.manualSelector", "true")),
				at("metadata.name", atMost(63)),
			),
			when(field.Is("spec.completionMode", "Indexed"), at("metadata.name", dnsLabel)),
		},
		"batch.CronJob batch/v1beta1.CronJob": {at("metadata.name", atMost(52))},
		"batch.JobSpec": {
			at(
				"parallelism completions activeDeadlineSeconds backoffLimit ttlSecondsAfterFinished "+
					"backoffLimitPerIndex maxFailedIndexes",
				atLeast(0),
			),
			at("template.spec.restartPolicy", func(p *place) {
				if p.node.Line == 0 && p.node.Text == "Always" { // the default
					p.refuse(requiredField, "is required in a Job").
						withHint("set it to OnFailure or Never")
				} else {
					oneOf("OnFailure Never")(p)
				}
			}),
			at("completionMode", oneOf("NonIndexed Indexed")),
			when(field.Is("completionMode", "Indexed"), required("completions"), at("parallelism", between(0, 1e5))),
			onlyWhen("backoffLimitPerIndex maxFailedIndexes successPolicy", "completionMode", "Indexed"),
			when(field.Has("maxFailedIndexes"), required("backoffLimitPerIndex")),
			notAbove("maxFailedIndexes", "completions"),
			at("podReplacementPolicy", oneOf("TerminatingOrFailed Failed")),
			at("managedBy", prefixedPath, atMost(63)),
			when(
				field.Has("podFailurePolicy"),
				at("podReplacementPolicy", oneOf("Failed")),
				at("template.spec.restartPolicy", oneOf("Never")),
			),
			gated("JobBackoffLimitPerIndex", when(
				field.Lacks("backoffLimitPerIndex"),
				at("podFailurePolicy.rules[].action", oneOf("FailJob Ignore Count")),
			)),
			refersTo("podFailurePolicy.rules[].onExitCodes.containerName",
				"template.spec.containers[].name template.spec.initContainers[].name", "container"),
		},
		"batch.PodFailurePolicy": {at("rules", atMost(20))},
		"batch.PodFailurePolicyRule": {
			needs("action", oneOf("FailJob FailIndex Ignore Count")),
			exactlyOne("onExitCodes onPodConditions"),
		},
		"batch.PodFailurePolicyOnExitCodesRequirement": {
			needs("operator", oneOf("In NotIn")),
			needs("values", atMost(255), ascending),
			when(
				field.Is("operator", "In"),
				at(
					"values[]",
					when(field.Is("", "0"), func(p *place) {
						p.mustBe(outOfRange, "another code, since 0 is success")
					}),
				),
			),
		},
		"batch.PodFailurePolicyOnPodConditionsPattern": {
			needs("type", qualifiedName),
			at("status", oneOf("True False Unknown")),
		},

		"batch.SuccessPolicy":     {needs("rules", atMost(20))},
		"batch.SuccessPolicyRule": {atLeastOne("succeededIndexes succeededCount"), at("succeededCount", atLeast(0))},
		"batch.CronJobSpec batch/v1beta1.CronJobSpec": {
			needs("schedule", schedule),
			at("concurrencyPolicy", oneOf("Allow Forbid Replace")),
			at("startingDeadlineSeconds successfulJobsHistoryLimit failedJobsHistoryLimit", atLeast(0)),
			at("timeZone", format(invalidValue, "a zone of the tz database, such as Europe/Paris", isZoneName)),
			at("jobTemplate.spec", forbidden("selector", "in a CronJob"), at("manualSelector", oneOf("false"))),
		},
	}
}

func ascending(p *place) {
	for i := 1; i < len(p.node.Items); i++ {
		previous, hasPrevious := p.node.Items[i-1].Int()
		if value, ok := p.node.Items[i].Int(); ok && hasPrevious && value <= previous {
			p.item(i).mustBe(outOfRange, "more than the one before it")
		}
	}
}

func isZoneName(text string) bool {
	_, err := time.LoadLocation(text)
	return err == nil && text != "" && text != "Local"
}
