// Package upgrade rewrites an object of an old API version as one of a newer version that behaves the same: it moves
// fields, and writes out the defaults that have changed.
package upgrade

import (
	"strings"
	"sync"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// step is one change to an object, or to a map inside it.
type step func(*manifest.Node)

// conversion leads from an old version to the newest.
type conversion struct {
	steps []step
	// caveats say what a person must still do if their condition holds for the result.
	caveats []caveat
}

type caveat struct {
	when field.Condition
	text string
}

// conversions has each "apiVersion kind" that needs more than a new apiVersion.
var conversions = sync.OnceValue(func() map[string]conversion {
	implied := []step{
		copyIfUnset("spec.selector.matchLabels", "spec.selector"),
		copyIfUnset("metadata.labels", "metadata.labels"),
	}
	onDelete := defaults("spec.updateStrategy.type", `"OnDelete"`)
	noRollback := drop("spec.rollbackTo")
	workload := func(more ...step) conversion { return conversion{steps: append(more, implied...)} }
	steps := func(list ...step) conversion { return conversion{steps: list} }
	shares := steps(
		move("spec.limited.assuredConcurrencyShares", "spec.limited.nominalConcurrencyShares"),
		noZeroShares,
	)
	groups := steps(move("spec.group", "spec.groups"))
	subjects := steps(each("subjects[]", drop("apiVersion")))
	return map[string]conversion{
		"extensions/v1beta1 Deployment": workload(
			noRollback,
			defaults("spec.revisionHistoryLimit", "2147483647"),
			defaults("spec.progressDeadlineSeconds", "2147483647"),
			when(
				field.Not(field.Is("spec.strategy.type", "Recreate")),
				defaults("spec.strategy.rollingUpdate.maxSurge", "1"),
				defaults("spec.strategy.rollingUpdate.maxUnavailable", "1"),
			),
		),
		"extensions/v1beta1 DaemonSet":  workload(onDelete, drop("spec.templateGeneration")),
		"extensions/v1beta1 ReplicaSet": workload(),
		"apps/v1beta1 Deployment":       workload(noRollback, defaults("spec.revisionHistoryLimit", "2")),
		"apps/v1beta1 StatefulSet":      workload(onDelete),

		"extensions/v1beta1 Ingress":              ingress(),
		"networking.k8s.io/v1beta1 Ingress":       ingress(),
		"discovery.k8s.io/v1alpha1 EndpointSlice": steps(each("endpoints[]", splitTopology)),
		"discovery.k8s.io/v1beta1 EndpointSlice":  steps(each("endpoints[]", splitTopology)),
		"policy/v1beta1 PodDisruptionBudget":      steps(selectNothing),

		"autoscaling/v1 HorizontalPodAutoscaler": steps(autoscalerFromV1),
		"autoscaling/v2beta1 HorizontalPodAutoscaler": steps(
			each("spec.metrics[]", metricTargets),
			behaviorFromAnnotation,
		),

		"admissionregistration.k8s.io/v1beta1 MutatingWebhookConfiguration":   webhooks(),
		"admissionregistration.k8s.io/v1beta1 ValidatingWebhookConfiguration": webhooks(),
		"apiextensions.k8s.io/v1beta1 CustomResourceDefinition":               definition(),
		"certificates.k8s.io/v1beta1 CertificateSigningRequest":               signingRequest(),

		"authorization.k8s.io/v1beta1 SubjectAccessReview":      groups,
		"authorization.k8s.io/v1beta1 LocalSubjectAccessReview": groups,
		"rbac.authorization.k8s.io/v1alpha1 RoleBinding":        subjects,
		"rbac.authorization.k8s.io/v1alpha1 ClusterRoleBinding": subjects,
		"node.k8s.io/v1alpha1 RuntimeClass": steps(
			move("spec.runtimeHandler", "handler"),
			move("spec.overhead", "overhead"),
			move("spec.scheduling", "scheduling"),
			dropIfBlank("spec"),
		),

		"flowcontrol.apiserver.k8s.io/v1alpha1 PriorityLevelConfiguration": shares,
		"flowcontrol.apiserver.k8s.io/v1beta1 PriorityLevelConfiguration":  shares,
		"flowcontrol.apiserver.k8s.io/v1beta2 PriorityLevelConfiguration":  shares,
		"flowcontrol.apiserver.k8s.io/v1beta3 PriorityLevelConfiguration":  steps(noZeroShares),

		"resource.k8s.io/v1beta1 ResourceClaim":         steps(each("spec.devices.requests[]", exactRequest)),
		"resource.k8s.io/v1beta1 ResourceClaimTemplate": steps(each("spec.spec.devices.requests[]", exactRequest)),
		"resource.k8s.io/v1beta1 ResourceSlice":         steps(each("spec.devices[]", flatDevice)),
	}
})

// IsRedesigned reports whether a kind is in a prerelease version that no conversion leads on from.
func IsRedesigned(kind *schema.Kind) bool {
	switch kind.APIVersion {
	case "resource.k8s.io/v1alpha2", "coordination.k8s.io/v1alpha1", "scheduling.k8s.io/v1alpha2",
		"storagemigration.k8s.io/v1alpha1":
		return true
	case "resource.k8s.io/v1alpha3":
		return kind.Name != "DeviceTaintRule"
	case "certificates.k8s.io/v1alpha1", "certificates.k8s.io/v1beta1":
		return kind.Name == "PodCertificateRequest"
	case "scheduling.k8s.io/v1alpha1":
		return kind.Name == "Workload"
	}
	return false
}

// Convert rewrites an object in place, and returns what a person must still do.
func Convert(root *manifest.Node, from, to *schema.Kind) (caveats []string) {
	root.Get("apiVersion").Text = to.APIVersion
	// Each conversion aims at the newest version. One between two betas has the same fields, but for one name.
	if to.Name == "PriorityLevelConfiguration" && to.Removed != 0 && !strings.HasSuffix(to.APIVersion, "beta3") {
		return nil
	}
	c := conversions()[from.APIVersion+" "+from.Name]
	all(c.steps...)(root)
	for _, caveat := range c.caveats {
		if caveat.when(root) {
			caveats = append(caveats, caveat.text)
		}
	}
	return caveats
}

func all(steps ...step) step {
	return func(node *manifest.Node) {
		for _, apply := range steps {
			apply(node)
		}
	}
}

func each(path string, steps ...step) step {
	return func(node *manifest.Node) { field.EachMap(node, path, all(steps...)) }
}

func when(holds field.Condition, steps ...step) step {
	return func(node *manifest.Node) {
		if holds(node) {
			all(steps...)(node)
		}
	}
}

// defaults writes out an old default, given as JSON.
func defaults(path, json string) step {
	return func(node *manifest.Node) {
		if field.IsBlank(field.Get(node, path)) {
			field.Set(node, path, field.FromJSON(json))
		}
	}
}

// move renames a field. If the new name is taken, both stay, so that nothing is lost from a comparison.
func move(from, to string) step {
	return func(node *manifest.Node) {
		value := field.Get(node, from)
		if value == nil || field.Get(node, to) != nil {
			return
		}
		if value.Kind != manifest.Null {
			field.Set(node, to, value)
		}
		if value.Kind == manifest.Null || field.Get(node, to) == value {
			field.Delete(node, from)
		}
	}
}

func drop(path string) step { return func(node *manifest.Node) { field.Delete(node, path) } }

func dropIfBlank(path string) step { return when(isBlank(path), drop(path)) }

func isBlank(path string) field.Condition {
	return func(node *manifest.Node) bool { return field.IsBlank(field.Get(node, path)) }
}
