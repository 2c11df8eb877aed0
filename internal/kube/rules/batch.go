package rules

import (
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // so that a zone is known on a machine that has none

	"github.com/kubeplain/kubeplain/internal/kube/field"
)

func batchRules() table {
	return table{
		"batch.Job": {
			at("spec", when(field.Is("manualSelector", "true"), required("selector"), selectsTemplate),
				when(field.IsNot("manualSelector", "true"), at("selector.matchLabels{}", func(label *place) {
					if !strings.HasSuffix(label.key, "job-name") {
						label.refuse(invalidSelector, "is not the server's own selector").Hint = "remove the selector, or set manualSelector: true"
					}
				}))),
			when(field.All(field.Lacks("spec.selector"), field.IsNot("spec.manualSelector", "true")), at("metadata.name", atMost(63))),
			when(field.Is("spec.completionMode", "Indexed"), at("metadata.name", dnsLabel)),
		},
		"batch.CronJob batch/v1beta1.CronJob": {at("metadata.name", atMost(52))},
		"batch.JobSpec": {
			at("parallelism completions activeDeadlineSeconds backoffLimit ttlSecondsAfterFinished backoffLimitPerIndex maxFailedIndexes", atLeast(0)),
			at("template.spec.restartPolicy", func(p *place) {
				if p.node.Line == 0 && p.node.Text == "Always" { // the default
					p.refuse(requiredField, "is required in a Job").Hint = "set it to OnFailure or Never"
				} else {
					oneOf("OnFailure Never")(p)
				}
			}),
			at("completionMode", oneOf("NonIndexed Indexed")), when(field.Is("completionMode", "Indexed"), required("completions"), at("parallelism", between(0, 1e5))),
			onlyWhen("backoffLimitPerIndex maxFailedIndexes successPolicy", "completionMode", "Indexed"),
			when(field.Has("maxFailedIndexes"), required("backoffLimitPerIndex")), notAbove("maxFailedIndexes", "completions"),
			at("podReplacementPolicy", oneOf("TerminatingOrFailed Failed")), at("managedBy", prefixedPath, atMost(63)),
			when(field.Has("podFailurePolicy"), at("podReplacementPolicy", oneOf("Failed")), at("template.spec.restartPolicy", oneOf("Never"))),
			when(field.Lacks("backoffLimitPerIndex"), at("podFailurePolicy.rules[].action", oneOf("FailJob Ignore Count"))),
			refersTo("podFailurePolicy.rules[].onExitCodes.containerName", "template.spec.containers[].name template.spec.initContainers[].name", "container"),
		},
		"batch.PodFailurePolicy":     {at("rules", atMost(20))},
		"batch.PodFailurePolicyRule": {needs("action", oneOf("FailJob FailIndex Ignore Count")), exactlyOne("onExitCodes onPodConditions")},
		"batch.PodFailurePolicyOnExitCodesRequirement": {
			needs("operator", oneOf("In NotIn")), needs("values", atMost(255), ascending),
			when(field.Is("operator", "In"), at("values[]", when(field.Is("", "0"), func(p *place) { p.mustBe(outOfRange, "another code, since 0 is success") }))),
		},
		"batch.PodFailurePolicyOnPodConditionsPattern": {needs("type", qualifiedName), at("status", oneOf("True False Unknown"))},

		"batch.SuccessPolicy":     {needs("rules", atMost(20))},
		"batch.SuccessPolicyRule": {atLeastOne("succeededIndexes succeededCount"), at("succeededCount", atLeast(0))},
		"batch.CronJobSpec batch/v1beta1.CronJobSpec": {
			needs("schedule", schedule), at("concurrencyPolicy", oneOf("Allow Forbid Replace")),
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

func schedule(p *place) {
	text := p.node.Text
	if strings.HasPrefix(text, "TZ=") || strings.HasPrefix(text, "CRON_TZ=") {
		if p.release >= 29 {
			p.mustBe(invalidValue, "free of a time zone").Hint = "name the zone in timeZone"
		}
		return
	}
	if !isSchedule(text) {
		p.mustBe(invalidValue, "five fields (minute, hour, day, month, weekday) within their ranges, or a macro such as @daily")
	}
}

func isSchedule(text string) bool {
	if interval, found := strings.CutPrefix(text, "@every "); found {
		_, err := time.ParseDuration(interval)
		return err == nil
	}
	if strings.HasPrefix(text, "@") {
		return slices.Contains(strings.Fields("@yearly @annually @monthly @weekly @daily @midnight @hourly"), text)
	}
	units := [...]cronUnit{
		{0, 59, ""}, {0, 23, ""}, {1, 31, ""}, {1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"}, {0, 6, "sun mon tue wed thu fri sat"},
	}
	fields := strings.Fields(text)
	if len(fields) != len(units) {
		return false
	}
	for i, list := range fields {
		for span := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
			if !units[i].takes(span) {
				return false
			}
		}
	}
	return true
}

// cronUnit is one field of a schedule. Its names stand for the numbers from least on.
type cronUnit struct {
	least, most int
	names       string
}

func (u cronUnit) takes(span string) bool {
	span, stepText, hasStep := strings.Cut(span, "/")
	if step, err := strconv.Atoi(stepText); hasStep && (err != nil || step <= 0) {
		return false
	}
	from, to, isRange := strings.Cut(span, "-")
	if from == "*" || from == "?" {
		return true
	}
	if !isRange {
		to = from
	}
	return u.least <= u.value(from) && u.value(from) <= u.value(to) && u.value(to) <= u.most
}

// value returns -1 for a text that is neither a number nor a name.
func (u cronUnit) value(text string) int {
	if index := slices.Index(strings.Fields(u.names), strings.ToLower(text)); index >= 0 {
		return u.least + index
	}
	if number, err := strconv.Atoi(text); err == nil {
		return number
	}
	return -1
}
