package stored

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

func podDefaults(r release) table {
	requests := copiesEntries("resources.requests", "resources.limits")
	hostPorts := each("ports[]", copies("hostPort", "containerPort"))
	return table{
		"Pod": {appArmor(r), each(
			"spec",
			is("enableServiceLinks", "true"),
			each("containers[]", requests),
			each("initContainers[]", requests),
			podResources(r),
			when(field.Is("hostNetwork", "true"), each("containers[]", hostPorts), each("initContainers[]", hostPorts)),
			always(foldServiceAccount),
			is("serviceAccountName", `"default"`),
		)},
		"PodSpec": {
			always(foldServiceAccount),
			is("restartPolicy", `"Always"`),
			is("dnsPolicy", `"ClusterFirst"`),
			is("schedulerName", `"default-scheduler"`),
			is("terminationGracePeriodSeconds", "30"),
			is("securityContext", "{}"),
		},
		"Container EphemeralContainer": {
			pullPolicy("imagePullPolicy", "image"),
			is("terminationMessagePath", `"/dev/termination-log"`),
			is("terminationMessagePolicy", `"File"`),
		},
		"ContainerPort": {is("protocol", `"TCP"`)},
		"Probe": {
			is("timeoutSeconds", "1"),
			is("periodSeconds", "10"),
			is("successThreshold", "1"),
			is("failureThreshold", "3"),
		},
		"HTTPGetAction":       {is("path", `"/"`), is("scheme", `"HTTP"`)},
		"GRPCAction":          {is("service", `""`)},
		"ObjectFieldSelector": {is("apiVersion", `"v1"`)},
		"FileKeySelector":     {is("optional", "false")},

		"Volume": {when(hasNoOtherSource, is("emptyDir", "{}"))},
		"SecretVolumeSource ConfigMapVolumeSource DownwardAPIVolumeSource ProjectedVolumeSource": {
			is("defaultMode", "420"),
		},

		"ServiceAccountTokenProjection": {is("expirationSeconds", "3600")},
		"HostPathVolumeSource":          {is("type", `""`)},
		"ImageVolumeSource":             {pullPolicy("pullPolicy", "reference")},
		"AzureDiskVolumeSource": {
			is("cachingMode", `"ReadWrite"`),
			is("fsType", `"ext4"`),
			is("kind", `"Shared"`),
			is("readOnly", "false"),
		},
		"ISCSIVolumeSource ISCSIPersistentVolumeSource": {is("iscsiInterface", `"default"`)},
		"ScaleIOVolumeSource ScaleIOPersistentVolumeSource": {
			is("fsType", `"xfs"`),
			is("storageMode", `"ThinProvisioned"`),
		},
		"RBDVolumeSource RBDPersistentVolumeSource": {
			is("pool", `"rbd"`),
			is("user", `"admin"`),
			is("keyring", `"/etc/ceph/keyring"`),
		},
	}
}

// foldServiceAccount moves the deprecated alias into serviceAccountName, which wins.
func foldServiceAccount(spec *manifest.Node) {
	if !spec.Get("serviceAccount").Is(manifest.String) {
		return
	}
	if alias := spec.Delete("serviceAccount"); spec.Get("serviceAccountName") == nil {
		spec.Set("serviceAccountName", alias)
	}
}

func hasNoOtherSource(volume *manifest.Node) bool {
	for _, entry := range volume.Fields {
		if entry.Key != "name" && entry.Key != "emptyDir" {
			return false
		}
	}
	return true
}

func pullPolicy(path, imagePath string) rule {
	return computed(path, func(node *manifest.Node) *manifest.Node {
		image := node.Get(imagePath)
		if field.HasPlaceholder(image) {
			return nil
		}
		return manifest.NewString(PullPolicy(image.Str()))
	})
}

// PullPolicy returns the one that the server gives a container with an image.
func PullPolicy(image string) string {
	if isLatest(image) {
		return "Always"
	}
	return "IfNotPresent"
}

// isLatest reports whether an image has the tag latest, or neither tag nor digest. One that cannot be parsed has not.
func isLatest(image string) bool {
	name, digest, hasDigest := strings.Cut(image, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		if name[colon+1:] != "latest" || hasDigest && !isDigest(digest) {
			return false
		}
		name = name[:colon]
	} else if hasDigest {
		return false
	}
	const lower = "abcdefghijklmnopqrstuvwxyz0123456789"
	const hostOnly = "ABCDEFGHIJKLMNOPQRSTUVWXYZ:[]"
	parts := strings.Split(name, "/")
	for i, part := range parts {
		allowed := lower + "._-"
		if i == 0 && len(parts) > 1 {
			allowed += hostOnly
		}
		if part == "" || strings.Trim(part, allowed) != "" || strings.Trim(part, "._-") != part {
			return false
		}
	}
	return true
}

func isDigest(digest string) bool {
	algorithm, hex, _ := strings.Cut(digest, ":")
	length := map[string]int{"sha256": 64, "sha384": 96, "sha512": 128}[algorithm]
	return length > 0 && len(hex) == length && strings.Trim(hex, "0123456789abcdef") == ""
}
