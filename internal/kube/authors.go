package kube

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// controllers are the field managers whose writes are the cluster's and not an author's.
var controllers = []string{
	"kube-controller-manager", "clusterrole-aggregation-controller", "kube-scheduler", "kube-apiserver",
}

// authors is the evidence of which fields of a dump somebody wrote.
type authors struct {
	// owned has the fieldsV1 of each manager that is no controller.
	owned []*manifest.Node
	// written has objects as an author wrote them.
	written []*manifest.Node
}

// authorsOf reads managedFields, else the last-applied annotation. The source, if there is one, is the manifest that
// the dump is compared with: what that sets must be compared, whoever set it in the cluster.
func authorsOf(dump, source *manifest.Object) authors {
	var a authors
	metadata := dump.Root.Get("metadata")
	managers := metadata.Get("managedFields").Elements()
	for _, manager := range managers {
		if !slices.Contains(controllers, manager.Get("manager").Str()) {
			a.owned = append(a.owned, manager.Get("fieldsV1"))
		}
	}
	if len(managers) == 0 {
		a.written = append(a.written, field.FromJSON(metadata.Get("annotations", manifest.LastApplied).Str()))
	}
	if source != nil {
		a.written = append(a.written, source.Root)
	}
	return a
}

// wrote reports whether an author set the field at a path.
func (a authors) wrote(path string) bool {
	ownedPath := "f:" + strings.ReplaceAll(path, ".", ".f:")
	return slices.ContainsFunc(a.owned, field.Has(ownedPath)) ||
		slices.ContainsFunc(a.written, func(root *manifest.Node) bool { return isSet(field.Get(root, path)) })
}

// wroteLabel reports whether an author gave the object a label.
func (a authors) wroteLabel(key string) bool {
	return slices.ContainsFunc(a.owned, func(fields *manifest.Node) bool {
		return fields.Get("f:metadata", "f:labels", "f:"+key) != nil
	}) || slices.ContainsFunc(a.written, func(root *manifest.Node) bool {
		return root.Get("metadata", "labels", key) != nil
	})
}

// wroteVolume reports whether an author gave a Pod the volume.
func (a authors) wroteVolume(name string) bool {
	return slices.ContainsFunc(a.owned, func(fields *manifest.Node) bool {
		return fields.Get("f:spec", "f:volumes", `k:{"name":"`+name+`"}`) != nil
	}) || slices.ContainsFunc(a.written, func(root *manifest.Node) bool {
		return slices.ContainsFunc(root.Get("spec", "volumes").Elements(), field.Is("name", name))
	})
}

// nodePorts returns the ports of a Service for which an author chose the node port.
func (a authors) nodePorts() map[servicePort]bool {
	chosen := map[servicePort]bool{}
	for _, fields := range a.owned {
		for _, port := range fields.Get("f:spec", "f:ports").Entries() {
			if port.Value.Get("f:nodePort") != nil {
				chosen[servicePortOf(field.FromJSON(strings.TrimPrefix(port.Key, "k:")))] = true
			}
		}
	}
	for _, root := range a.written {
		for _, port := range root.Get("spec", "ports").Elements() {
			if number, _ := port.Get("nodePort").Int(); number != 0 {
				chosen[servicePortOf(port)] = true
			}
		}
	}
	return chosen
}

type servicePort struct {
	number   int64
	protocol string
}

func servicePortOf(port *manifest.Node) servicePort {
	number, _ := port.Get("port").Int()
	return servicePort{number, cmp.Or(port.Get("protocol").Str(), "TCP")}
}

func isSet(node *manifest.Node) bool { return !field.IsBlank(node) }
