package typed

import (
	"iter"
	"maps"
	"strings"
	"sync"

	"github.com/kubeplain/kubeplain/internal/kube/schema"
)

const prefix = "kubernetes_"

// kinds has the API version and the kind of each type, by its name without the prefix. A name that ends in _v1 and
// has no row takes that of the name without it.
var kinds = map[string]string{
	"api_service":                       "apiregistration.k8s.io/v1 APIService",
	"certificate_signing_request":       "certificates.k8s.io/v1beta1 CertificateSigningRequest",
	"certificate_signing_request_v1":    "certificates.k8s.io/v1 CertificateSigningRequest",
	"cluster_role":                      "rbac.authorization.k8s.io/v1 ClusterRole",
	"cluster_role_binding":              "rbac.authorization.k8s.io/v1 ClusterRoleBinding",
	"config_map":                        "v1 ConfigMap",
	"config_map_v1_data":                "v1 ConfigMap",
	"cron_job":                          "batch/v1beta1 CronJob",
	"cron_job_v1":                       "batch/v1 CronJob",
	"csi_driver":                        "storage.k8s.io/v1beta1 CSIDriver",
	"csi_driver_v1":                     "storage.k8s.io/v1 CSIDriver",
	"daemon_set":                        "apps/v1 DaemonSet",
	"daemonset":                         "apps/v1 DaemonSet",
	"default_service_account":           "v1 ServiceAccount",
	"deployment":                        "apps/v1 Deployment",
	"endpoint_slice":                    "discovery.k8s.io/v1 EndpointSlice",
	"endpoints":                         "v1 Endpoints",
	"horizontal_pod_autoscaler":         "autoscaling/v1 HorizontalPodAutoscaler",
	"horizontal_pod_autoscaler_v2":      "autoscaling/v2 HorizontalPodAutoscaler",
	"horizontal_pod_autoscaler_v2beta2": "autoscaling/v2beta2 HorizontalPodAutoscaler",
	"ingress":                           "extensions/v1beta1 Ingress",
	"ingress_v1":                        "networking.k8s.io/v1 Ingress",
	"ingress_class":                     "networking.k8s.io/v1 IngressClass",
	"job":                               "batch/v1 Job",
	"limit_range":                       "v1 LimitRange",
	"mutating_webhook_configuration":    "admissionregistration.k8s.io/v1 MutatingWebhookConfiguration",
	"namespace":                         "v1 Namespace",
	"network_policy":                    "networking.k8s.io/v1 NetworkPolicy",
	"persistent_volume":                 "v1 PersistentVolume",
	"persistent_volume_claim":           "v1 PersistentVolumeClaim",
	"pod":                               "v1 Pod",
	"pod_disruption_budget":             "policy/v1beta1 PodDisruptionBudget",
	"pod_disruption_budget_v1":          "policy/v1 PodDisruptionBudget",
	"pod_security_policy":               "policy/v1beta1 PodSecurityPolicy",
	"pod_security_policy_v1beta1":       "policy/v1beta1 PodSecurityPolicy",
	"priority_class":                    "scheduling.k8s.io/v1 PriorityClass",
	"replication_controller":            "v1 ReplicationController",
	"resource_quota":                    "v1 ResourceQuota",
	"role":                              "rbac.authorization.k8s.io/v1 Role",
	"role_binding":                      "rbac.authorization.k8s.io/v1 RoleBinding",
	"runtime_class":                     "node.k8s.io/v1 RuntimeClass",
	"secret":                            "v1 Secret",
	"secret_v1_data":                    "v1 Secret",
	"service":                           "v1 Service",
	"service_account":                   "v1 ServiceAccount",
	"stateful_set":                      "apps/v1 StatefulSet",
	"storage_class":                     "storage.k8s.io/v1 StorageClass",
	"validating_admission_policy":       "admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy",
	"validating_webhook_configuration":  "admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration",
}

// Type is a type of resource. It is safe for concurrent use.
type Type struct {
	*Block
	// APIVersion and Kind are empty for a type whose arguments name them, and for one that makes no object.
	APIVersion string
	Kind       string

	name string
}

// types are built one by one, when first asked for.
var types = sync.OnceValue(func() map[string]func() *Type {
	builders := map[string]func() *Type{}
	for label := range table() {
		if strings.HasPrefix(label, prefix) {
			builders[label] = sync.OnceValue(func() *Type { return newType(label) })
		}
	}
	return builders
})

// Find returns the type of a name such as kubernetes_secret_v1, or nil.
func Find(name string) *Type {
	if !strings.HasPrefix(name, prefix) || types()[name] == nil {
		return nil
	}
	return types()[name]()
}

// TypeNames returns the names of all types, in no order.
func TypeNames() iter.Seq[string] { return maps.Keys(types()) }

func newType(label string) *Type {
	t := &Type{name: strings.TrimPrefix(label, prefix)}
	row, found := kinds[t.name]
	if !found {
		row = kinds[strings.TrimSuffix(t.name, "_v1")]
	}
	t.APIVersion, t.Kind, _ = strings.Cut(row, " ")
	var target *schema.Type
	if kind := schema.Find(t.APIVersion, t.Kind); kind != nil {
		target = kind.Type()
	} else if t.name == "env" {
		target = schema.Named("Container")
	}
	root := t.name
	for _, version := range []string{"_v1", "_v1beta1", "_v2", "_v2beta2"} {
		root = strings.TrimSuffix(root, version)
	}
	t.Block = newBlock(label, strings.Replace(root, "daemonset", "daemon_set", 1), target)
	return t
}

// IsPatch reports whether the type changes an object that something else has made.
func (t *Type) IsPatch() bool { return patches[t.name] != nil }

// MakesObject reports whether the type stands for a whole object.
func (t *Type) MakesObject() bool { return t.Kind != "" && !t.IsPatch() }

// IsRendered reports whether all that the type does to a cluster is followed. A taint's Node is never the source's own.
func (t *Type) IsRendered() bool { return t.name != "node_taint" }

// Namespaced reports whether the type's objects live in a namespace.
func (t *Type) Namespaced() bool {
	metadata := t.Argument("metadata")
	return metadata.Form == Nested && metadata.Block.Argument("namespace") != nil
}
