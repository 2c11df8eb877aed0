package rules

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

func admissionRules() table {
	const a = "admissionregistration."
	failure := at("failurePolicy", oneOf("Fail Ignore"))
	match := at("matchPolicy", oneOf("Equivalent Exact"))
	conditions := all(at("matchConditions", atMost(64)), unique("matchConditions[]", "name"))
	return table{
		a + "ValidatingWebhookConfiguration " + a + "MutatingWebhookConfiguration": {unique("webhooks[]", "name")},
		a + "ValidatingWebhook " + a + "MutatingWebhook": {
			needs("name", domain(3)),
			needs("sideEffects", oneOf("None NoneOnDryRun")),
			failure,
			match,
			conditions,
			at("timeoutSeconds", between(1, 30)),
			at("reinvocationPolicy", oneOf("Never IfNeeded")),
			needs("admissionReviewVersions", reviewVersions),
		},
		a + "WebhookClientConfig apiextensions.WebhookClientConfig": {exactlyOne("url service"), at("url", httpsURL)},
		a + "ServiceReference apiextensions.ServiceReference apiregistration.ServiceReference": {
			required("namespace name"),
			at("port", port),
			at("path", format(invalidValue, "a / and lower-case names separated by /", isServicePath)),
		},
		a + "RuleWithOperations " + a + "NamedRuleWithOperations": {
			required("operations apiGroups apiVersions resources"),
			at("operations[]", oneOf("CREATE UPDATE DELETE CONNECT *")),
			at("operations apiGroups apiVersions", exclusiveItem("*")),
			at("resources", exclusiveItem("*/*")),
			at("apiVersions[] resources[]", notEmpty),
			at("scope", oneOf("Cluster Namespaced *")),
			unique("resourceNames[]"),
			at("resourceNames[]", pathSegment),
		},
		a + "MatchCondition": {needs("name", qualifiedName), required("expression")},
		a + "MatchResources": {match},
		a + "ValidatingAdmissionPolicySpec": {
			required("matchConstraints.resourceRules"),
			atLeastOne("validations auditAnnotations"),
			failure,
			conditions,
			unique("auditAnnotations[]", "key"),
		},
		a + "MutatingAdmissionPolicySpec": {
			required("matchConstraints.resourceRules mutations"),
			needs("reinvocationPolicy", oneOf("Never IfNeeded")),
			at("matchConstraints.resourceRules[].operations[]", notDelete),
			failure,
			conditions,
		},
		a + "Mutation": {
			needs("patchType", oneOf("ApplyConfiguration JSONPatch")),
			exactlyWhen("applyConfiguration", "patchType", "ApplyConfiguration"),
			exactlyWhen("jsonPatch", "patchType", "JSONPatch"),
			at("applyConfiguration jsonPatch", required("expression")),
		},
		a + "MutatingAdmissionPolicyBindingSpec": {
			needs("policyName", subdomain),
			at("matchResources.resourceRules[].operations[]", notDelete),
		},
		a + "Validation": {
			required("expression"),
			at("reason", oneOf("Unauthorized Forbidden Invalid RequestEntityTooLarge")),
		},
		a + "Variable":        {required("name expression")},
		a + "AuditAnnotation": {required("key valueExpression")},
		a + "ParamKind":       {required("apiVersion kind")},
		a + "ParamRef":        {exactlyOne("name selector"), needs("parameterNotFoundAction", oneOf("Allow Deny"))},
		a + "ValidatingAdmissionPolicyBindingSpec": {
			needs("policyName", subdomain),
			needs("validationActions", at("[]", oneOf("Deny Warn Audit")), unique("[]"), func(p *place) {
				actions := ""
				at("[]", func(action *place) { actions += action.node.Text })(p)
				if strings.Contains(actions, "Deny") && strings.Contains(actions, "Warn") {
					p.refuse(conflictingFields, "must not have both Deny and Warn")
				}
			}),
		},
		"apiregistration.APIService": {nameIs("spec.version", "spec.group")},
		"apiregistration.APIServiceSpec": {
			needs("version", letterLabel),
			at("group", subdomain),
			needs("groupPriorityMinimum", between(1, 20000)),
			needs("versionPriority", between(1, 1000)),
			when(field.Lacks("service"), forbidden("caBundle insecureSkipTLSVerify", "without a service")),
			atMostOne("caBundle insecureSkipTLSVerify"),
		},
	}
}

func notDelete(p *place) {
	if p.node.Text == "DELETE" {
		p.mustBe(unsupportedValue, "CREATE, UPDATE, CONNECT or *, since a deletion cannot be mutated")
	}
}

// notStaticName keeps out of the names of what the server loads from its own files.
func notStaticName(p *place) {
	format(invalidName, "free of the suffix .static.k8s.io", func(name string) bool {
		return !strings.HasSuffix(name, ".static.k8s.io")
	})(p)
}

func reviewVersions(p *place) {
	known := field.HasPlaceholder(p.node)
	all(
		unique("[]"),
		at("[]", letterLabel, func(version *place) {
			known = known || version.node.Text == "v1" || version.node.Text == "v1beta1"
		}),
	)(p)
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
