package typed

import (
	"math"
	"strings"
	"sync"
)

// check returns what a value must be, or "" if it is that.
type check func(text string) string

// checks has the provider's rules for scalars, and for the items of lists and maps. An argument with no entry is
// checked only against the type of its field.
var checks = sync.OnceValue(func() map[string]check {
	positive := between(1, math.MaxInt64)
	natural := between(0, math.MaxInt64)
	port := between(1, math.MaxUint16)
	protocol := oneOf("TCP", "UDP", "SCTP")
	scope := oneOf("Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "PriorityClass")
	nodeOperator := oneOf("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
	return map[string]check{
		"metadata.name":          isSubdomain,
		"metadata.generate_name": isNamePrefix,
		"metadata.labels":        isLabelValue,

		"annotations.metadata.name":                   nil,
		"config_map_v1_data.metadata.name":            nil,
		"env.metadata.name":                           nil,
		"labels.metadata.name":                        nil,
		"secret_v1_data.metadata.name":                nil,
		"cluster_role.metadata.generate_name":         isPathSegment,
		"cluster_role.metadata.name":                  isPathSegment,
		"cluster_role_binding.metadata.generate_name": isPathSegment,
		"cluster_role_binding.metadata.name":          isPathSegment,
		"role.metadata.generate_name":                 isPathSegment,
		"role.metadata.name":                          isPathSegment,
		"role_binding.metadata.generate_name":         isPathSegment,
		"role_binding.metadata.name":                  isPathSegment,
		"default_service_account.metadata.name":       oneOf("default"),
		"role_ref.api_group":                          oneOf("rbac.authorization.k8s.io"),
		"role_ref.kind":                               oneOf("Role", "ClusterRole"),

		"binary_data":             isBase64,
		"binary_data_wo":          isBase64,
		"binary_data_wo_revision": positive,
		"data_wo_revision":        positive,

		"active_deadline_seconds":          positive,
		"dns_policy":                       oneOf("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"),
		"fs_group_change_policy":           oneOf("Always", "OnRootMismatch"),
		"host_aliases.ip":                  isAddress,
		"max_skew":                         positive,
		"min_domains":                      positive,
		"nameservers":                      isAddress,
		"node_affinity_policy":             oneOf("Honor", "Ignore"),
		"node_taints_policy":               oneOf("Honor", "Ignore"),
		"os.name":                          oneOf("linux", "windows"),
		"searches":                         isSubdomain,
		"seccomp_profile.type":             oneOf("Localhost", "RuntimeDefault", "Unconfined"),
		"spec.restart_policy":              oneOf("Always", "OnFailure", "Never"),
		"target_state":                     oneOf("Pending", "Running", "Succeeded", "Failed", "Unknown"),
		"termination_grace_period_seconds": natural,
		"toleration.effect":                oneOf("NoSchedule", "PreferNoSchedule", "NoExecute"),
		"toleration.operator":              oneOf("Exists", "Equal"),
		"when_unsatisfiable":               oneOf("DoNotSchedule", "ScheduleAnyway"),

		"deployment.spec.template.spec.restart_policy": oneOf("Always"),
		"preference.match_expressions.operator":        nodeOperator,

		"required_during_scheduling_ignored_during_execution.node_selector_term.match_expressions.operator": nodeOperator,

		"container.port.name":             isPortName,
		"container.port.protocol":         oneOf("TCP", "UDP"),
		"container.restart_policy":        oneOf("Always"),
		"container_port":                  port,
		"failure_threshold":               positive,
		"grpc.port":                       port,
		"host_port":                       port,
		"http_get.port":                   isPortName,
		"http_get.scheme":                 oneOf("HTTP", "HTTPS"),
		"init_container.port.name":        isPortName,
		"init_container.port.protocol":    oneOf("TCP", "UDP"),
		"init_container.restart_policy":   oneOf("Always"),
		"liveness_probe.period_seconds":   positive,
		"liveness_probe.timeout_seconds":  positive,
		"mount_propagation":               oneOf("None", "HostToContainer", "Bidirectional"),
		"readiness_probe.period_seconds":  positive,
		"readiness_probe.timeout_seconds": positive,
		"startup_probe.period_seconds":    positive,
		"startup_probe.timeout_seconds":   positive,
		"success_threshold":               positive,
		"tcp_socket.port":                 isPortName,
		"termination_message_policy":      oneOf("File", "FallbackToLogsOnError"),

		"access_modes":       oneOf("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"),
		"default_mode":       isMode,
		"empty_dir.medium":   orEmpty(oneOf("Memory", "HugePages")),
		"git_repo.directory": isRelativePath,
		"host_path.type": orEmpty(oneOf(
			"DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice")),
		"items.mode":                       isMode,
		"items.path":                       isRelativePath,
		"persistent_volume_reclaim_policy": oneOf("Recycle", "Delete", "Retain"),
		"reclaim_policy":                   oneOf("Recycle", "Delete", "Retain"),
		"service_account_token.expiration_seconds": between(600, math.MaxInt64),
		"volume_binding_mode":                      oneOf("Immediate", "WaitForFirstConsumer"),
		"volume_lifecycle_modes":                   oneOf("Persistent", "Ephemeral"),
		"volume_mode":                              oneOf("Block", "Filesystem"),

		"daemon_set.spec.strategy.type":            oneOf("RollingUpdate", "OnDelete"),
		"deployment.spec.strategy.type":            oneOf("RollingUpdate", "Recreate"),
		"max_surge":                                orEmpty(numberOrPercentage(math.MaxInt32)),
		"rolling_update.max_unavailable":           orEmpty(numberOrPercentage(math.MaxInt32)),
		"spec.max_unavailable":                     orEmpty(numberOrPercentage(100)),
		"spec.min_available":                       orEmpty(numberOrPercentage(100)),
		"pod_management_policy":                    oneOf("OrderedReady", "Parallel"),
		"stateful_set.spec.min_ready_seconds":      natural,
		"stateful_set.spec.revision_history_limit": positive,
		"update_strategy.type":                     oneOf("RollingUpdate", "OnDelete"),
		"when_deleted":                             oneOf("Retain", "Delete"),
		"when_scaled":                              oneOf("Retain", "Delete"),
		"metric.type": oneOf(
			"ContainerResource",
			"External",
			"Object",
			"Pods",
			"Resource",
		),
		"target.average_value": orEmpty(isQuantity),
		"target.value":         orEmpty(isQuantity),

		"daemon_set.spec.strategy.rolling_update.max_surge":       numberOrPercentage(100),
		"daemon_set.spec.strategy.rolling_update.max_unavailable": numberOrPercentage(100),

		"backoff_limit":              natural,
		"backoff_limit_per_index":    natural,
		"completion_mode":            oneOf("Indexed", "NonIndexed"),
		"completions":                positive,
		"concurrency_policy":         oneOf("Allow", "Forbid", "Replace"),
		"max_failed_indexes":         natural,
		"on_exit_codes.values":       isNotZero,
		"parallelism":                natural,
		"schedule":                   isSchedule,
		"ttl_seconds_after_finished": between(0, math.MaxInt32),

		"address_type":                 oneOf("IPv4", "IPv6", "FQDN"),
		"client_ip.timeout_seconds":    between(1, 86400),
		"cluster_ip":                   isClusterAddress,
		"cluster_ips":                  isClusterAddress,
		"endpoint_slice.port.port":     port,
		"endpoint_slice.port.protocol": protocol,
		"external_ips":                 isAddress,
		"external_traffic_policy":      oneOf("Local", "Cluster"),
		"health_check_node_port":       port,
		"internal_traffic_policy":      oneOf("Cluster", "Local"),
		"ip_families":                  oneOf("IPv4", "IPv6"),
		"ip_family_policy":             oneOf("SingleStack", "PreferDualStack", "RequireDualStack"),
		"load_balancer_ip":             isAddress,
		"load_balancer_source_ranges":  isNetwork,
		"node_port":                    between(0, math.MaxUint16),
		"parameters.scope":             oneOf("Cluster", "Namespace"),
		"path_type":                    oneOf("ImplementationSpecific", "Prefix", "Exact"),
		"service.spec.port.port":       port,
		"service.spec.port.protocol":   protocol,
		"service.spec.type":            oneOf("ClusterIP", "ExternalName", "NodePort", "LoadBalancer"),
		"session_affinity":             oneOf("ClientIP", "None"),

		"api_service.spec.service.port": port,
		"client_config.url":             isWebhookURL,
		"group_priority_minimum":        between(0, 20000),
		"match_expression.operator":     oneOf("In", "NotIn", "Exists", "DoesNotExist"),
		"preemption_policy":             oneOf("Never", "PreemptLowerPriority"),
		"reinvocation_policy":           oneOf("Never", "IfNeeded"),
		"scope_name":                    scope,
		"scopes":                        scope,
		"version_priority":              between(0, 1000),
		"webhook.failure_policy":        oneOf("Fail", "Ignore"),
		"webhook.match_policy":          oneOf("Equivalent", "Exact"),
		"webhook.rule.operations":       oneOf("*", "CREATE", "UPDATE", "DELETE", "CONNECT"),
		"webhook.side_effects":          oneOf("Unknown", "None", "Some", "NoneOnDryRun"),
		"webhook.timeout_seconds":       between(1, 30),
	}
})

var keyChecks = map[string]check{
	"metadata.annotations": func(key string) string { return isQualifiedName(strings.ToLower(key)) },
	"metadata.labels":      isQualifiedName,
}
