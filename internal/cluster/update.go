package cluster

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// This file has what the server does only when an object changes. Whether the result is valid is left to package kube.

// immutable has the fields that sources are known to run into, so that a fallback or --force takes the right turn.
var immutable = map[groupKind][]string{
	{"", "Secret"}:          {"type"},
	{"apps", "DaemonSet"}:   {"spec.selector"},
	{"apps", "Deployment"}:  {"spec.selector"},
	{"apps", "ReplicaSet"}:  {"spec.selector"},
	{"apps", "StatefulSet"}: {"spec.selector", "spec.serviceName", "spec.podManagementPolicy"},
	{"batch", "Job"}:        {"spec.template.spec.containers"},

	{"rbac.authorization.k8s.io", "ClusterRoleBinding"}: {"roleRef"},
	{"rbac.authorization.k8s.io", "RoleBinding"}:        {"roleRef"},
	{"scheduling.k8s.io", "PriorityClass"}:              {"value"},
	{"storage.k8s.io", "StorageClass"}: {
		"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode",
	},
}

// createsOnUpdate reports whether the server creates an absent object of the kind when it is asked to replace one.
func createsOnUpdate(kind groupKind) bool {
	return kind.group == "rbac.authorization.k8s.io" ||
		kind.group == "" && slices.Contains([]string{"Endpoints", "LimitRange", "Service"}, kind.kind)
}

// checkUpdate returns the error with which the server refuses to go from one version to the next.
func checkUpdate(old, next *version) error {
	before := &manifest.Object{Root: old.stored()}
	after := &manifest.Object{Root: next.stored()}
	paths := []string{"kind", "metadata.name"}
	if old.apiVersion() == next.apiVersion() {
		paths = append(paths, immutable[old.resource.groupKind()]...)
	}
	if old.resource.builtIn && before.Root.Get("immutable").IsTrue() {
		paths = append(paths, "immutable", "data", "binaryData")
	}
	for _, path := range paths {
		was := field.Get(before.Root, path)
		is := field.Get(after.Root, path)
		if !was.Equal(is) && !field.HasPlaceholder(was) && !field.HasPlaceholder(is) {
			return refuse(ErrInvalid, "%s: %s cannot be changed once the object exists", before, path)
		}
	}
	strategy := after.Root.Get("spec", "strategy")
	isDeployment := old.resource.groupKind() == groupKind{"apps", "Deployment"}
	if isDeployment && strategy.Get("type").Str() == "Recreate" && strategy.Get("rollingUpdate") != nil {
		return refuse(ErrInvalid, "%s: the strategy Recreate needs spec.strategy.rollingUpdate set to null", before)
	}
	return nil
}

// dropStaleFields removes from a Service what its new type has no use for, unless the change sets it.
func dropStaleFields(before, after *manifest.Node) {
	if before.Get("kind").Str() != "Service" || before.Get("apiVersion").Str() != "v1" {
		return
	}
	old := before.Get("spec")
	spec := after.Get("spec")
	serviceType := spec.Get("type").Str()
	if old.Get("type").Str() == serviceType {
		return
	}
	drop := func(keys ...string) {
		for _, key := range keys {
			if spec.Get(key).Equal(old.Get(key)) {
				spec.Delete(key)
			}
		}
	}
	if serviceType != "LoadBalancer" {
		drop("allocateLoadBalancerNodePorts", "loadBalancerClass", "healthCheckNodePort")
	}
	if serviceType == "ExternalName" {
		drop("clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "internalTrafficPolicy")
	}
	if serviceType == "LoadBalancer" || serviceType == "NodePort" {
		return
	}
	if spec.Get("externalIPs") == nil {
		drop("externalTrafficPolicy")
	}
	for _, port := range spec.Get("ports").Elements() {
		isOld := func(earlier *manifest.Node) bool { return earlier.Get("nodePort").Equal(port.Get("nodePort")) }
		if slices.ContainsFunc(old.Get("ports").Elements(), isOld) {
			port.Delete("nodePort")
		}
	}
}
