package rules

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/quantity"
	"github.com/kubeplain/kubeplain/internal/kube/stored"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// podFeatureRules has the parts of a pod that differ between releases. A field behind a gate that is off is gone
// before these run, so a rule about that field needs no gate of its own.
func podFeatureRules() table {
	return table{
		"Pod": {at("spec.volumes[].image", required("reference"))},
		"PodSpec": {
			at(
				"containers[]",
				before(34, forbidden("restartPolicy", "except in an init container")),
				since(34, at("restartPolicy", droppedWithout("ContainerRestartRules"))),
				gated("ContainerRestartRules", restartPolicy()),
			),
			at("initContainers[]", initContainer()),
			when(field.Is("restartPolicy", "Never"), at(inContainers(".resizePolicy[].restartPolicy"), resizeNever)),
			when(field.Is("hostUsers", "false"), userNamespace()),
			gated("ProcMountType", when(
				field.IsNot("hostUsers", "false"),
				at(inContainers(".securityContext.procMount"), when(field.Is("", "Unmasked"), func(p *place) {
					p.refuse(conflictingFields, "is Unmasked, which needs hostUsers: false")
				})),
			)),
			at("hostnameOverride", subdomain, atMost(64)),
			when(field.Is("hostNetwork", "true"), forbidden("hostnameOverride", "beside hostNetwork")),
			when(field.Is("setHostnameAsFQDN", "true"), forbidden("hostnameOverride", "beside setHostnameAsFQDN")),
			refersTo(inContainers(envFileVolume), "volumes[].name", "volume"),
			envFilesAreInEmptyDirs,
			when(field.Has("resources"), podResources()),
			since(37, at("volumes[].image", required("reference"))),
		},
		"SecurityContext": {at("procMount", when(field.IsNot("", "Default"), droppedWithout("ProcMountType")))},
		"ContainerRestartRule": {
			needs("action", oneOfGated("Restart", "RestartAllContainersOnContainerExits", "RestartAllContainers")),
			required("exitCodes"),
		},
		"ContainerRestartRuleOnExitCodes": {needs("operator", oneOf("In NotIn")), at("values", atMost(255))},
		"SleepAction":                     {relaxedBy("PodLifecycleSleepActionAllowZero", required("seconds"), all())},
		"FileKeySelector": {
			needs("key", variableName),
			needs("volumeName", dnsLabel),
			needs("path", noBackstep),
		},
		"ImageVolumeSource": {at("pullPolicy", pullPolicy)},
		"ClusterTrustBundleProjection": {
			exactlyOne("name signerName"),
			at("name signerName", notEmpty),
			when(field.Has("name"), forbidden("labelSelector", "beside name")),
			needs("path", filePath),
		},
		"PodCertificateProjection": {
			required("signerName"),
			needs("keyType", oneOf("RSA3072 RSA4096 ECDSAP256 ECDSAP384 ECDSAP521 ED25519")),
			at("maxExpirationSeconds", between(3600, 91*24*3600)),
			atLeastOne("credentialBundlePath keyPath certificateChainPath"),
			at("credentialBundlePath keyPath certificateChainPath", filePath),
		},
	}
}

const envFileVolume = ".env[].valueFrom.fileKeyRef.volumeName"

func restartPolicy() check {
	return all(
		at("restartPolicy", oneOf("Always OnFailure Never")),
		at("restartPolicyRules", atMost(20)),
		when(field.Has("restartPolicyRules"), required("restartPolicy")),
	)
}

func initContainer() check {
	const noSidecar = "in an init container without restartPolicy Always"
	return all(
		// 1.34 has the gate off too, but drops the other values where earlier releases refuse them.
		before(34, at("restartPolicy", oneOf("Always"))),
		since(34, at("restartPolicy", when(field.IsNot("", "Always"), droppedWithout("ContainerRestartRules")))),
		gated("ContainerRestartRules", restartPolicy()),
		when(field.Is("restartPolicy", "Always"), relaxedBy(
			"RestartAllContainersOnContainerExits",
			forbidden("restartPolicyRules", "in an init container with restartPolicy Always"),
			all(),
		)),
		when(
			field.IsNot("restartPolicy", "Always"),
			forbidden("lifecycle livenessProbe readinessProbe startupProbe", noSidecar),
			since(36, at("resizePolicy[].restartPolicy", when(field.Is("", "RestartContainer"), func(p *place) {
				p.mustBe(conflictingFields, "NotRequired %s", noSidecar)
			}))),
		),
		unique("ports[]", "hostPort", "protocol", "hostIP"),
	)
}

func resizeNever(p *place) {
	if p.node.Text == "RestartContainer" {
		p.mustBe(conflictingFields, "NotRequired, since the pod's restartPolicy is Never")
	}
}

func userNamespace() check {
	const reason = "when hostUsers is false"
	return all(
		forbidden("hostPID hostIPC", reason),
		relaxedBy("UserNamespacesHostNetworkSupport", forbidden("hostNetwork", reason), all()),
		since(34, forbidden(inContainers(".volumeDevices"), reason)),
	)
}

func envFilesAreInEmptyDirs(spec *place) {
	var isOther map[string]bool
	at(inContainers(envFileVolume), func(name *place) {
		if isOther == nil {
			isOther = map[string]bool{}
			for _, volume := range spec.node.Get("volumes").Elements() {
				isOther[volume.Get("name").Str()] = volume.Get("emptyDir") == nil
			}
		}
		if isOther[name.node.Text] {
			name.mustBe(conflictingFields, "a volume with an emptyDir")
		}
	})(spec)
}

// podResources checks the resources of a pod as a whole.
func podResources() check {
	return all(
		forbidden("resources.claims", "for the pod as a whole"),
		when(field.Is("os.name", "windows"), forbidden("resources", "on Windows")),
		at("resources.requests resources.limits", keys(func(name *place) {
			if !slices.Contains([]string{"cpu", "memory"}, name.node.Text) &&
				!strings.HasPrefix(name.node.Text, "hugepages-") {
				name.mustBe(unsupportedValue, "cpu, memory or hugepages-SIZE for the pod as a whole")
			}
		})),
		when(field.Not(field.HasPlaceholder), podCoversContainers),
	)
}

func podCoversContainers(spec *place) {
	totals := stored.PodTotals(spec.node, "requests")
	at("resources.requests{}", func(request *place) {
		if amount, ok := quantity.Parse(request.node.Text); ok && amount.Cmp(totals[request.key]) < 0 {
			request.mustBe(invalidQuantity, "at least what the containers request together")
		}
	})(spec)
	podLimit := spec.node.Get("resources", "limits").Finder()
	at("containers[].resources.limits{}", func(limit *place) {
		if isAbove(limit.node, podLimit(limit.key)) {
			limit.mustBe(invalidQuantity, "at most the limit of the pod as a whole")
		}
	})(spec)
}

func isAbove(node, bound *manifest.Node) bool {
	amount, hasAmount := quantity.Parse(node.Str())
	most, hasBound := quantity.Parse(bound.Str())
	return hasAmount && hasBound && amount.Cmp(most) > 0
}
