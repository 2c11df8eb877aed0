package typed

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// fallback is the value of an argument that is not written.
type fallback struct {
	text   string
	source source
}

type source uint8

const (
	nobody source = iota
	// provider marks a default that is printed, because the server would not always fill in the same.
	provider
	// both marks a default that the provider shares with the server. It is not printed.
	both
	// server marks a default that is not sent, and that references see.
	server
)

var defaults = map[string]fallback{
	"metadata.namespace":              {"default", provider},
	"annotations.metadata.namespace":  {},
	"env.metadata.namespace":          {},
	"job_template.metadata.namespace": {},
	"labels.metadata.namespace":       {},
	"template.metadata.namespace":     {},
	"claim_ref.namespace":             {"default", provider},
	"subject.namespace":               {"default", provider},
	"target_ref.namespace":            {"default", provider},

	"validating_admission_policy.metadata.namespace": {},
	"default_service_account.metadata.name":          {"default", provider},
	"field_manager":                                  {"Terraform", provider},

	"automount_service_account_token":  {"true", provider},
	"dns_policy":                       {"ClusterFirst", both},
	"enable_service_links":             {"true", provider},
	"scheduler_name":                   {"default-scheduler", server},
	"spec.restart_policy":              {"Always", both},
	"termination_grace_period_seconds": {"30", both},
	"toleration.operator":              {"Equal", provider},
	"max_skew":                         {"1", provider},
	"when_unsatisfiable":               {"DoNotSchedule", provider},

	"job.spec.template.spec.restart_policy":                                      {"Never", provider},
	"job_template.spec.template.spec.restart_policy":                             {"Never", provider},
	"replication_controller.spec.template.spec.termination_grace_period_seconds": {},

	"security_context.allow_privilege_escalation": {"true", provider},
	"seccomp_profile.type":                        {"Unconfined", provider},
	"host_process":                                {"false", provider},
	"mount_propagation":                           {"None", provider},
	"resource_field_ref.divisor":                  {"1", provider},
	"field_ref.api_version":                       {"v1", both},
	"http_get.scheme":                             {"HTTP", both},
	"failure_threshold":                           {"3", both},
	"liveness_probe.period_seconds":               {"10", both},
	"readiness_probe.period_seconds":              {"10", both},
	"startup_probe.period_seconds":                {"10", both},
	"liveness_probe.timeout_seconds":              {"1", both},
	"readiness_probe.timeout_seconds":             {"1", both},
	"startup_probe.timeout_seconds":               {"1", both},
	"success_threshold":                           {"1", both},
	"termination_message_path":                    {"/dev/termination-log", both},
	"termination_message_policy":                  {"File", server},
	"protocol":                                    {"TCP", both},

	"default_mode":    {"0644", both},
	"iscsi_interface": {"default", both},
	"rados_user":      {"admin", both},
	"rbd_pool":        {"rbd", both},
	"service_account_token.expiration_seconds": {"3600", both},
	"persistent_volume_reclaim_policy":         {"Retain", both},
	"volume_mode":                              {"Filesystem", server},
	"allow_volume_expansion":                   {"true", provider},
	"reclaim_policy":                           {"Delete", both},
	"volume_binding_mode":                      {"Immediate", both},

	"replicas":                             {"1", server},
	"replication_controller.spec.replicas": {"1", both},
	"progress_deadline_seconds":            {"600", both},
	"revision_history_limit":               {"10", both},
	"pod_management_policy":                {"OrderedReady", server},
	"strategy.type":                        {"RollingUpdate", provider},
	"update_strategy.type":                 {"RollingUpdate", provider},
	"max_surge":                            {"25%", provider},
	"rolling_update.max_unavailable":       {"25%", provider},
	"rolling_update.partition":             {"0", provider},
	"when_deleted":                         {"Retain", provider},
	"when_scaled":                          {"Retain", provider},
	"min_replicas":                         {"1", both},

	"daemon_set.spec.strategy.rolling_update.max_surge":       {"0", provider},
	"daemon_set.spec.strategy.rolling_update.max_unavailable": {"1", provider},
	"stateful_set.spec.revision_history_limit":                {"0", provider},

	"backoff_limit":                 {"6", provider},
	"completions":                   {"1", provider},
	"parallelism":                   {"1", provider},
	"job.spec.completion_mode":      {"NonIndexed", server},
	"on_pod_condition.status":       {"True", provider},
	"concurrency_policy":            {"Allow", both},
	"failed_jobs_history_limit":     {"1", both},
	"successful_jobs_history_limit": {"3", both},
	"suspend":                       {"false", both},

	"allocate_load_balancer_node_ports": {"true", both},
	"service.spec.type":                 {"ClusterIP", both},
	"session_affinity":                  {"None", both},
	"path_type":                         {"ImplementationSpecific", provider},
	"secret.type":                       {"Opaque", both},
	"preemption_policy":                 {"PreemptLowerPriority", both},

	"api_service.spec.service.port": {"443", both},
	"client_config.service.port":    {"443", both},
	"reinvocation_policy":           {"Never", both},
	"webhook.failure_policy":        {"Fail", both},
	"webhook.match_policy":          {"Equivalent", both},
	"webhook.rule.scope":            {"*", both},
	"webhook.timeout_seconds":       {"10", both},

	"auto_approve":                   {"true", provider},
	"service.wait_for_load_balancer": {"true", provider},
	"wait_for_completion":            {"true", provider},
	"wait_for_rollout":               {"true", provider},
	"wait_for_service_account_token": {"true", provider},
	"wait_until_bound":               {"true", provider},
}

// hasDefault reports whether the provider fills the argument in.
func (a *Argument) hasDefault() bool {
	return a.fallback.source == provider || a.fallback.source == both
}

// unwritten returns the provider's value for a scalar that is not written: its default, else the zero of its type.
func (a *Argument) unwritten() *manifest.Node {
	if a.hasDefault() {
		return scalarOf(a.item, a.fallback.text)
	}
	return scalarOf(a.item, "")
}

func scalarOf(ty cty.Type, text string) *manifest.Node {
	switch {
	case ty == cty.Bool:
		return manifest.NewBool(text == "true")
	case ty == cty.Number && text == "":
		return manifest.NewInt(0)
	case ty == cty.Number:
		return manifest.NewNumber(text)
	}
	return manifest.NewString(text)
}
