package cluster

import (
	"slices"
	"strings"
)

// This file says what can be known of a cluster that the run has only partly made.

var (
	namespaceKind  = groupKind{"", "Namespace"}
	definitionKind = groupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}
)

// initialNamespaces are in every cluster.
var initialNamespaces = []string{defaultNamespace, "kube-system", "kube-public", "kube-node-lease"}

// providedKinds are those whose objects come with a cluster, under names that differ from one to the next.
var providedKinds = []string{
	"APIService", "ComponentStatus", "CSIDriver", "CSINode", "FlowSchema", "IPAddress", "Node",
	"PriorityLevelConfiguration", "ServiceCIDR", "StorageClass",
}

// everyClusterHas reports whether a real cluster is likely to have such an object without the run. An empty name, or
// an empty namespace of a namespaced kind, stands for any.
func everyClusterHas(resource Resource, namespace, name string) bool {
	named := func(names ...string) bool { return name == "" || slices.Contains(names, name) }
	switch {
	case resource.Namespaced && strings.HasPrefix(namespace, "kube-") && slices.Contains(initialNamespaces, namespace):
		return true
	case !resource.builtIn:
		return resource.groupKind().group == "config.openshift.io"
	}
	switch resource.Kind {
	case "Namespace":
		return named(initialNamespaces...)
	case "ClusterRole", "ClusterRoleBinding":
		return named("cluster-admin", "admin", "edit", "view") || strings.HasPrefix(name, "system:")
	case "PriorityClass":
		return name == "" || strings.HasPrefix(name, "system-")
	case "ServiceAccount":
		return name == "default"
	case "ConfigMap":
		return name == "kube-root-ca.crt"
	case "Service", "Endpoints", "EndpointSlice":
		return namespace == defaultNamespace && name == "kubernetes"
	}
	return slices.Contains(providedKinds, resource.Kind)
}

// knowsAllIn reports whether the run made or deleted a namespace, so that nothing else can be in it.
func (s *store) knowsAllIn(namespace string) bool {
	key := objectKey{namespaceKind, objectName{name: namespace}}
	if s.deleted[key] {
		return true
	}
	made := s.get(key)
	return made != nil && !made.given && !slices.Contains(initialNamespaces, namespace)
}

// isKnownAbsent reports whether an object that the store lacks cannot be in the real cluster either.
func (s *store) isKnownAbsent(resource Resource, key objectKey) bool {
	return s.deleted[key] || s.knowsAllIn(key.namespace) && !everyClusterHas(resource, key.namespace, key.name)
}
