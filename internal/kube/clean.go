package kube

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// serverMetadata are the fields of metadata that only the server writes.
var serverMetadata = []string{
	"managedFields", "uid", "resourceVersion", "generation", "selfLink", "creationTimestamp",
	"deletionTimestamp", "deletionGracePeriodSeconds",
}

// bookkeeping are the annotations in which kubectl and the controllers keep their records.
var bookkeeping = []string{
	manifest.LastApplied,
	"deployment.kubernetes.io/revision",
	"deployment.kubernetes.io/revision-history",
	"deployment.kubernetes.io/desired-replicas",
	"deployment.kubernetes.io/max-replicas",
	"deprecated.daemonset.template.generation",
	"endpoints.kubernetes.io/last-change-trigger-time",
	"autoscaling.alpha.kubernetes.io/conditions",
	"autoscaling.alpha.kubernetes.io/current-metrics",
}

// templates are the places where built-in kinds hold another object, to which Go clients and the server add an
// empty creationTimestamp and a status.
var templates = []string{
	"template", "spec.template", "spec.jobTemplate", "spec.jobTemplate.spec.template", "spec.volumeClaimTemplates[]",
}

// Clean drops what the server owns and puts the keys in order, in place.
func (c *Catalog) Clean(object *manifest.Object) {
	c.dropAllocated(object, nil)
	dropServerFields(object)
	orderKeys(object.Root)
}

func dropServerFields(object *manifest.Object) {
	object.Root.Delete("status")
	metadata := object.Root.Get("metadata")
	for _, key := range serverMetadata {
		metadata.Delete(key)
	}
	dropEntries(metadata, "annotations", bookkeeping...)
	switch object.Group() {
	case "", "apps", "batch", "extensions":
	default:
		return
	}
	for _, path := range templates {
		field.EachMap(object.Root, path, func(template *manifest.Node) {
			template.Delete("status")
			if template.Get("metadata", "creationTimestamp").Is(manifest.Null) {
				dropEntries(template, "metadata", "creationTimestamp")
			}
		})
	}
}

// dropEntries removes keys from the map under a key, and the map too if that empties it.
func dropEntries(parent *manifest.Node, key string, entries ...string) {
	node := parent.Get(key)
	if len(node.Entries()) == 0 {
		return
	}
	node.Fields = slices.DeleteFunc(node.Fields, func(f manifest.Field) bool { return slices.Contains(entries, f.Key) })
	if len(node.Fields) == 0 {
		parent.Delete(key)
	}
}

// dropItems removes items from the list under a key, and the list too if that empties it.
func dropItems(parent *manifest.Node, key string, unwanted field.Condition) {
	node := parent.Get(key)
	if len(node.Elements()) == 0 {
		return
	}
	node.Items = slices.DeleteFunc(node.Items, unwanted)
	if len(node.Items) == 0 {
		parent.Delete(key)
	}
}
