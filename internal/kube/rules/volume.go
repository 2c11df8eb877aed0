package rules

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
)

// fieldsOf returns the names of a struct's fields, parted by spaces.
func fieldsOf(name string) (names string) {
	for field := range schema.Named(name).FieldNames() {
		names += " " + field
	}
	return names
}

func volumeRules() table {
	return table{
		"Volume":    {needs("name", dnsLabel), atMostOne(fieldsOf("VolumeSource"))},
		"KeyToPath": {required("key"), needs("path", filePath), at("mode", fileMode)},
		"SecretVolumeSource ConfigMapVolumeSource DownwardAPIVolumeSource ProjectedVolumeSource": {at("defaultMode", fileMode)},

		"ConfigMapVolumeSource ConfigMapProjection SecretProjection": {required("name")},

		"SecretVolumeSource":                {required("secretName")},
		"PersistentVolumeClaimVolumeSource": {required("claimName")},
		"EmptyDirVolumeSource":              {at("sizeLimit", notNegative)},
		"VolumeProjection":                  {atMostOne(fieldsOf("VolumeProjection"))},
		"ProjectedVolumeSource":             {unique("sources[].secret.items[] sources[].configMap.items[] sources[].downwardAPI.items[]", "path")},
		"ServiceAccountTokenProjection":     {needs("path", filePath), at("expirationSeconds", between(600, 1<<32))},
		"EphemeralVolumeSource":             {required("volumeClaimTemplate")},
		"PersistentVolumeClaimTemplate": {at("metadata", labelsAndAnnotations,
			forbidden("name generateName namespace ownerReferences finalizers", "in a claim template"))},
		"HostPathVolumeSource": {
			needs("path", noBackstep), at("type", oneOf(`"" DirectoryOrCreate Directory FileOrCreate File Socket CharDevice BlockDevice`)),
		},
		"LocalVolumeSource":         {needs("path", noBackstep)},
		"NFSVolumeSource":           {required("server"), needs("path", absolutePath)},
		"GitRepoVolumeSource":       {required("repository"), at("directory", relativePath)},
		"CSIVolumeSource":           {needs("driver", driverName), at("nodePublishSecretRef", needs("name", subdomain))},
		"CSIPersistentVolumeSource": {needs("driver", driverName), required("volumeHandle"), csiSecrets()},

		"AWSElasticBlockStoreVolumeSource": {required("volumeID"), at("partition", between(0, 255))},
		"GCEPersistentDiskVolumeSource":    {required("pdName"), at("partition", between(0, 255))},
		"PhotonPersistentDiskVolumeSource": {required("pdID")},
		"VsphereVirtualDiskVolumeSource":   {required("volumePath")},
		"QuobyteVolumeSource":              {required("registry volume")},
		"FlockerVolumeSource":              {exactlyOne("datasetName datasetUUID")},
		"FCVolumeSource":                   {exactlyOne("targetWWNs wwids"), when(field.Has("targetWWNs"), needs("lun", between(0, 255)))},
		"AzureDiskVolumeSource": {
			required("diskName diskURI"), at("cachingMode", oneOf("None ReadOnly ReadWrite")), at("kind", oneOf("Shared Dedicated Managed")),
		},
		"ISCSIVolumeSource ISCSIPersistentVolumeSource": {
			required("targetPortal iqn"), at("lun", between(0, 255)),
			at("iqn initiatorName", format(invalidValue, "a name that starts with iqn, eui or naa", func(text string) bool {
				return strings.HasPrefix(text, "iqn") || strings.HasPrefix(text, "eui") || strings.HasPrefix(text, "naa")
			})),
			when(field.Any(field.Is("chapAuthDiscovery", "true"), field.Is("chapAuthSession", "true")), required("secretRef")),
		},
		"PortworxVolumeSource CinderVolumeSource CinderPersistentVolumeSource": {required("volumeID")},

		"RBDVolumeSource RBDPersistentVolumeSource":             {required("monitors image")},
		"CephFSVolumeSource CephFSPersistentVolumeSource":       {required("monitors")},
		"FlexVolumeSource FlexPersistentVolumeSource":           {required("driver")},
		"GlusterfsVolumeSource GlusterfsPersistentVolumeSource": {required("endpoints path")},
		"AzureFileVolumeSource AzureFilePersistentVolumeSource": {required("secretName shareName")},
		"ScaleIOVolumeSource ScaleIOPersistentVolumeSource":     {required("gateway system volumeName")},
		"StorageOSVolumeSource StorageOSPersistentVolumeSource": {needs("volumeName", dnsLabel), at("volumeNamespace", dnsLabel), at("secretRef", required("name"))},
	}
}

