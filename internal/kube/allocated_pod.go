package kube

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

func dropPodAdmissions(pod *manifest.Node, a authors) {
	spec := pod.Get("spec")
	if spec.Get("serviceAccountName").Str() == "default" && !a.wrote("spec.serviceAccountName") {
		spec.Delete("serviceAccountName")
		spec.Delete("serviceAccount")
	}
	dropAdmittedTolerations(pod)
	dropMergedLabelKeys(pod)

	const tokenPrefix = "kube-api-access-"
	const tokenPath = "/var/run/secrets/kubernetes.io/serviceaccount"
	volumes := spec.Get("volumes").Elements()
	index := slices.IndexFunc(volumes, func(volume *manifest.Node) bool {
		name := volume.Get("name").Str()
		return strings.HasPrefix(name, tokenPrefix) && volume.Get("projected") != nil && !a.wroteVolume(name)
	})
	if index < 0 {
		return
	}
	isToken := field.Is("name", volumes[index].Get("name").Text)
	dropItems(spec, "volumes", isToken)
	for _, path := range [...]string{"containers[]", "initContainers[]", "ephemeralContainers[]"} {
		field.EachMap(spec, path, func(container *manifest.Node) {
			dropItems(container, "volumeMounts", field.All(isToken, field.Is("mountPath", tokenPath)))
		})
	}
}

// dropAdmittedTolerations removes the two tolerations that admission gives a Pod that has none for those taints.
func dropAdmittedTolerations(pod *manifest.Node) {
	spec := pod.Get("spec")
	for _, taint := range [...]string{"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"} {
		covering := 0
		for _, toleration := range spec.Get("tolerations").Elements() {
			key := toleration.Get("key").Str()
			effect := toleration.Get("effect").Str()
			if (key == taint || key == "") && (effect == "NoExecute" || effect == "") {
				covering++
			}
		}
		if covering == 1 {
			dropItems(spec, "tolerations", field.All(field.Is("key", taint), field.Is("operator", "Exists"),
				field.Is("effect", "NoExecute"), field.Is("tolerationSeconds", "300")))
		}
	}
}

const topologyLabels schema.Gate = "PodTopologyLabelsAdmission"

// dropNodeLabels removes the labels that a Pod gets from the node that it is bound to.
func dropNodeLabels(pod *manifest.Node, a authors) {
	if pod.Get("spec", "nodeName") == nil {
		return
	}
	for _, label := range [...]string{"topology.kubernetes.io/zone", "topology.kubernetes.io/region"} {
		if !a.wroteLabel(label) {
			dropEntries(pod.Get("metadata"), "labels", label)
		}
	}
}

// dropMergedLabelKeys removes the requirements that the server adds to a selector for its matchLabelKeys and
// mismatchLabelKeys. It would refuse a Pod that had them already.
func dropMergedLabelKeys(pod *manifest.Node) {
	label := pod.Get("metadata", "labels").Finder()
	drop := func(term *manifest.Node, list, operator string) {
		added := map[string]*manifest.Node{}
		for _, key := range term.Get(list).Elements() {
			if value := label(key.Text); value != nil {
				added[key.Text] = manifest.NewList(value)
			}
		}
		if len(added) == 0 {
			return
		}
		dropItems(term.Get("labelSelector"), "matchExpressions", func(requirement *manifest.Node) bool {
			key := requirement.Get("key").Str()
			isAdded := added[key] != nil && added[key].Equal(requirement.Get("values")) &&
				requirement.Get("operator").Str() == operator
			if isAdded {
				delete(added, key)
			}
			return isAdded
		})
	}
	for _, path := range [...]string{
		"topologySpreadConstraints[]",
		"affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[]",
		"affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution[].podAffinityTerm",
		"affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[]",
		"affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[].podAffinityTerm",
	} {
		field.EachMap(pod.Get("spec"), path, func(term *manifest.Node) {
			drop(term, "matchLabelKeys", "In")
			drop(term, "mismatchLabelKeys", "NotIn")
		})
	}
}
