package patch

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// ModuleApply does what the apply option of the k8s module does to an object that exists. It is like
// [ClientSideApply], but merges only a few lists, and those only if the last-applied form has them.
func ModuleApply(target, last, desired *manifest.Node) *manifest.Node {
	if last == nil {
		return Merge(target, desired)
	}
	keepOtherAnnotations(desired)
	return applyMap(target, last, desired, desired.Get("kind").Str())
}

// moduleMergeKey returns the key by which the module merges the list at a path, or "". The lists of a CronJob have
// none, because the module misspells that kind.
func moduleMergeKey(path string) string {
	switch path {
	case "Service.spec.ports":
		return "port"
	case "ServiceAccount.secrets", "ValidatingWebhookConfiguration.webhooks", "MutatingWebhookConfiguration.webhooks":
		return "name"
	}
	kind, rest, _ := strings.Cut(path, ".")
	switch kind {
	case "Pod":
		return podMergeKey(strings.TrimPrefix(rest, "spec."))
	case "Deployment", "DaemonSet", "StatefulSet", "Job":
		return podMergeKey(strings.TrimPrefix(rest, "spec.template.spec."))
	}
	return ""
}

func podMergeKey(path string) string {
	list, inner, _ := strings.Cut(path, ".")
	switch {
	case path == "volumes" || path == "imagePullSecrets":
		return "name"
	case list != "containers" && list != "initContainers" && list != "ephemeralContainers":
		return ""
	}
	return containerMergeKeys[inner]
}

var containerMergeKeys = map[string]string{
	"":              "name",
	"env":           "name",
	"ports":         "containerPort",
	"volumeDevices": "devicePath",
	"volumeMounts":  "mountPath",
}

func applyMap(target, last, desired *manifest.Node, path string) *manifest.Node {
	earlier := last.Finder()
	wanted := desired.Finder()
	removeFields(target, func(field manifest.Field) bool {
		before := earlier(field.Key)
		return before != nil && before.Kind != manifest.Null && wanted(field.Key) == nil
	})
	return mergeFields(target, desired, func(key string, old, change *manifest.Node) *manifest.Node {
		switch {
		case change.Kind == manifest.Null:
			return nil
		case change.Kind == manifest.Map && old.Is(manifest.Map):
			return applyMap(old, earlier(key), change, path+"."+key)
		case change.Kind == manifest.List && old.Is(manifest.List):
			return applyList(old, earlier(key), change, path+"."+key)
		}
		return Merge(nil, change)
	})
}

func applyList(target, last, desired *manifest.Node, path string) *manifest.Node {
	key := moduleMergeKey(path)
	if key == "" || len(last.Elements()) == 0 {
		// The module sends an empty list only if that differs from the last-applied one.
		if len(desired.Items) == 0 && (last == nil || last.Equal(desired)) {
			return target
		}
		return desired
	}
	inTarget := positions(target.Items, key)
	inLast := positions(last.Items, key)
	for i, item := range desired.Items {
		old := find(target.Items, inTarget, item, key)
		earlier := find(last.Items, inLast, item, key)
		if old != nil && earlier != nil {
			desired.Items[i] = applyMap(old.Clone(), earlier, item, path)
		}
	}
	others := without(without(target.Items, last.Items, key), desired.Items, key)
	desired.Items = append(desired.Items, others...)
	return desired
}