func csiSecrets() check {
	return at("controllerPublishSecretRef controllerExpandSecretRef nodePublishSecretRef nodeExpandSecretRef",
		needs("name", subdomain), needs("namespace", dnsLabel))
}

func storageRules() table {
	access := all(needs("accessModes", at("[]", oneOf("ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod")), alone("ReadWriteOncePod")),
		at("volumeMode", oneOf("Filesystem Block")), at("storageClassName", when(field.Not(field.IsBlank), subdomain)))
	return table{
		"PersistentVolumeClaimSpec": {
			access, needs("resources.requests.storage", positive), at("volumeAttributesClassName", when(field.Not(field.IsBlank), subdomain)),
			at("dataSource dataSourceRef", required("kind name"), at("apiGroup", when(field.Not(field.IsBlank), subdomain)),
				when(field.Any(field.Lacks("apiGroup"), field.Is("apiGroup", "")), at("kind", oneOf("PersistentVolumeClaim")))),
		},
		"PersistentVolumeSpec": {access, exactlyOne(fieldsOf("PersistentVolumeSource"))},
		"PersistentVolume": {at("spec",
			needs("capacity.storage", positive), at("capacity", keys(oneOf("storage"))),
			at("persistentVolumeReclaimPolicy", oneOf("Retain Delete Recycle")), at("volumeAttributesClassName", subdomain),
			when(field.Has("local"), required("nodeAffinity")), at("nodeAffinity", required("required")),
			when(field.Lacks("csi"), forbidden("volumeAttributesClassName", "without csi")),
		)},
		"storage.StorageClass": {
			needs("provisioner", folded(invalidName, nameForm+", after an optional domain and /", isQualifiedName)),
			at("reclaimPolicy", oneOf(`Delete Retain ""`)), at("volumeBindingMode", oneOf("Immediate WaitForFirstConsumer")),
			at("parameters", atMost(512), keys(notEmpty)), unique("allowedTopologies[]"),
		},
		"TopologySelectorTerm":             {unique("matchLabelExpressions[]", "key")},
		"TopologySelectorLabelRequirement": {needs("key", labelKey), required("values"), unique("values[]")},
		"storage.CSIDriverSpec": {
			at("fsGroupPolicy", oneOf("ReadWriteOnceWithFSType File None")), at("volumeLifecycleModes[]", oneOf("Persistent Ephemeral")),
			unique("tokenRequests[]", "audience"), at("tokenRequests[].expirationSeconds", between(600, 1<<32)),
		},
		"storage.CSINodeSpec":            {unique("drivers[]", "name"), at("drivers[].topologyKeys[]", labelKey)},
		"storage.CSINodeDriver":          {needs("name", driverName), required("nodeID"), at("allocatable.count", atLeast(0))},
		"storage.CSIStorageCapacity":     {needs("storageClassName", subdomain), at("capacity", notNegative)},
		"storage.VolumeAttachmentSpec":   {needs("attacher", driverName), needs("nodeName", subdomain)},
		"storage.VolumeAttachmentSource": {exactlyOne("persistentVolumeName inlineVolumeSpec")},
		"storage.VolumeAttributesClass":  {needs("driverName", folded(invalidName, nameForm, isQualifiedName)), required("parameters")},
	}
}

// alone refuses a list that has the value beside another.
func alone(value string) check {
	return func(p *place) {
		hasValue, hasOther := false, false
		at("[]", func(item *place) {
			hasValue, hasOther = hasValue || item.node.Text == value, hasOther || item.node.Text != value
		})(p)
		if hasValue && hasOther {
			p.refuse(conflictingFields, "must have nothing else beside %q", value)
		}
	}
}
