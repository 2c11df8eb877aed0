package rules

func flowControlRules() table {
	const f = "flowcontrol."
	return table{
		f + "FlowSchemaSpec": {
			at("matchingPrecedence", between(1, 10000)),
			needs("priorityLevelConfiguration.name", subdomain),
		},
		f + "FlowDistinguisherMethod": {needs("type", oneOf("ByUser ByNamespace"))},
		f + "PolicyRulesWithSubjects": {required("subjects"), atLeastOne("resourceRules nonResourceRules")},
		f + "Subject": {
			needs("kind", oneOf("User Group ServiceAccount")),
			exactlyWhen("user", "kind", "User"),
			exactlyWhen("group", "kind", "Group"),
			exactlyWhen("serviceAccount", "kind", "ServiceAccount"),
			at("user group serviceAccount", required("name")),
			at("serviceAccount", needs("namespace", dnsLabel)),
		},
		f + "ResourcePolicyRule " + f + "NonResourcePolicyRule": {
			required("verbs"),
			at("verbs[]", oneOf("get list watch create update patch delete deletecollection proxy *")),
			at("verbs apiGroups resources nonResourceURLs", exclusiveItem("*")),
		},
		f + "ResourcePolicyRule":    {required("apiGroups resources"), atLeastOne("namespaces clusterScope")},
		f + "NonResourcePolicyRule": {required("nonResourceURLs")},
		f + "PriorityLevelConfigurationSpec": {
			needs("type", oneOf("Limited Exempt")),
			exactlyWhen("limited", "type", "Limited"),
			onlyWhen("exempt", "type", "Exempt"),
			at(
				"limited exempt",
				at("nominalConcurrencyShares borrowingLimitPercent", atLeast(0)),
				at("lendablePercent", between(0, 100)),
			),
		},
		f + "LimitResponse": {needs("type", oneOf("Queue Reject")), exactlyWhen("queuing", "type", "Queue")},
		f + "QueuingConfiguration": {
			at("queues handSize queueLengthLimit", atLeast(1)),
			notAbove("handSize", "queues"),
		},
	}
}
