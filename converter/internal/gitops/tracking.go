package gitops

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// tracking has the metadata by which Argo CD and Flux know their objects. Nobody writes it by hand.
var tracking = map[string][]string{
	"labels": {
		"argocd.argoproj.io/instance",
		"kustomize.toolkit.fluxcd.io/name",
		"kustomize.toolkit.fluxcd.io/namespace",
		"helm.toolkit.fluxcd.io/name",
		"helm.toolkit.fluxcd.io/namespace",
	},
	"annotations": {"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/installation-id"},
}

const helmRelease = "meta.helm.sh/release-name"

// IsLive reports whether an object comes from a cluster, by what a server or a controller has written into it.
func IsLive(object *manifest.Object) bool {
	metadata := object.Root.Get("metadata")
	if object.Step != "" {
		return false
	}
	for place, keys := range tracking {
		if slices.ContainsFunc(keys, func(key string) bool { return metadata.Get(place, key) != nil }) {
			return true
		}
	}
	return metadata.Get("uid") != nil || metadata.Get("resourceVersion") != nil
}

// DropTracking removes from a dump's object the metadata of Argo CD, Flux and Helm that its counterpart does not set.
func DropTracking(dump, other *manifest.Object) {
	metadata := dump.Root.Get("metadata")
	isLive := IsLive(dump)
	if dump.Step != "" || !isLive && other.Step == "" {
		return
	}
	drop := func(place string, keys ...string) {
		entries := metadata.Get(place)
		for _, key := range keys {
			if entries.Get(key) != nil && (other.Root.Get("metadata", place, key) == nil || IsLive(other)) {
				entries.Delete(key)
				if len(entries.Fields) == 0 {
					metadata.Delete(place)
				}
			}
		}
	}
	if isAppliedByArgoCD(metadata) {
		drop("labels", "app.kubernetes.io/instance")
	}
	if metadata.Get("annotations", helmRelease) != nil &&
		metadata.Get("labels", "app.kubernetes.io/managed-by").Str() == "Helm" {
		drop("labels", "app.kubernetes.io/managed-by")
	}
	drop("annotations", helmRelease, "meta.helm.sh/release-namespace")
	for place, keys := range tracking {
		drop(place, keys...)
	}
	// An owner is named by its uid, which no source can know.
	if isLive && !IsLive(other) && other.Root.Get("metadata", "ownerReferences") == nil {
		metadata.Delete("ownerReferences")
	}
}

func isAppliedByArgoCD(metadata *manifest.Node) bool {
	isArgoCD := func(manager *manifest.Node) bool { return strings.HasPrefix(manager.Get("manager").Str(), "argocd") }
	return metadata.Get("annotations", "argocd.argoproj.io/tracking-id") != nil ||
		slices.ContainsFunc(metadata.Get("managedFields").Elements(), isArgoCD)
}
