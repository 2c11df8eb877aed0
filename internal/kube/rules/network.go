package rules

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

func serviceRules() table {
	externalTraffic := onlyWhen("externalTrafficPolicy", "type", "NodePort", "LoadBalancer")
	isHeadless := field.Is("clusterIP", "None")
	return table{
		"Service": {
			when(
				field.Lacks("spec.loadBalancerSourceRanges"),
				at(
					"metadata.annotations",
					atKey("service.beta.kubernetes.io/load-balancer-source-ranges", sourceRanges),
				),
			),
		},
		"ServiceSpec": {
			at("type", oneOf("ClusterIP NodePort LoadBalancer ExternalName")),
			at("selector", labels),
			when(field.All(field.IsNot("type", "ExternalName"), field.IsNot("clusterIP", "None")), required("ports")),
			at("ports", namedIfSeveral),
			unique("ports[]", "name"),
			unique("ports[]", "port", "protocol"),
			unique("ports[]", "nodePort", "protocol"),
			when(field.Is("type", "ClusterIP"), forbidden("ports[].nodePort", "in a Service of type ClusterIP")),
			when(field.Is("type", "NodePort", "LoadBalancer"), when(isHeadless, at("clusterIP", func(p *place) {
				p.refuse(conflictingFields, "must not be None in a Service of type NodePort or LoadBalancer")
			}))),
			when(
				field.Is("type", "ExternalName"),
				forbidden("clusterIP ipFamilies ipFamilyPolicy", "in a Service of type ExternalName"),
				needs(
					"externalName",
					format(invalidName, "a lower-case domain name", func(text string) bool {
						return isSubdomain(strings.TrimSuffix(text, "."))
					}),
				),
			),
			when(field.Not(isHeadless), at("clusterIP", ipAddress), at("clusterIPs", atMost(2), afterFirst(ipAddress))),
			at("externalIPs[]", routableIP),
			at("sessionAffinity", oneOf("None ClientIP")),
			at("sessionAffinityConfig.clientIP.timeoutSeconds", between(1, 86400)),
			at("ipFamilies[]", oneOf("IPv4 IPv6")),
			unique("ipFamilies[]"),
			at("ipFamilyPolicy", oneOf("SingleStack PreferDualStack RequireDualStack")),
			at("externalTrafficPolicy internalTrafficPolicy", oneOf("Cluster Local")),
			before(29, externalTraffic),
			since(29, when(field.Lacks("externalIPs"), externalTraffic)),
			onlyWhen("loadBalancerSourceRanges loadBalancerClass allocateLoadBalancerNodePorts healthCheckNodePort",
				"type", "LoadBalancer"),
			onlyWhen("healthCheckNodePort", "externalTrafficPolicy", "Local"),
			at("healthCheckNodePort", port),
			at("loadBalancerClass", qualifiedName),
			at("loadBalancerSourceRanges[]", sourceRange),
			at("trafficDistribution",
				oneOfGated("PreferClose", "PreferSameTrafficDistribution", "PreferSameZone PreferSameNode")),
		},
		"ServicePort EndpointPort": {
			needs("port", port),
			at("name", dnsLabel),
			at("protocol", protocol),
			at("appProtocol", qualifiedName),
		},

		"ServicePort": {
			at("nodePort", port),
			func(p *place) { at("targetPort", when(field.Not(p.node.Get("port").Equal), port))(p) },
		},
		"EndpointSubset":  {atLeastOne("addresses notReadyAddresses"), at("ports", namedIfSeveral)},
		"EndpointAddress": {needs("ip", routableIP), at("hostname", dnsLabel), at("nodeName", subdomain)},
		"discovery.EndpointSlice": {
			needs("addressType", oneOf("IPv4 IPv6 FQDN")),
			at("endpoints", atMost(1000)),
			unique("ports[]", "name"),
			when(field.Is("addressType", "IPv4", "IPv6"), at("endpoints[].addresses[]", routableIP)),
			when(
				field.Is("addressType", "IPv4"),
				at("endpoints[].addresses[]", format(invalidValue, "an IPv4 address", func(text string) bool {
					ip, ok := parseIP(text)
					return !ok || ip.Is4()
				})),
			),
			when(
				field.Is("addressType", "IPv6"),
				at("endpoints[].addresses[]", format(invalidValue, "an IPv6 address", func(text string) bool {
					return strings.Contains(text, ":")
				})),
			),
		},
		"discovery.Endpoint": {
			needs("addresses", atMost(100)),
			at("hostname", dnsLabel),
			at("nodeName", subdomain),
		},
		"discovery.EndpointPort": {
			at("name", when(field.Not(field.IsBlank), dnsLabel)),
			at("protocol", protocol),
			at("appProtocol", qualifiedName),
		},
	}
}

