package operator

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// This file has what a cluster shows once its controllers have done their work, so that a role that waits goes on.

// Workload is a kind whose objects make Pods.
type Workload struct {
	APIVersion string
	Kind       string
}

// Workloads returns the kinds that [Pods] knows.
func Workloads() []Workload {
	return []Workload{
		{"apps/v1", "Deployment"},
		{"apps/v1", "StatefulSet"},
		{"apps/v1", "DaemonSet"},
		{"apps/v1", "ReplicaSet"},
		{"batch/v1", "Job"},
	}
}

// settledAt is the time of everything that the controllers do.
const settledAt = "1970-01-01T00:00:00Z"

// Settle gives an object that has no status the one of a healthy cluster, in place.
func Settle(root *manifest.Node) {
	object := &manifest.Object{Root: root}
	if len(root.Get("status").Entries()) > 0 {
		return
	}
	status := manifest.NewMap()
	count := func(keys ...string) {
		for _, key := range keys {
			if replicas := replicasOf(root); replicas.Text != "0" { // the server leaves out a count of 0
				status.Set(key, replicas.Clone())
			}
		}
	}
	switch object.Group() + "/" + object.Kind() {
	case "apps/Deployment":
		count("replicas", "readyReplicas", "availableReplicas", "updatedReplicas")
		status.Set("conditions", trueConditions("Available", "Progressing"))
	case "apps/StatefulSet":
		status.Set("replicas", replicasOf(root).Clone())
		count("readyReplicas", "availableReplicas", "currentReplicas", "updatedReplicas")
	case "apps/ReplicaSet":
		count("replicas", "readyReplicas", "availableReplicas")
	case "apps/DaemonSet":
		count(
			"desiredNumberScheduled",
			"currentNumberScheduled",
			"updatedNumberScheduled",
			"numberReady",
			"numberAvailable",
		)
	case "batch/Job":
		status.Set("succeeded", cmp.Or(root.Get("spec", "completions"), manifest.NewInt(1)).Clone())
		status.Set("conditions", trueConditions("Complete"))
	case "/Pod":
		status = podStatus(root.Get("spec"), "Running")
	case "/PersistentVolumeClaim":
		status.Set("phase", manifest.NewString("Bound"))
	case "/Namespace":
		status.Set("phase", manifest.NewString("Active"))
	case "apiextensions.k8s.io/" + definitionKind:
		status.Set("conditions", trueConditions("NamesAccepted", "Established"))
	default:
		return
	}
	root.Set("status", status)
}

func replicasOf(workload *manifest.Node) *manifest.Node {
	return cmp.Or(workload.Get("spec", "replicas"), manifest.NewInt(1))
}

func trueConditions(types ...string) *manifest.Node {
	conditions := manifest.NewList()
	for _, conditionType := range types {
		conditions.Items = append(conditions.Items, manifest.NewMap(
			manifest.Field{Key: "type", Value: manifest.NewString(conditionType)},
			manifest.Field{Key: "status", Value: manifest.NewString("True")},
		))
	}
	return conditions
}

func podStatus(spec *manifest.Node, phase string) *manifest.Node {
	isRunning := phase == "Running"
	containers := manifest.NewList()
	for _, container := range spec.Get("containers").Elements() {
		status := manifest.NewMap()
		status.Set("name", cmp.Or(container.Get("name"), manifest.NewString("")).Clone())
		status.Set("ready", manifest.NewBool(isRunning))
		status.Set("started", manifest.NewBool(isRunning))
		status.Set("restartCount", manifest.NewInt(0))
		if isRunning {
			field.Set(status, "state.running.startedAt", manifest.NewString(settledAt))
		} else {
			field.Set(status, "state.terminated.exitCode", manifest.NewInt(0))
		}
		containers.Items = append(containers.Items, status)
	}
	conditions := []string{"Initialized", "PodScheduled"}
	if isRunning {
		conditions = append(conditions, "Ready", "ContainersReady")
	}
	return manifest.NewMap(
		manifest.Field{Key: "phase", Value: manifest.NewString(phase)},
		manifest.Field{Key: "conditions", Value: trueConditions(conditions...)},
		manifest.Field{Key: "containerStatuses", Value: containers},
	)
}

// Pods returns the Pods of a workload as the server gives it. Call it inside the Run of the budget.
func Pods(b *budget.Budget, root *manifest.Node) []*manifest.Object {
	workload := &manifest.Object{Root: root}
	template := root.Get("spec", "template")
	if !template.Is(manifest.Map) {
		return nil
	}
	replicas, isKnown := replicasOf(root).Int()
	if !isKnown {
		replicas = 1
	}
	var pods []*manifest.Object
	for index := range replicas {
		template.Walk(func(*manifest.Node) { b.Step() })
		b.Count(len(pods)+1, "Pods")
		pods = append(pods, podOf(workload, template.Clone(), strconv.FormatInt(index, 10)))
	}
	return pods
}

func podOf(workload *manifest.Object, pod *manifest.Node, index string) *manifest.Object {
	pod.Set("apiVersion", manifest.NewString("v1"))
	pod.Set("kind", manifest.NewString("Pod"))
	name := manifest.NewString(workload.Name() + "-" + index)
	name.Mark(workload.Root.Get("metadata", "name").Marks)
	if workload.Kind() != "StatefulSet" {
		// The real suffix is random, so an object that takes this name must not pass for a known one.
		name.Text = workload.Name() + "-" + render.PlaceholderPrefix + "pod" + index + "__"
		name.Mark(rendered.Placeholder)
	}
	field.Set(pod, "metadata.name", name)
	field.Set(pod, "metadata.namespace", manifest.NewString(workload.Namespace()))
	field.Set(pod, "metadata.creationTimestamp", manifest.NewString(settledAt))
	phase := "Running"
	if workload.Kind() == "Job" {
		phase = "Succeeded"
		field.Set(pod, "metadata.labels.job-name", manifest.NewString(workload.Name()))
	}
	pod.Set("status", podStatus(pod.Get("spec"), phase))
	return &manifest.Object{Root: pod}
}

// APIGroups returns the groups that a cluster of the release serves with these objects in it, the core group first.
func APIGroups(release kube.Version, objects []*manifest.Object) []string {
	var groups []string
	for _, kind := range schema.Kinds() {
		if kind.ServedBy(release.Minor()) {
			groups = append(groups, kind.Group())
		}
	}
	for _, definition := range definitionsAmong(objects) {
		groups = append(groups, definition.Root.Get("spec", "group").Str())
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}
