package rules

import (
	"github.com/kubeplain/kubeplain/internal/kube/field"
)

func rbacRules() table {
	const group = "rbac.authorization.k8s.io"
	return table{
		"rbac.PolicyRule": {
			required("verbs"),
			when(field.Lacks("nonResourceURLs"), required("apiGroups resources")),
			when(
				field.Has("nonResourceURLs"),
				forbidden("apiGroups resources resourceNames", "beside nonResourceURLs"),
			),
		},
		"rbac.Role":            {forbidden("rules[].nonResourceURLs", "in a Role")},
		"rbac.AggregationRule": {required("clusterRoleSelectors")},
		"rbac.RoleRef":         {needs("name", pathSegment), required("kind"), at("apiGroup", oneOf(group))},
		"rbac.RoleBinding":     {at("roleRef.kind", oneOf("Role ClusterRole"))},
		"rbac.ClusterRoleBinding": {
			at("roleRef.kind", oneOf("ClusterRole")),
			at("subjects[]", when(field.Is("kind", "ServiceAccount"), required("namespace"))),
		},
		"rbac.Subject": {
			required("name"),
			needs("kind", oneOf("ServiceAccount User Group")),
			when(
				field.Is("kind", "ServiceAccount"),
				at("name", subdomain),
				forbidden("apiGroup", "for a ServiceAccount"),
			),
			when(field.Is("kind", "User", "Group"), at("apiGroup", oneOf(group))),
		},
		"certificates.CertificateSigningRequestSpec": {
			required("request usages"),
			needs("signerName", prefixedPath),
			unique("usages[]"),
			at("expirationSeconds", atLeast(600)),
		},
	}
}
