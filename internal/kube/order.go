package kube

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// The keys that lead a map. All others follow by alphabet.
var (
	leadingInObject   = []string{"apiVersion", "kind", "metadata"}
	leadingInMetadata = []string{"name", "generateName", "namespace", "labels", "annotations"}
	leadingInItem     = []string{"name"}
)

func orderKeys(root *manifest.Node) { orderKeysBelow(root, leadingInObject) }

func orderKeysBelow(node *manifest.Node, leading []string) {
	for _, item := range node.Items {
		orderKeysBelow(item, leadingInItem)
	}
	slices.SortFunc(node.Fields, func(a, b manifest.Field) int {
		// As unsigned, the -1 of a key that does not lead comes last.
		if order := cmp.Compare(uint(slices.Index(leading, a.Key)), uint(slices.Index(leading, b.Key))); order != 0 {
			return order
		}
		return strings.Compare(a.Key, b.Key)
	})
	for _, entry := range node.Fields {
		switch {
		case entry.Value.Kind < manifest.List:
		case entry.Key == "metadata":
			orderKeysBelow(entry.Value, leadingInMetadata)
		default:
			orderKeysBelow(entry.Value, nil)
		}
	}
}

// otherKinds stands in applyOrder for every kind that it does not name, such as those of custom resources.
var otherKinds = groupKind{}

// applyOrder has each kind after those that it refers to. What intercepts requests comes last, because it would
// refuse them while its server is not running yet.
var applyOrder = []groupKind{
	{"", "Namespace"},
	{"apiextensions.k8s.io", "CustomResourceDefinition"},
	{"scheduling.k8s.io", "PriorityClass"},
	{"node.k8s.io", "RuntimeClass"},
	{"storage.k8s.io", "CSIDriver"},
	{"storage.k8s.io", "StorageClass"},
	{"networking.k8s.io", "IngressClass"},
	{"", "ResourceQuota"},
	{"", "LimitRange"},
	{"networking.k8s.io", "NetworkPolicy"},
	{"policy", "PodSecurityPolicy"},
	{"", "ServiceAccount"},
	{"rbac.authorization.k8s.io", "ClusterRole"},
	{"rbac.authorization.k8s.io", "ClusterRoleBinding"},
	{"rbac.authorization.k8s.io", "Role"},
	{"rbac.authorization.k8s.io", "RoleBinding"},
	{"", "Secret"},
	{"", "ConfigMap"},
	{"", "PersistentVolume"},
	{"", "PersistentVolumeClaim"},
	{"", "Service"},
	{"", "Endpoints"},
	{"", "Pod"},
	{"", "ReplicationController"},
	{"apps", "ReplicaSet"},
	{"apps", "DaemonSet"},
	{"apps", "Deployment"},
	{"apps", "StatefulSet"},
	{"batch", "Job"},
	{"batch", "CronJob"},
	{"autoscaling", "HorizontalPodAutoscaler"},
	{"policy", "PodDisruptionBudget"},
	{"networking.k8s.io", "Ingress"},
	otherKinds,
	{"apiregistration.k8s.io", "APIService"},
	{"admissionregistration.k8s.io", "MutatingAdmissionPolicy"},
	{"admissionregistration.k8s.io", "MutatingAdmissionPolicyBinding"},
	{"admissionregistration.k8s.io", "ValidatingAdmissionPolicy"},
	{"admissionregistration.k8s.io", "ValidatingAdmissionPolicyBinding"},
	{"admissionregistration.k8s.io", "MutatingWebhookConfiguration"},
	{"admissionregistration.k8s.io", "ValidatingWebhookConfiguration"},
}

func applyRank(of groupKind) int {
	rank := slices.IndexFunc(applyOrder, func(known groupKind) bool {
		return known.kind == of.kind && (known.group == of.group || of.group == "extensions")
	})
	if rank < 0 {
		return slices.Index(applyOrder, otherKinds)
	}
	return rank
}

// Sort puts objects in an order that kubectl apply accepts: by kind, then by namespace and name. Objects that repeat
// keep their order.
func Sort(objects []*manifest.Object) { SortBy(objects, (*manifest.Object).Identity) }

// SortBy is [Sort] for items that stand for objects.
func SortBy[T any](items []T, identity func(T) manifest.Identity) {
	type entry struct {
		manifest.Identity
		rank     int
		position int
		item     T
	}
	entries := make([]entry, len(items))
	for i, item := range items {
		id := identity(item)
		entries[i] = entry{id, applyRank(groupKind{id.Group, id.Kind}), i, item}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.rank != b.rank {
			return a.rank - b.rank
		}
		return cmp.Or(strings.Compare(a.Group, b.Group), strings.Compare(a.Kind, b.Kind),
			strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name), a.position-b.position)
	})
	for i := range entries {
		items[i] = entries[i].item
	}
}
