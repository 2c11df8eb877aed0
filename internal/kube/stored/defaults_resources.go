package stored

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/quantity"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// podResources has the defaults of the resources of a Pod as a whole, which follow from its containers'.
func podResources(r release) rule {
	requestsFromLimits := copiesEntries("resources.requests", "resources.limits")
	// A cluster that has PodLevelResources off drops the field, so its defaults do no harm there.
	fromLimits := when(
		field.Has("resources.limits"),
		always(copiesEntriesOf("resources.requests", containerRequests).fill),
		droppedOnlyIf(requestsNothing, requestsFromLimits),
	)
	return when(
		field.All(field.Has("resources"), isKnown),
		when(hasResources, always(copiesEntriesOf("resources.limits", hugePageLimits).fill)),
		fromLimits,
		r.gated("PodLevelResourcesFixDefaulting", when(
			hasResources,
			always(copiesEntriesOf("resources.requests", containerRequests).fill),
			copiesEntriesOf("resources.limits", containerLimits),
		)),
	)
}

func hasResources(spec *manifest.Node) bool {
	return spec.Get("resources", "requests") != nil || spec.Get("resources", "limits") != nil
}

func isKnown(spec *manifest.Node) bool {
	return !field.HasPlaceholder(spec.Get("resources")) &&
		!slices.ContainsFunc(containersOf(spec), func(container *manifest.Node) bool {
			return field.IsPlaceholder(container) || field.HasPlaceholder(container.Get("resources"))
		})
}

func containersOf(spec *manifest.Node) []*manifest.Node {
	return slices.Concat(spec.Get("containers").Elements(), spec.Get("initContainers").Elements())
}

// requestsNothing holds if no container has a request, so that the Pod's own come from its limits and not from a sum.
func requestsNothing(spec *manifest.Node) bool {
	return !slices.ContainsFunc(containersOf(spec), field.Has("resources.requests"))
}

func containerRequests(spec *manifest.Node) *manifest.Node {
	return resourceList(spec, PodTotals(spec, "requests"), func(name string) bool {
		return name == "cpu" || name == "memory"
	})
}

func hugePageLimits(spec *manifest.Node) *manifest.Node {
	requested := spec.Get("resources", "requests").Finder()
	return resourceList(spec, PodTotals(spec, "limits"), func(name string) bool {
		return strings.HasPrefix(name, "hugepages-") && requested(name) == nil
	})
}

// containerLimits has the limits that every container sets, raised to what the Pod requests.
func containerLimits(spec *manifest.Node) *manifest.Node {
	totals := PodTotals(spec, "limits")
	for name, total := range totals {
		request, isRequested := quantity.Parse(spec.Get("resources", "requests", name).Str())
		if !isRequested {
			delete(totals, name)
		} else if request.Cmp(total) > 0 {
			totals[name] = request
		}
	}
	return resourceList(spec, totals, func(name string) bool {
		return (name == "cpu" || name == "memory") &&
			!slices.ContainsFunc(containersOf(spec), field.Lacks("resources.limits."+name))
	})
}

func resourceList(spec *manifest.Node, totals map[string]resource.Quantity, wanted func(string) bool) *manifest.Node {
	list := manifest.NewMap()
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		if wanted(name) {
			amount := manifest.NewString(quantity.Format(totals[name]))
			list.Fields = append(list.Fields, manifest.Field{Key: name, Value: amount})
		}
	}
	for _, holder := range append(containersOf(spec), spec) {
		if holder.Get("resources").Contains(rendered.Protected) {
			list.Mark(rendered.Protected)
			break
		}
	}
	return list
}

// PodTotals returns the most that the containers of a pod ask for at one time. The list is requests or limits.
func PodTotals(spec *manifest.Node, list string) map[string]resource.Quantity {
	running := map[string]resource.Quantity{}
	peak := map[string]resource.Quantity{}
	start := func(container *manifest.Node, keepsRunning bool) {
		for _, entry := range container.Get("resources", list).Entries() {
			total, _ := quantity.Parse(entry.Value.Text) // one that cannot be read is refused elsewhere
			total.Add(running[entry.Key])
			if keepsRunning {
				running[entry.Key] = total
			}
			if most, isSeen := peak[entry.Key]; !isSeen || total.Cmp(most) > 0 {
				peak[entry.Key] = total
			}
		}
	}
	for _, container := range spec.Get("initContainers").Elements() {
		start(container, container.Get("restartPolicy").Str() == "Always")
	}
	for _, container := range spec.Get("containers").Elements() {
		start(container, true)
	}
	return peak
}
