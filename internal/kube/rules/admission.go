package rules

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

func admissionRules() table {
	const a = "admissionregistration."
	failure, match := at("failurePolicy", oneOf("Fail Ignore")), at("matchPolicy", oneOf("Equivalent Exact"))
	conditions := all(at("matchConditions", atMost(64)), unique("matchConditions[]", "name"))
	return table{
		a + "ValidatingWebhookConfiguration " + a + "MutatingWebhookConfiguration": {unique("webhooks[]", "name")},
		a + "ValidatingWebhook " + a + "MutatingWebhook": {
			needs("name", domain(3)), needs("sideEffects", oneOf("None NoneOnDryRun")), failure, match, conditions,
			at("timeoutSeconds", between(1, 30)), at("reinvocationPolicy", oneOf("Never IfNeeded")), needs("admissionReviewVersions", reviewVersions),
		},
		a + "WebhookClientConfig apiextensions.WebhookClientConfig": {exactlyOne("url service"), at("url", httpsURL)},
		a + "ServiceReference apiextensions.ServiceReference apiregistration.ServiceReference": {
			required("namespace name"), at("port", port), at("path", format(invalidValue, "a / and lower-case names parted by /", isServicePath)),
		},
		a + "RuleWithOperations " + a + "NamedRuleWithOperations": {
			required("operations apiGroups apiVersions resources"), at("operations[]", oneOf("CREATE UPDATE DELETE CONNECT *")),
			at("operations apiGroups apiVersions", alone("*")), at("resources", alone("*/*")), at("apiVersions[] resources[]", notEmpty),
			at("scope", oneOf("Cluster Namespaced *")), unique("resourceNames[]"), at("resourceNames[]", pathSegment),
		},
		a + "MatchCondition": {needs("name", qualifiedName), required("expression")},
		a + "MatchResources": {match},
		a + "ValidatingAdmissionPolicySpec": {
			required("matchConstraints.resourceRules"), atLeastOne("validations auditAnnotations"), failure, conditions, unique("auditAnnotations[]", "key"),
		},
		a + "Validation":      {required("expression"), at("reason", oneOf("Unauthorized Forbidden Invalid RequestEntityTooLarge"))},
		a + "Variable":        {required("name expression")},
		a + "AuditAnnotation": {required("key valueExpression")},
		a + "ParamKind":       {required("apiVersion kind")},
		a + "ParamRef":        {exactlyOne("name selector"), needs("parameterNotFoundAction", oneOf("Allow Deny"))},
		a + "ValidatingAdmissionPolicyBindingSpec": {
			needs("policyName", subdomain), needs("validationActions", at("[]", oneOf("Deny Warn Audit")), unique("[]"), func(p *place) {
				actions := ""
				if at("[]", func(action *place) { actions += action.node.Text })(p); strings.Contains(actions, "Deny") && strings.Contains(actions, "Warn") {
					p.refuse(conflictingFields, "must not have both Deny and Warn")
				}
			}),
		},
		"apiregistration.APIService": {nameIs("spec.version", "spec.group")},
		"apiregistration.APIServiceSpec": {
			needs("version", letterLabel), at("group", subdomain), needs("groupPriorityMinimum", between(1, 20000)), needs("versionPriority", between(1, 1000)),
			when(field.Lacks("service"), forbidden("caBundle insecureSkipTLSVerify", "without a service")), atMostOne("caBundle insecureSkipTLSVerify"),
		},
	}
}

func reviewVersions(p *place) {
	known := field.HasPlaceholder(p.node)
	all(unique("[]"), at("[]", letterLabel, func(version *place) { known = known || version.node.Text == "v1" || version.node.Text == "v1beta1" }))(p)
	if !known {
		p.refuse(unsupportedValue, "must have v1 or v1beta1")
	}
}

func isServicePath(path string) bool {
	if path == "" || path == "/" {
		return true
	}
	for part := range strings.SplitSeq(strings.TrimSuffix(path[1:], "/"), "/") {
		if !isSubdomain(part) {
			return false
		}
	}
	return path[0] == '/'
}

