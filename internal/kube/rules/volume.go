package rules

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
)

// fieldNames returns the names of a struct's fields, separated by spaces.
func fieldNames(name string) (names string) {
	for field := range schema.Named(name).FieldNames() {
		names += " " + field
	}
	return names
}

func volumeRules() table {
	return table{
		"Volume":    {needs("name", dnsLabel), atMostOne(fieldNames("VolumeSource"))},
		"KeyToPath": {required("key"), needs("path", filePath), at("mode", fileMode)},
		"SecretVolumeSource ConfigMapVolumeSource DownwardAPIVolumeSource ProjectedVolumeSource": {
			at("defaultMode", fileMode),
		},

		"ConfigMapVolumeSource ConfigMapProjection SecretProjection": {required("name")},

		"SecretVolumeSource":                {required("secretName")},
		"PersistentVolumeClaimVolumeSource": {required("claimName")},
		"EmptyDirVolumeSource":              {at("sizeLimit", notNegative)},
		"VolumeProjection":                  {atMostOne(fieldNames("VolumeProjection"))},
		"ProjectedVolumeSource": {
			unique("sources[].secret.items[] sources[].configMap.items[] sources[].downwardAPI.items[]", "path"),
		},
		"ServiceAccountTokenProjection": {
			needs("path", since(30, filePath)),
			at("expirationSeconds", between(600, 1<<32)),
		},
		"EphemeralVolumeSource": {required("volumeClaimTemplate")},
		"PersistentVolumeClaimTemplate": {at(
			"metadata",
			labelsAndAnnotations,
			forbidden("name generateName namespace ownerReferences finalizers", "in a claim template"),
		)},
		"HostPathVolumeSource": {
			needs("path", noBackstep),
			at("type", oneOf(`"" DirectoryOrCreate Directory FileOrCreate File Socket CharDevice BlockDevice`)),
		},
		"LocalVolumeSource":   {needs("path", noBackstep)},
		"NFSVolumeSource":     {required("server"), needs("path", absolutePath)},
		"GitRepoVolumeSource": {required("repository"), at("directory", relativePath)},
		"CSIVolumeSource": {
			needs("driver", driverName),
			at("nodePublishSecretRef", needs("name", subdomain)),
		},
		"CSIPersistentVolumeSource": {needs("driver", driverName), required("volumeHandle"), csiSecrets()},

		"AWSElasticBlockStoreVolumeSource": {required("volumeID"), at("partition", between(0, 255))},
		"GCEPersistentDiskVolumeSource":    {required("pdName"), at("partition", between(0, 255))},
		"PhotonPersistentDiskVolumeSource": {required("pdID")},
		"VsphereVirtualDiskVolumeSource":   {required("volumePath")},
		"QuobyteVolumeSource":              {required("registry volume")},
		"FlockerVolumeSource":              {exactlyOne("datasetName datasetUUID")},
		"FCVolumeSource": {
			exactlyOne("targetWWNs wwids"),
			when(field.Has("targetWWNs"), needs("lun", between(0, 255))),
		},
		"AzureDiskVolumeSource": {
			required("diskName diskURI"),
			at("cachingMode", oneOf("None ReadOnly ReadWrite")),
			at("kind", oneOf("Shared Dedicated Managed")),
		},
		"ISCSIVolumeSource ISCSIPersistentVolumeSource": {
			required("targetPortal iqn"),
			at("lun", between(0, 255)),
			at(
				"iqn initiatorName",
				format(invalidValue, "a name that starts with iqn, eui or naa", func(text string) bool {
					return strings.HasPrefix(text, "iqn") || strings.HasPrefix(text, "eui") ||
						strings.HasPrefix(text, "naa")
				}),
			),
			when(
				field.Any(field.Is("chapAuthDiscovery", "true"), field.Is("chapAuthSession", "true")),
				required("secretRef"),
			),
		},
		"PortworxVolumeSource CinderVolumeSource CinderPersistentVolumeSource": {required("volumeID")},

		"RBDVolumeSource RBDPersistentVolumeSource":             {required("monitors image")},
		"CephFSVolumeSource CephFSPersistentVolumeSource":       {required("monitors")},
		"FlexVolumeSource FlexPersistentVolumeSource":           {required("driver")},
		"GlusterfsVolumeSource GlusterfsPersistentVolumeSource": {required("endpoints path")},
		"AzureFileVolumeSource AzureFilePersistentVolumeSource": {required("secretName shareName")},
		"ScaleIOVolumeSource ScaleIOPersistentVolumeSource":     {required("gateway system volumeName")},
		"StorageOSVolumeSource StorageOSPersistentVolumeSource": {
			needs("volumeName", dnsLabel),
			at("volumeNamespace", dnsLabel),
			at("secretRef", required("name")),
		},
	}
}

// exclusiveItem refuses a list that has the value beside another.
func exclusiveItem(value string) check {
	return func(p *place) {
		hasValue := false
		hasOther := false
		at("[]", func(item *place) {
			hasValue = hasValue || item.node.Text == value
			hasOther = hasOther || item.node.Text != value
		})(p)
		if hasValue && hasOther {
			p.refuse(conflictingFields, "must have nothing else beside %q", value)
		}
	}
}
