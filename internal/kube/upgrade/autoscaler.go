package upgrade

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// In these annotations the old versions carry what they have no field for.
const (
	metricsAnnotation  = "autoscaling.alpha.kubernetes.io/metrics"
	behaviorAnnotation = "autoscaling.alpha.kubernetes.io/behavior"
)

func autoscalerFromV1(root *manifest.Node) {
	spec := root.Get("spec")
	if !spec.Is(manifest.Map) || spec.Get("metrics") != nil {
		return
	}
	metrics := manifest.NewList(takeAnnotation(root, metricsAnnotation, manifest.List).Elements()...)
	if percent := spec.Delete("targetCPUUtilizationPercentage"); !field.IsBlank(percent) {
		cpu := field.FromJSON(`{"type": "Resource", "resource": {"name": "cpu"}}`)
		field.Set(cpu, "resource.targetAverageUtilization", percent)
		metrics.Items = append(metrics.Items, cpu)
	}
	if len(metrics.Items) > 0 {
		spec.Set("metrics", metrics)
	}
	all(each("spec.metrics[]", metricTargets), behaviorFromAnnotation)(root)
}

// metricTargets moves the fields of a v2beta1 metric into its target and its identifier.
func metricTargets(metric *manifest.Node) {
	target := func(from, to, targetType string) step {
		return when(field.Not(isBlank(from)), move(from, "target."+to), defaults("target.type", `"`+targetType+`"`))
	}
	average := target("targetAverageValue", "averageValue", "AverageValue")
	value := target("targetValue", "value", "Value")
	resource := all(target("targetAverageUtilization", "averageUtilization", "Utilization"), average)
	identifier := all(
		move("metricName", "metric.name"),
		move("selector", "metric.selector"),
		move("metricSelector", "metric.selector"),
	)
	all(
		each("resource", resource),
		each("containerResource", resource),
		each("pods", identifier, average),
		each("external", identifier, value, average),
		each(
			"object",
			move("target", "describedObject"),
			identifier,
			target("averageValue", "averageValue", "AverageValue"),
			value,
		),
	)(metric)
}

func behaviorFromAnnotation(root *manifest.Node) {
	if root.Get("spec").Is(manifest.Map) && root.Get("spec", "behavior") == nil {
		if behavior := takeAnnotation(root, behaviorAnnotation, manifest.Map); behavior != nil {
			lowerKeys(behavior)
			root.Get("spec").Set("behavior", behavior)
		}
	}
}

// takeAnnotation removes and returns the JSON value of an annotation, if it is of the kind.
func takeAnnotation(root *manifest.Node, name string, kind manifest.Kind) *manifest.Node {
	annotation := root.Get("metadata", "annotations", name)
	value := field.FromJSON(annotation.Str())
	if !value.Is(kind) {
		return nil
	}
	value.From(annotation)
	root.Get("metadata", "annotations").Delete(name)
	dropIfBlank("metadata.annotations")(root)
	return value
}

// lowerKeys turns the Go field names that the annotation has into JSON's.
func lowerKeys(node *manifest.Node) {
	for _, item := range node.Items {
		lowerKeys(item)
	}
	find := manifest.NewMap(slices.Clone(node.Fields)...).Finder()
	for i, entry := range node.Fields {
		first := min(1, len(entry.Key))
		if lowered := strings.ToLower(entry.Key[:first]) + entry.Key[first:]; find(lowered) == nil {
			node.Fields[i].Key = lowered
		}
		lowerKeys(entry.Value)
	}
}