// nameIs needs an object's name to be two of its fields joined by a dot.
func nameIs(first, second string) check {
	return func(p *place) {
		if p.get(first).isUnknown() || p.get(second).isUnknown() {
			return
		}
		head := field.Get(p.node, first)
		tail := field.Get(p.node, second)
		wanted := head.Str() + "." + tail.Str()
		description := first + " and " + second + " joined by a dot"
		if !head.Contains(rendered.Protected) && !tail.Contains(rendered.Protected) {
			description += ": " + wanted
		}
		at("metadata.name", format(invalidName, description, func(name string) bool { return name == wanted }))(p)
	}
}

func flowRules() table {
	const f = "flowcontrol."
	return table{
		f + "FlowSchemaSpec":          {at("matchingPrecedence", between(1, 10000)), needs("priorityLevelConfiguration.name", subdomain)},
		f + "FlowDistinguisherMethod": {needs("type", oneOf("ByUser ByNamespace"))},
		f + "PolicyRulesWithSubjects": {required("subjects"), atLeastOne("resourceRules nonResourceRules")},
		f + "Subject": {
			needs("kind", oneOf("User Group ServiceAccount")), exactlyWhen("user", "kind", "User"), exactlyWhen("group", "kind", "Group"),
			exactlyWhen("serviceAccount", "kind", "ServiceAccount"), at("user group serviceAccount", required("name")),
			at("serviceAccount", needs("namespace", dnsLabel)),
		},
		f + "ResourcePolicyRule " + f + "NonResourcePolicyRule": {
			required("verbs"), at("verbs[]", oneOf("get list watch create update patch delete deletecollection proxy *")),
			at("verbs apiGroups resources nonResourceURLs", alone("*")),
		},
		f + "ResourcePolicyRule":    {required("apiGroups resources"), atLeastOne("namespaces clusterScope")},
		f + "NonResourcePolicyRule": {required("nonResourceURLs")},
		f + "PriorityLevelConfigurationSpec": {
			needs("type", oneOf("Limited Exempt")), exactlyWhen("limited", "type", "Limited"), onlyWhen("exempt", "type", "Exempt"),
			at("limited exempt", at("nominalConcurrencyShares borrowingLimitPercent", atLeast(0)), at("lendablePercent", between(0, 100))),
		},
		f + "LimitResponse":        {needs("type", oneOf("Queue Reject")), exactlyWhen("queuing", "type", "Queue")},
		f + "QueuingConfiguration": {at("queues handSize queueLengthLimit", atLeast(1)), notAbove("handSize", "queues")},
	}
}

func deviceRules() table {
	const r = "resource."
	return table{
		r + "DeviceClaim":   {at("requests constraints config", atMost(32)), unique("requests[]", "name")},
		r + "DeviceRequest": {needs("name", dnsLabel), exactlyOne("exactly firstAvailable"), unique("firstAvailable[]", "name")},
		r + "ExactDeviceRequest " + r + "DeviceSubRequest": {
			needs("deviceClassName", subdomain), at("allocationMode", oneOf("ExactCount All")), at("count", atLeast(1)),
			onlyWhen("count", "allocationMode", "ExactCount"),
		},
		r + "DeviceSubRequest":          {needs("name", dnsLabel)},
		r + "DeviceSelector":            {required("cel.expression")},
		r + "DeviceConstraint":          {atLeastOne("matchAttribute distinctAttribute"), unique("requests[]")},
		r + "OpaqueDeviceConfiguration": {needs("driver", driverName), required("parameters")},
		r + "ResourceSliceSpec":         {needs("driver", driverName), required("pool.name"), needs("pool.resourceSliceCount", atLeast(1)), unique("devices[]", "name")},
		r + "Device":                    {needs("name", dnsLabel)},

		r + "DeviceClaimConfiguration " + r + "DeviceClassConfiguration": {required("opaque")},
	}
}
