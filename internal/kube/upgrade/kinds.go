package upgrade

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// copyIfUnset gives a workload the labels of its template at a path. An empty selector counts as set.
func copyIfUnset(path, unless string) step {
	return func(root *manifest.Node) {
		labels := root.Get("spec", "template", "metadata", "labels")
		written := field.Get(root, unless)
		if !field.IsBlank(labels) &&
			(written == nil || written.Kind == manifest.Null || path == unless && field.IsBlank(written)) {
			field.Set(root, path, labels.Clone())
		}
	}
}

func ingress() conversion {
	backend := all(move("serviceName", "service.name"), func(node *manifest.Node) {
		if node.Get("servicePort").Is(manifest.Number) {
			move("servicePort", "service.port.number")(node)
		} else {
			move("servicePort", "service.port.name")(node)
		}
	})
	return conversion{steps: []step{
		each("spec.backend", backend),
		move("spec.backend", "spec.defaultBackend"),
		each("spec.rules[].http.paths[]", each("backend", backend), defaults("pathType", `"ImplementationSpecific"`)),
	}}
}

func splitTopology(endpoint *manifest.Node) {
	topology := endpoint.Get("topology")
	if zone := topology.Delete("topology.kubernetes.io/zone"); zone != nil {
		endpoint.Set("zone", zone)
	}
	if host := topology.Get("kubernetes.io/hostname"); host != nil && host.Equal(endpoint.Get("nodeName")) {
		topology.Delete("kubernetes.io/hostname")
	}
	all(dropIfBlank("topology"), move("topology", "deprecatedTopology"))(endpoint)
}

// selectNothing keeps the old meaning of a budget's empty selector, which now selects every pod.
func selectNothing(root *manifest.Node) {
	const never = `[{"key": "pdb.kubernetes.io/deprecated-v1beta1-empty-selector-match", "operator": "Exists"}]`
	selector := root.Get("spec", "selector")
	if selector.Is(manifest.Map) && field.IsBlank(selector.Get("matchLabels")) {
		defaults("matchExpressions", never)(selector)
	}
}

// noZeroShares drops a zero, which used to ask for the default and now is a value.
func noZeroShares(root *manifest.Node) {
	const path = "spec.limited.nominalConcurrencyShares"
	const keep = "flowcontrol.k8s.io/v1beta3-preserve-zero-concurrency-shares"
	if root.Get("metadata", "annotations").Delete(keep) == nil && field.Is(path, "0")(root) {
		field.Delete(root, path)
	}
}

func exactRequest(request *manifest.Node) {
	for _, key := range [...]string{
		"deviceClassName", "selectors", "allocationMode", "count", "adminAccess", "tolerations", "capacity",
		"derivedAttributes",
	} {
		all(dropIfBlank(key), move(key, "exactly."+key))(request)
	}
}

func flatDevice(device *manifest.Node) {
	for key := range schema.Named("resource.Device").FieldNames() {
		move("basic."+key, key)(device)
	}
	dropIfBlank("basic")(device)
}

func webhooks() conversion {
	hasSideEffects := func(root *manifest.Node) bool {
		return slices.ContainsFunc(root.Get("webhooks").Elements(), field.IsNot("sideEffects", "None", "NoneOnDryRun"))
	}
	return conversion{
		steps: []step{each(
			"webhooks[]",
			defaults("failurePolicy", `"Ignore"`),
			defaults("matchPolicy", `"Exact"`),
			defaults("timeoutSeconds", "30"),
			defaults("admissionReviewVersions", `["v1beta1"]`),
			defaults("sideEffects", `"Unknown"`),
		)},
		caveats: []caveat{
			{hasSideEffects, "set sideEffects of each webhook to None or NoneOnDryRun, whichever is true of it"},
		},
	}
}

func signingRequest() conversion {
	return conversion{
		steps: []step{defaults("spec.usages", `["digital signature", "key encipherment"]`)},
		caveats: []caveat{{
			field.Any(isBlank("spec.signerName"), field.Is("spec.signerName", "kubernetes.io/legacy-unknown")),
			"name a signer in spec.signerName",
		}},
	}
}
