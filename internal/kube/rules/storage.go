package rules

import (
	"github.com/kubeplain/kubeplain/internal/kube/field"
)

func storageRules() table {
	access := all(
		needs(
			"accessModes",
			at("[]", oneOf("ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod")),
			exclusiveItem("ReadWriteOncePod"),
		),
		at("volumeMode", oneOf("Filesystem Block")),
		at("storageClassName", when(field.Not(field.IsBlank), subdomain)),
	)
	return table{
		"PersistentVolumeClaimSpec": {
			access,
			needs("resources.requests.storage", positive),
			at("volumeAttributesClassName", when(field.Not(field.IsBlank), subdomain)),
			at(
				"dataSource dataSourceRef",
				required("kind name"),
				since(29, at("apiGroup", when(field.Not(field.IsBlank), subdomain))),
				when(
					field.Any(field.Lacks("apiGroup"), field.Is("apiGroup", "")),
					at("kind", oneOf("PersistentVolumeClaim")),
				),
			),
		},
		"PersistentVolumeSpec": {access, exactlyOne(fieldNames("PersistentVolumeSource"))},
		"PersistentVolume": {at(
			"spec",
			needs("capacity.storage", positive),
			at("capacity", keys(oneOf("storage"))),
			at("persistentVolumeReclaimPolicy", oneOf("Retain Delete Recycle")),
			at("volumeAttributesClassName", subdomain),
			when(field.Has("local"), required("nodeAffinity")),
			at("nodeAffinity", required("required")),
			when(field.Lacks("csi"), forbidden("volumeAttributesClassName", "without csi")),
		)},
		"storage.StorageClass": {
			needs(
				"provisioner",
				caseInsensitive(invalidName, nameForm+", after an optional domain and /", isQualifiedName),
			),
			at("reclaimPolicy", oneOf(`Delete Retain ""`)),
			at("volumeBindingMode", oneOf("Immediate WaitForFirstConsumer")),
			at("parameters", atMost(512), keys(notEmpty)),
			unique("allowedTopologies[]"),
		},
		"TopologySelectorTerm":             {unique("matchLabelExpressions[]", "key")},
		"TopologySelectorLabelRequirement": {needs("key", labelKey), required("values"), unique("values[]")},
		"storage.CSIDriverSpec": {
			at("fsGroupPolicy", oneOf("ReadWriteOnceWithFSType File None")),
			at("volumeLifecycleModes[]", oneOf("Persistent Ephemeral")),
			unique("tokenRequests[]", "audience"),
			when(field.Lacks("tokenRequests"), forbidden("serviceAccountTokenInSecrets", "without tokenRequests")),
			at("nodeAllocatableUpdatePeriodSeconds", atLeast(10)),
			at("tokenRequests[].expirationSeconds", between(600, 1<<32)),
		},
		"storage.CSINodeSpec": {unique("drivers[]", "name"), at("drivers[].topologyKeys[]", labelKey)},
		"storage.CSINodeDriver": {
			needs("name", driverName),
			required("nodeID"),
			at("allocatable.count", atLeast(0)),
		},
		"storage.CSIStorageCapacity":     {needs("storageClassName", subdomain), at("capacity", notNegative)},
		"storage.VolumeAttachmentSpec":   {needs("attacher", driverName), needs("nodeName", subdomain)},
		"storage.VolumeAttachmentSource": {exactlyOne("persistentVolumeName inlineVolumeSpec")},
		"storage.VolumeAttributesClass": {
			needs("driverName", caseInsensitive(invalidName, nameForm, isQualifiedName)),
			required("parameters"),
		},
	}
}

func csiSecrets() check {
	return at(
		"controllerPublishSecretRef controllerExpandSecretRef nodePublishSecretRef nodeExpandSecretRef",
		needs("name", subdomain),
		needs("namespace", dnsLabel),
	)
}
