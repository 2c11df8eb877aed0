package stored

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

func clusterDefaults(r release) table {
	rbacGroup := is("apiGroup", `"rbac.authorization.k8s.io"`)
	matching := []rule{is("matchPolicy", `"Equivalent"`), is("namespaceSelector", "{}"), is("objectSelector", "{}")}
	failing := is("failurePolicy", `"Fail"`)
	webhook := slices.Concat(matching, []rule{failing, is("timeoutSeconds", "10")})
	return table{
		"Secret":    {always(foldStringData), is("type", `"Opaque"`)},
		"Namespace": {nameLabel(), namespaceFinalizer()},
		"NodeSpec":  {always(defaultFromFirstItem("podCIDR", "podCIDRs")), listFromField("podCIDRs", "podCIDR")},
		"ServiceAccount": {each(
			"secrets[]",
			discards("apiVersion"),
			discards("kind"),
			discards("namespace"),
			discards("uid"),
			discards("resourceVersion"),
			discards("fieldPath"),
		)},
		"LimitRangeItem": {when(
			field.Is("type", "Container"),
			copiesEntries("default", "max"),
			copiesEntries("defaultRequest", "default"),
			requestsFromMinimum(),
		)},
		"rbac.RoleRef":             {rbacGroup},
		"rbac.Subject":             {when(field.Is("kind", "User", "Group"), rbacGroup)},
		"scheduling.PriorityClass": {is("preemptionPolicy", `"PreemptLowerPriority"`)},

		"PersistentVolumeSpec": {
			is("volumeMode", `"Filesystem"`),
			is("persistentVolumeReclaimPolicy", `"Retain"`),
		},
		"PersistentVolumeClaimSpec": {is("volumeMode", `"Filesystem"`)},
		"PersistentVolumeClaim": {when(field.Has("kind"), each(
			"spec", // not a claim template, whose kind is gone
			when(field.Has("dataSourceRef"), always(defaultDataSource)),
			when(
				field.All(field.Lacks("dataSourceRef"), field.Not(isKnownDataSource), field.Not(field.HasPlaceholder)),
				discards("dataSource"),
			),
			when(isKnownDataSource, copies("dataSourceRef", "dataSource")),
		))},
		"storage.StorageClass": {is("reclaimPolicy", `"Delete"`), is("volumeBindingMode", `"Immediate"`)},
		"storage.CSIDriverSpec": {
			is("attachRequired", "true"),
			is("podInfoOnMount", "false"),
			is("requiresRepublish", "false"),
			is("seLinuxMount", "false"),
			is("storageCapacity", "false"),
			r.gated("VolumeLimitScaling", is("preventPodSchedulingIfMissing", "false")),
			is("fsGroupPolicy", `"ReadWriteOnceWithFSType"`),
			is("volumeLifecycleModes", `["Persistent"]`),
		},

		"admissionregistration.ValidatingWebhook": webhook,
		"admissionregistration.MutatingWebhook": slices.Concat(webhook, []rule{
			is("reinvocationPolicy", `"Never"`),
		}),
		"admissionregistration.MatchResources":                matching,
		"admissionregistration.ValidatingAdmissionPolicySpec": {failing},
		"admissionregistration.MutatingAdmissionPolicySpec":   {failing},

		"admissionregistration.RuleWithOperations admissionregistration.NamedRuleWithOperations": {is("scope", `"*"`)},
		"admissionregistration.ServiceReference apiextensions.ServiceReference apiregistration.ServiceReference": {
			is("port", "443"),
		},
		"apiextensions.CustomResourceDefinitionSpec": {is("conversion", `{"strategy": "None"}`)},
		"apiextensions.CustomResourceDefinitionNames": {
			fromKind("singular", strings.ToLower),
			fromKind("listKind", func(kind string) string { return kind + "List" }),
		},

		"flowcontrol.FlowSchemaSpec": {is("matchingPrecedence", "1000")},
		"flowcontrol.LimitedPriorityLevelConfiguration": {
			is("nominalConcurrencyShares", "30"),
			is("lendablePercent", "0"),
		},
		"flowcontrol.ExemptPriorityLevelConfiguration": {
			is("nominalConcurrencyShares", "0"),
			is("lendablePercent", "0"),
		},
		"flowcontrol.QueuingConfiguration": {
			is("queues", "64"),
			is("handSize", "8"),
			is("queueLengthLimit", "50"),
		},
		"resource.ExactDeviceRequest resource.DeviceSubRequest": {
			is("allocationMode", `"ExactCount"`),
			when(field.Is("allocationMode", "ExactCount"), is("count", "1")),
		},
		"resource.DeviceToleration": {is("operator", `"Equal"`)},
	}
}

