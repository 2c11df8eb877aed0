package rules

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubeplain/kubeplain/internal/kube/field"
)

func containerRules() table {
	const podFields = "metadata.name metadata.namespace metadata.uid "
	const envFields = podFields + "spec.nodeName spec.host spec.serviceAccountName status.hostIP status.podIP " +
		"status.podIPs"
	const sources = "fieldRef resourceFieldRef configMapKeyRef secretKeyRef"
	return table{
		"Container": {
			needs("name", dnsLabel),
			required("image"),
			at("imagePullPolicy", pullPolicy),
			at("terminationMessagePolicy", oneOf("File FallbackToLogsOnError")),
			unique("ports[]", "name"),
			unique("volumeMounts[]", "mountPath"),
			unique("resizePolicy[]", "resourceName"),
			unique("volumeDevices[]", "name"),
			unique("volumeDevices[]", "devicePath"),
			at("livenessProbe.successThreshold startupProbe.successThreshold", oneOf("1")),
			forbidden("readinessProbe.terminationGracePeriodSeconds", "in a readiness probe"),
			when(
				field.IsNot("securityContext.privileged", "true"),
				at("volumeMounts[].mountPropagation", when(field.Is("", "Bidirectional"), func(p *place) {
					if !isUnknownAt(p.parent.parent.parent.node, "securityContext") {
						p.refuse(conflictingFields, "is Bidirectional, which needs a privileged container")
					}
				})),
			),
		},
		"ContainerPort": {
			needs("containerPort", port),
			at("hostPort", port),
			at("name", portName),
			at("protocol", protocol),
		},
		"ContainerResizePolicy": {
			needs("resourceName", oneOf("cpu memory")),
			needs("restartPolicy", oneOf("NotRequired RestartContainer")),
		},
		"VolumeMount": {
			required("name mountPath"),
			at("subPath subPathExpr", relativePath),
			atMostOne("subPath subPathExpr"),
			at("mountPropagation", oneOf("None HostToContainer Bidirectional")),
			at("recursiveReadOnly", oneOf("Disabled IfPossible Enabled")),
			when(
				field.Is("recursiveReadOnly", "IfPossible", "Enabled"),
				required("readOnly"),
				at("mountPropagation", oneOf("None")),
			),
		},
		"VolumeDevice": {required("name"), needs("devicePath", noBackstep)},

		"EnvVar":        {needs("name", variableName), atMostOne("value valueFrom")},
		"EnvFromSource": {at("prefix", variableName), exactlyOne("configMapRef secretRef")},
		"EnvVarSource": {
			byGate("EnvFiles", exactlyOne(sources+" fileKeyRef"), exactlyOne(sources)),
			at(
				"fieldRef.fieldPath",
				relaxedBy("PodHostIPs", podField(envFields), podField(envFields+" status.hostIPs")),
			),
		},
		"DownwardAPIVolumeFile": {
			needs("path", filePath),
			at("mode", fileMode),
			exactlyOne("fieldRef resourceFieldRef"),
			at("fieldRef.fieldPath", podField(podFields+"metadata.labels metadata.annotations")),
			at("resourceFieldRef", required("containerName")),
		},
		"ObjectFieldSelector":                    {required("fieldPath"), at("apiVersion", oneOf("v1"))},
		"ResourceFieldSelector":                  {needs("resource", resourceField), divisor()},
		"ConfigMapKeySelector SecretKeySelector": {needs("name", subdomain), needs("key", configKey)},
		"ConfigMapEnvSource SecretEnvSource": {
			needs("name", format(invalidName, "the name of an object", isNamePrefix)),
		},

		"Probe": {
			exactlyOne("exec httpGet tcpSocket grpc"),
			at("terminationGracePeriodSeconds", atLeast(1)),
			at("initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold", atLeast(0)),
		},
		"LifecycleHandler": {exactlyOne("exec httpGet tcpSocket sleep")},
		"ExecAction":       {required("command")},
		"HTTPGetAction":    {at("scheme", oneOf("HTTP HTTPS"))},
		"HTTPHeader": {
			needs(
				"name",
				format(invalidName, "letters, digits and -", func(text string) bool {
					return only(text, alphanumeric+"-")
				}),
			),
		},

		"HTTPGetAction TCPSocketAction GRPCAction": {needs("port", port)},

		"ResourceRequirements": {
			at("limits requests", containerResources),
			requestsFitLimits,
			unique("claims[]", "name", "request"),
		},
		"ResourceClaim": {required("name"), at("request", dnsLabel)},
	}
}

func pullPolicy(p *place) { oneOf("Always IfNotPresent Never")(p) }

func isNamePrefix(text string) bool {
	return isSubdomain(text) || strings.HasSuffix(text, "-") && isSubdomain(text+"a")
}

func variableName(p *place) {
	relaxedBy(
		"RelaxedEnvironmentVariableValidation",
		format(invalidName, "letters, digits, _, - and ., not starting with a digit", func(text string) bool {
			return len(validation.IsEnvVarName(text)) == 0
		}),
		format(invalidName, "printable ASCII without =", func(text string) bool {
			return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '=' })
		}),
	)(p)
}

// podField allows some fields of the pod, and one of its labels or annotations.
func podField(fields string) check {
	return func(p *place) {
		name, key, _ := strings.Cut(p.node.Text, "['")
		key, isEntry := strings.CutSuffix(key, "']")
		if isEntry && (name == "metadata.labels" && isQualifiedName(key) ||
			name == "metadata.annotations" && isQualifiedName(strings.ToLower(key))) {
			return
		}
		oneOf(fields + " metadata.labels['KEY'] metadata.annotations['KEY']")(p)
	}
}

func resourceField(p *place) {
	if !strings.HasPrefix(p.node.Text, "limits.hugepages-") && !strings.HasPrefix(p.node.Text, "requests.hugepages-") {
		oneOf(
			"limits.cpu limits.memory limits.ephemeral-storage requests.cpu requests.memory requests.ephemeral-storage",
		)(p)
	}
}

func divisor() check {
	isCPU := field.Is("resource", "limits.cpu", "requests.cpu")
	return all(
		when(isCPU, at("divisor", oneOf("1m 1"))),
		when(
			field.IsNot("resource", "limits.cpu", "requests.cpu"),
			at("divisor", oneOf("1 1k 1M 1G 1T 1P 1E 1Ki 1Mi 1Gi 1Ti 1Pi 1Ei")),
		),
	)
}
