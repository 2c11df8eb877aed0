package kube

import (
	"sync"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// allocation is what the cluster adds to an object of one kind, apart from defaults.
type allocation struct {
	// when limits the allocation to some objects of the kind.
	when field.Condition
	// fields are dropped unless an author wrote them.
	fields []string
	// annotations and finalizers are dropped by name.
	annotations, finalizers []string
	// more drops what no path describes.
	more func(root *manifest.Node, a authors)
}

var allocations = sync.OnceValue(func() map[groupKind]allocation {
	binding := []string{
		"pv.kubernetes.io/bind-completed", "pv.kubernetes.io/bound-by-controller", "volume.kubernetes.io/selected-node",
		"volume.kubernetes.io/storage-provisioner", "volume.beta.kubernetes.io/storage-provisioner",
	}
	return map[groupKind]allocation{
		{"", "Service"}: {
			fields:     []string{"spec.clusterIPs", "spec.ipFamilies", "spec.healthCheckNodePort"},
			finalizers: []string{"service.kubernetes.io/load-balancer-cleanup"},
			more:       dropServiceAddresses,
		},
		{"", "Pod"}: {
			fields:     []string{"spec.priority", "spec.preemptionPolicy", "spec.nodeName"},
			finalizers: []string{"batch.kubernetes.io/job-tracking"},
			more:       dropPodAdmissions,
		},
		{"", "Node"}: {
			annotations: []string{"node.alpha.kubernetes.io/ttl"},
			more: func(node *manifest.Node, _ authors) {
				dropItems(node.Get("spec"), "taints", field.Is("key", "node.kubernetes.io/not-ready"))
			},
		},
		{"", "PersistentVolumeClaim"}: {
			fields:      []string{"spec.volumeName"},
			annotations: binding,
			finalizers:  []string{claimProtection},
		},
		{"", "PersistentVolume"}: {
			fields: []string{
				"spec.claimRef", "spec.claimRef.apiVersion", "spec.claimRef.kind", "spec.claimRef.uid",
				"spec.claimRef.resourceVersion",
			},
			annotations: binding,
			finalizers:  []string{volumeProtection},
		},
		{"batch", "Job"}: {
			when:        hasGeneratedSelector,
			annotations: []string{"batch.kubernetes.io/job-tracking"},
			more:        dropJobSelector,
		},
		{"rbac.authorization.k8s.io", "ClusterRole"}: {when: field.Has("aggregationRule"), fields: []string{"rules"}},
		{"certificates.k8s.io", "CertificateSigningRequest"}: {
			fields: []string{"spec.username", "spec.uid", "spec.groups", "spec.extra"},
		},
		{"networking.k8s.io", "ServiceCIDR"}:        {finalizers: []string{"networking.k8s.io/service-cidr-finalizer"}},
		{"storage.k8s.io", "VolumeAttributesClass"}: {finalizers: []string{classProtection}},
		{"resource.k8s.io", "ResourceClaim"}:        {finalizers: []string{"resource.kubernetes.io/delete-protection"}},
	}
})

// The finalizers that admission adds.
const (
	claimProtection  = "kubernetes.io/pvc-protection"
	volumeProtection = "kubernetes.io/pv-protection"
	classProtection  = "kubernetes.io/vac-protection"
)

type groupKind struct{ group, kind string }

func groupKindOf(object *manifest.Object) groupKind { return groupKind{object.Group(), object.Kind()} }

func uidOf(object *manifest.Object) string { return object.Root.Get("metadata", "uid").Str() }

// dropAllocated removes from a dump what the cluster allocated. The source is that of [authorsOf].
func (c *Catalog) dropAllocated(object, source *manifest.Object) {
	if uidOf(object) == "" {
		return
	}
	allocated, found := allocations()[groupKindOf(object)]
	if !found || allocated.when != nil && !allocated.when(object.Root) {
		return
	}
	a := authorsOf(object, source)
	if object.Kind() == "Pod" && topologyLabels.OnIn(c.target.Minor()) {
		dropNodeLabels(object.Root, a)
	}
	for _, path := range allocated.fields {
		if !a.wrote(path) {
			field.Delete(object.Root, path)
		}
	}
	metadata := object.Root.Get("metadata")
	dropEntries(metadata, "annotations", allocated.annotations...)
	dropItems(metadata, "finalizers", field.Is("", allocated.finalizers...))
	if allocated.more != nil {
		allocated.more(object.Root, a)
	}
}

func dropServiceAddresses(root *manifest.Node, a authors) {
	spec := root.Get("spec")
	if spec.Get("clusterIP").Str() != "None" && !a.wrote("spec.clusterIP") && !a.wrote("spec.clusterIPs") {
		spec.Delete("clusterIP")
	}
	chosen := a.nodePorts()
	for _, port := range spec.Get("ports").Elements() {
		if !chosen[servicePortOf(port)] {
			port.Delete("nodePort")
		}
	}
}

func hasGeneratedSelector(job *manifest.Node) bool {
	return !job.Get("spec", "manualSelector").IsTrue()
}

var jobNameLabels = []string{"job-name", "batch.kubernetes.io/job-name"}

func dropJobSelector(job *manifest.Node, _ authors) {
	generated := append([]string{"controller-uid", "batch.kubernetes.io/controller-uid"}, jobNameLabels...)
	job.Get("spec").Delete("selector")
	template := job.Get("spec", "template")
	// A Job with no labels of its own shares the template's.
	if metadata := job.Get("metadata"); metadata.Get("labels", "controller-uid").Equal(metadata.Get("uid")) {
		dropEntries(metadata, "labels", generated...)
	}
	dropEntries(template.Get("metadata"), "labels", generated...)
	if field.IsBlank(template.Get("metadata")) {
		template.Delete("metadata")
	}
}