func serviceName(p *place) { relaxedBy("RelaxedServiceNameValidation", letterLabel, dnsLabel)(p) }

// afterFirst checks the items of a list whose first one also stands in an older field, and is checked there.
func afterFirst(c check) check {
	return func(p *place) {
		for i := 1; i < len(p.node.Items); i++ {
			c(p.item(i))
		}
	}
}

func sourceRange(p *place) { cidr(p.withText(strings.TrimSpace(p.node.Text))) }

// sourceRanges takes ranges that are separated by commas.
func sourceRanges(p *place) {
	if strings.TrimSpace(p.node.Text) == "" {
		return
	}
	for part := range strings.SplitSeq(p.node.Text, ",") {
		sourceRange(p.withText(part))
	}
}

func namedIfSeveral(ports *place) {
	if len(ports.node.Items) > 1 {
		at("[]", required("name"))(ports)
	}
}

func networkRules() table {
	return table{
		"networking.Ingress": {
			func(p *place) {
				class := p.get("spec.ingressClassName")
				annotated := p.node.Get("metadata", "annotations", "kubernetes.io/ingress.class")
				if class.node != nil &&
					annotated != nil && !field.HasPlaceholder(annotated) && annotated.Text != class.node.Text {
					class.refuse(conflictingFields, "differs from the annotation kubernetes.io/ingress.class")
				}
			},
		},
		"networking.IngressSpec": {atLeastOne("rules defaultBackend"), at("ingressClassName", subdomain)},
		"networking.IngressTLS":  {at("hosts[]", hostName), at("secretName", subdomain)},
		"networking.IngressRule": {
			at(
				"host",
				hostName,
				format(invalidName, "a name, not an address", func(text string) bool { return !isIP(text) }),
			),
		},

		"networking.HTTPIngressRuleValue": {required("paths")},
		"networking.HTTPIngressPath": {
			needs("pathType", oneOf("Exact Prefix ImplementationSpecific")),
			at("path", absolutePath),
			when(
				field.Is("pathType", "Exact", "Prefix"),
				needs("path", format(invalidValue, "free of //, /./, /../ and %2f", isCleanURLPath)),
			),
		},
		"networking.IngressBackend": {
			exactlyOne("service resource"),
			at("resource", needs("kind name", pathSegment), at("apiGroup", subdomain)),
		},
		"networking.IngressServiceBackend": {needs("name", serviceName)},
		"networking.ServiceBackendPort":    {exactlyOne("name number"), at("name", portName), at("number", port)},
		"networking.IngressClassSpec":      {needs("controller", prefixedPath, atMost(250))},
		"networking.IngressClassParametersReference": {
			needs("kind name", pathSegment),
			at("apiGroup", subdomain),
			at("scope", oneOf("Cluster Namespace")),
			exactlyWhen("namespace", "scope", "Namespace"),
			at("namespace", dnsLabel),
		},

		"networking.NetworkPolicySpec": {at("policyTypes", atMost(2), at("[]", oneOf("Ingress Egress")))},
		"networking.NetworkPolicyPort": {
			at("protocol", protocol),
			at("port endPort", port),
			notAbove("port", "endPort"),
			when(
				func(p *manifest.Node) bool { return !p.Get("port").Is(manifest.Number) && !field.HasPlaceholder(p) },
				forbidden("endPort", "unless port is a number"),
			),
		},
		"networking.NetworkPolicyPeer": {
			atLeastOne("podSelector namespaceSelector ipBlock"),
			atMostOne("ipBlock podSelector"),
			atMostOne("ipBlock namespaceSelector"),
		},
		"networking.IPBlock":         {needs("cidr", cidr), at("except[]", cidr, insideBlock)},
		"networking.ServiceCIDRSpec": {needs("cidrs", atMost(2), at("[]", strictCIDR))},
		"networking.IPAddressSpec":   {required("parentRef.resource parentRef.name")},
	}
}

func hostName(p *place) {
	format(invalidName, "a lower-case domain name, which may start with *.", func(text string) bool {
		return isSubdomain(strings.TrimPrefix(text, "*."))
	})(p)
}

func isCleanURLPath(path string) bool {
	for _, sequence := range [...]string{"//", "/./", "/../", "%2f", "%2F"} {
		if strings.Contains(path, sequence) {
			return false
		}
	}
	return !strings.HasSuffix(path, "/.") && !strings.HasSuffix(path, "/..")
}

func insideBlock(p *place) {
	block, hasBlock := parseCIDR(p.parent.parent.node.Get("cidr").Str())
	if part, ok := parseCIDR(p.node.Text); ok && hasBlock &&
		(!block.Contains(part.Masked().Addr()) || part.Bits() <= block.Bits()) {
		p.mustBe(invalidValue, "a smaller range inside %s", unquoted(p.parent.parent.node.Get("cidr")))
	}
}