// foldStringData encodes stringData into data. A placeholder stays readable, so that a search finds it.
func foldStringData(secret *manifest.Node) {
	texts := secret.Get("stringData")
	data := secret.Get("data")
	if !texts.Is(manifest.Map) || data != nil && data.Kind != manifest.Map {
		return
	}
	if data == nil {
		data = manifest.NewMap().From(texts)
		secret.Set("data", data)
	}
	data.Marks |= texts.Marks
	overriding := texts.Finder()
	data.Fields = slices.DeleteFunc(data.Fields, func(f manifest.Field) bool {
		return overriding(f.Key).Is(manifest.String)
	})
	texts.Fields = slices.DeleteFunc(texts.Fields, func(f manifest.Field) bool {
		if f.Value.Kind != manifest.String || field.HasPlaceholder(f.Value) {
			return false
		}
		f.Value.Text = base64.StdEncoding.EncodeToString([]byte(f.Value.Text))
		data.Fields = append(data.Fields, f)
		return true
	})
}

// nameLabel is the label with a Namespace's name, which the server overwrites.
func nameLabel() rule {
	const label = "kubernetes.io/metadata.name"
	return when(field.Has("metadata.name"), each("metadata", rule{
		fill: func(metadata *manifest.Node) {
			if metadata.Get("labels") == nil {
				metadata.Set("labels", manifest.NewMap())
			}
			if labels := metadata.Get("labels"); labels.Is(manifest.Map) {
				labels.Set(label, metadata.Get("name").Clone())
			}
		},
		drop: func(metadata *manifest.Node) {
			if labels := metadata.Get("labels"); labels.Delete(label) != nil && len(labels.Fields) == 0 {
				metadata.Delete("labels")
			}
		},
	}))
}

// namespaceFinalizer is appended to whatever others a Namespace has.
func namespaceFinalizer() rule {
	alone := is("spec.finalizers", `["kubernetes"]`)
	return rule{
		drop: alone.drop,
		fill: func(namespace *manifest.Node) {
			alone.fill(namespace)
			if list := namespace.Get("spec", "finalizers"); list.Is(manifest.List) &&
				!slices.ContainsFunc(list.Items, field.Is("", "kubernetes")) {
				list.Items = append(list.Items, manifest.NewString("kubernetes"))
			}
		},
	}
}

// requestsFromMinimum gives a default request from min, but only for a resource that has no default limit.
func requestsFromMinimum() rule {
	copying := copiesEntries("defaultRequest", "min")
	return rule{
		fill: copying.fill,
		drop: func(item *manifest.Node) {
			minimum := item.Get("min")
			limit := item.Get("default").Finder()
			if minimum == nil {
				return
			}
			all := minimum.Fields
			minimum.Fields = slices.DeleteFunc(slices.Clone(all), func(f manifest.Field) bool {
				return limit(f.Key) != nil
			})
			copying.drop(item)
			minimum.Fields = all
		},
	}
}

func defaultDataSource(spec *manifest.Node) {
	if reference := spec.Get("dataSourceRef"); spec.Get("dataSource") == nil && reference.Get("namespace") == nil {
		spec.Set("dataSource", reference.Clone())
	}
}

// isKnownDataSource holds for a claim or a snapshot. The server ignores any other dataSource that stands alone.
func isKnownDataSource(spec *manifest.Node) bool {
	group := spec.Get("dataSource", "apiGroup").Str()
	kind := spec.Get("dataSource", "kind").Str()
	return group == "" && kind == "PersistentVolumeClaim" ||
		group == "snapshot.storage.k8s.io" && kind == "VolumeSnapshot"
}

func fromKind(path string, derive func(kind string) string) rule {
	return computed(path, func(names *manifest.Node) *manifest.Node {
		if kind := names.Get("kind"); kind.Str() != "" && !field.HasPlaceholder(kind) {
			return manifest.NewString(derive(kind.Text)).From(kind)
		}
		return nil
	})
}
