package stored

import (
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

func networkDefaults(r release) table {
	tcp := is("protocol", `"TCP"`)
	externalTraffic := is("externalTrafficPolicy", `"Cluster"`)
	isHeadlessAlone := field.All(field.Is("clusterIP", "None"), field.Lacks("selector"))
	return table{
		"ServiceSpec": {
			is("type", `"ClusterIP"`),
			is("sessionAffinity", `"None"`),
			when(field.Is("sessionAffinity", "None"), discards("sessionAffinityConfig")),
			when(field.Is("sessionAffinity", "ClientIP"), is("sessionAffinityConfig.clientIP.timeoutSeconds", "10800")),
			always(defaultFromFirstItem("clusterIP", "clusterIPs")),
			listFromField("clusterIPs", "clusterIP"),
			when(field.Is("type", "ExternalName"), discards("internalTrafficPolicy")),
			when(
				field.Is("type", "ClusterIP", "NodePort", "LoadBalancer"),
				is("internalTrafficPolicy", `"Cluster"`),
				when(isHeadlessAlone, is("ipFamilyPolicy", `"RequireDualStack"`)),
				when(field.Not(isHeadlessAlone), is("ipFamilyPolicy", `"SingleStack"`)),
			),
			when(field.Is("type", "NodePort", "LoadBalancer"), externalTraffic),
			r.since(29, when(field.All(field.Is("type", "ClusterIP"), field.Has("externalIPs")), externalTraffic)),
			when(field.Is("type", "LoadBalancer"), is("allocateLoadBalancerNodePorts", "true")),
		},
		"ServicePort": {tcp, copies("targetPort", "port")},
		"EndpointPort networking.NetworkPolicyPort": {tcp},
		"discovery.EndpointPort":                    {tcp, is("name", `""`)},
		"networking.NetworkPolicySpec": {
			when(field.Lacks("egress"), is("policyTypes", `["Ingress"]`)),
			when(field.Has("egress"), is("policyTypes", `["Egress", "Ingress"]`)),
		},
		"networking.IngressClassParametersReference": {is("scope", `"Cluster"`)},
	}
}

// defaultFromFirstItem gives a field the first item of the list that has replaced it.
func defaultFromFirstItem(single, list string) func(*manifest.Node) {
	return func(spec *manifest.Node) {
		if items := spec.Get(list).Elements(); len(items) > 0 && spec.Get(single) == nil {
			spec.Set(single, items[0].Clone())
		}
	}
}

// listFromField gives such a list the older field as its item.
func listFromField(list, single string) rule {
	return computed(list, func(spec *manifest.Node) *manifest.Node {
		if item := spec.Get(single); item != nil {
			return manifest.NewList(item)
		}
		return nil
	})
}
