package rules

import (
	"math"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// inContainers repeats a path for each container of a pod.
func inContainers(path string) string {
	return "containers[]" + path + " initContainers[]" + path
}

func podRules() table {
	id := between(0, math.MaxInt32)
	return table{
		"Pod": {
			at("spec", forbidden("ephemeralContainers", "when a Pod is created"), at(inContainers(".image"), trimmed)),
			at("spec", when(field.Has("schedulingGates"), forbidden("nodeName", "beside schedulingGates"))),
		},
		"PodTemplateSpec": {
			at("metadata", labelsAndAnnotations),
			at("spec", forbidden("ephemeralContainers", "in a template")),
		},
		"PodSpec": {
			required("containers"),
			unique(inContainers(""), "name"),
			unique("volumes[]", "name"),
			at("restartPolicy", oneOf("Always OnFailure Never")),
			at("dnsPolicy", oneOf("ClusterFirst ClusterFirstWithHostNet Default None")),
			when(field.Is("dnsPolicy", "None"), required("dnsConfig.nameservers")),
			at("activeDeadlineSeconds", between(1, math.MaxInt32)),
			at("nodeSelector", labels),
			at("serviceAccountName nodeName priorityClassName runtimeClassName", subdomain),
			at("hostname subdomain", dnsLabel),
			at("preemptionPolicy", oneOf("PreemptLowerPriority Never")),
			at("overhead", containerResources),
			unique("containers[].ports[]", "hostPort", "protocol", "hostIP"),
			when(field.Is("hostNetwork", "true"), at("containers[].ports[]", hostPortIsContainerPort)),
			when(
				field.Is("hostPID", "true"),
				when(field.Is("shareProcessNamespace", "true"), forbidden("shareProcessNamespace", "beside hostPID")),
			),
			unique("topologySpreadConstraints[]", "topologyKey", "whenUnsatisfiable"),
			refersTo(inContainers(".volumeMounts[].name")+" "+inContainers(".volumeDevices[].name"), "volumes[].name",
				"volume"),
			devicesAreClaims,
			sleepsFitGracePeriod,
			when(
				field.Is("hostNetwork", "true"),
				since(29, at(
					"securityContext.sysctls[].name",
					format(conflictingFields, "outside net., since the pod has hostNetwork",
						func(name string) bool { return !strings.HasPrefix(name, "net.") }),
				)),
			),
			unique("schedulingGates[]", "name"),
			unique("resourceClaims[]", "name"),
			refersTo(inContainers(".resources.claims[].name"), "resourceClaims[].name", "resource claim"),
			when(
				field.Is("os.name", "linux"),
				forbidden("securityContext.windowsOptions "+inContainers(".securityContext.windowsOptions"),
					"on Linux"),
			),
			when(field.Is("os.name", "windows"), notOnWindows()),
		},
		"PodOS":             {needs("name", oneOf("linux windows"))},
		"PodReadinessGate":  {needs("conditionType", qualifiedName)},
		"PodSchedulingGate": {needs("name", qualifiedName)},
		"PodResourceClaim": {
			needs("name", dnsLabel),
			exactlyOne("resourceClaimName resourceClaimTemplateName"),
			at("resourceClaimName resourceClaimTemplateName", subdomain),
		},
		"HostAlias":          {needs("ip", ipAddress), at("hostnames[]", subdomain)},
		"PodDNSConfigOption": {required("name")},
		"PodDNSConfig": {
			at("nameservers", atMost(3), at("[]", ipAddress)),
			at("searches", atMost(32), at("[]", relaxedBy(
				"RelaxedDNSSearchValidation",
				format(invalidName, "a domain name without _", isStrictSearchDomain),
				format(invalidName, "a domain name", isSearchDomain),
			))),
		},
		"PodSecurityContext": {
			at("runAsUser runAsGroup fsGroup supplementalGroups[]", id),
			unique("sysctls[]", "name"),
			at("fsGroupChangePolicy", oneOf("OnRootMismatch Always")),
			at("supplementalGroupsPolicy", oneOf("Merge Strict")),
			at("seLinuxChangePolicy", oneOfGated("Recursive", "SELinuxMount", "MountOption")),
		},
		"SecurityContext": {
			at("runAsUser runAsGroup", id),
			gated("ProcMountType", at("procMount", oneOf("Default Unmasked"))),
			when(
				field.Is("allowPrivilegeEscalation", "false"),
				at("privileged", when(field.Is("", "true"), refuseEscalation)),
				at("capabilities.add[]", when(field.Is("", "CAP_SYS_ADMIN"), refuseEscalation)),
			),
		},
		"Sysctl": {needs("name", format(invalidName, "lower-case words separated by . or /", isSysctl))},
		"SeccompProfile AppArmorProfile": {
			needs("type", oneOf("RuntimeDefault Localhost Unconfined")),
			onlyWhen("localhostProfile", "type", "Localhost"),
			when(field.Is("type", "Localhost"), atLeastOne("localhostProfile")),
		},
		"SeccompProfile":  {at("localhostProfile", relativePath)},
		"AppArmorProfile": {at("localhostProfile", notEmpty, trimmed)},
		"WindowsSecurityContextOptions": {
			at("gmsaCredentialSpecName", subdomain),
			at("gmsaCredentialSpec runAsUserName", notEmpty),
		},
	}
}

// devicesAreClaims needs a claim behind each block device.
func devicesAreClaims(spec *place) {
	isOther := map[string]bool{}
	for _, volume := range spec.node.Get("volumes").Elements() {
		isOther[volume.Get("name").Str()] = volume.Get("persistentVolumeClaim") == nil && volume.Get("ephemeral") == nil
	}
	at(
		inContainers(".volumeDevices[].name"),
		when(func(name *manifest.Node) bool { return isOther[name.Text] }, func(name *place) {
			name.mustBe(conflictingFields, "a volume with a persistentVolumeClaim or an ephemeral one")
		}),
	)(spec)
}

func sleepsFitGracePeriod(spec *place) {
	if grace, ok := spec.node.Get("terminationGracePeriodSeconds").Int(); ok && grace > 0 {
		at(inContainers(".lifecycle{}.sleep.seconds"), between(0, grace))(spec)
	}
}

func notOnWindows() check {
	paths := "hostUsers hostPID hostIPC shareProcessNamespace"
	for name := range strings.FieldsSeq("appArmorProfile seLinuxOptions seccompProfile runAsUser runAsGroup") {
		paths += " securityContext." + name + " " + inContainers(".securityContext."+name)
	}
	for name := range strings.FieldsSeq(
		"fsGroup fsGroupChangePolicy sysctls supplementalGroups supplementalGroupsPolicy seLinuxChangePolicy",
	) {
		paths += " securityContext." + name
	}
	for name := range strings.FieldsSeq(
		"capabilities readOnlyRootFilesystem privileged allowPrivilegeEscalation procMount",
	) {
		paths += " " + inContainers(".securityContext."+name)
	}
	return forbidden(paths, "on Windows")
}

func hostPortIsContainerPort(p *place) {
	host := p.get("hostPort")
	container := p.node.Get("containerPort")
	if host.node != nil && container.Is(manifest.Number) && !host.node.Equal(container) {
		host.mustBe(invalidPort, "the containerPort, since the pod has hostNetwork")
	}
}

func refuseEscalation(p *place) {
	p.refuse(conflictingFields, "is %s, which allowPrivilegeEscalation: false rules out", p.quoted())
}

func trimmed(p *place) {
	format(invalidValue, "free of white space at either end", func(text string) bool {
		return strings.TrimSpace(text) == text
	})(p)
}

func isStrictSearchDomain(text string) bool { return isSubdomain(strings.TrimSuffix(text, ".")) }

func isSearchDomain(text string) bool {
	return text == "." || isSubdomain(strings.ReplaceAll(strings.TrimSuffix(text, "."), "_", "x"))
}

func isSysctl(text string) bool {
	for part := range strings.SplitSeq(strings.ReplaceAll(text, "/", "."), ".") {
		if part == "" || !only(part, lowerCase+digits+"-_") || strings.Trim(part, "-_") != part {
			return false
		}
	}
	return len(text) <= 253
}
