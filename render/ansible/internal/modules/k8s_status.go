package modules

import (
	"cmp"
	"slices"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// setStatus is the module operator_sdk.util.k8s_status. It yields no step, and needs no values: what is unknown in a
// status counts only if a later task reads it back.
func setStatus(run *task.Run, world *World) {
	steps := world.Steps
	if steps.operator == nil {
		assume(run, world)
		return
	}
	run.Harmless = true
	query := cluster.Query{
		APIVersion: cmp.Or(run.Text("api_version", "api", "version"), "v1"),
		Kind:       run.Text("kind"),
		Namespace:  run.Text("namespace"),
		Name:       run.Text("name"),
	}
	found, err := steps.state.Read(world.clusterOf(run), query)
	if err != nil || len(found) != 1 || query.Name == "" {
		assumeResult(run, world) // the object may be one that only a real cluster has
		return
	}
	wanted := wantedStatus(run)
	object := py.AsDict(steps.settled(found[0]))
	before := cmp.Or[py.Value](task.Raw(object, "status"), &py.Dict{})
	after := wanted
	if !run.Flag(run.Argument("replace", "force"), false) {
		after = patchStatus(run, before, wanted, run.Flag(run.Argument("replace_lists"), false))
	} else if run.Doubt != nil {
		after = task.Derived(run.Doubt)
	}
	if unknown := run.Markers(py.NewList(before, after)); unknown != nil {
		run.Result.Changed = task.Derived(unknown)
	} else {
		run.Result.Changed = !run.Templar.Equal(run.Templar.Unmarked(before), run.Templar.Unmarked(after))
	}
	if !run.InCheckMode() {
		steps.operator.statuses[(&manifest.Object{Root: found[0]}).Identity()] = after
	}
	object.Set("status", after)
	run.Result.Value = py.DictOf("result", object)
}

// wantedStatus returns the option status, with the option conditions in it.
func wantedStatus(run *task.Run) py.Value {
	argument := func(name string) py.Value {
		v := run.Templar.MarkedValue(run.RawArgument(name))
		if marker := run.Markers(v); marker != nil && marker.Kind == py.Failed {
			marker.Trip()
		}
		return run.Storable(v)
	}
	status := cmp.Or[py.Value](argument("status"), &py.Dict{})
	if py.Is[*py.Marker](status) {
		return status
	}
	conditions := argument("conditions")
	if conditions == nil {
		return py.AsDict(status)
	}
	for _, item := range task.Listed(conditions) {
		condition, _ := item.(*py.Dict)
		if condition == nil {
			continue
		}
		if truth, isBoolean := task.Raw(condition, "status").(bool); isBoolean {
			condition.Set("status", run.Templar.Str(truth))
		}
	}
	py.AsDict(status).Set("conditions", conditions)
	return status
}

// patchStatus is a JSON merge patch in which conditions are merged by type. It changes neither argument.
func patchStatus(run *task.Run, before, patch py.Value, replaceLists bool) py.Value {
	changes, isDict := patch.(*py.Dict)
	switch {
	case !isDict && run.Doubt != nil:
		return task.Derived(run.Doubt)
	case !isDict:
		return patch
	case py.Is[*py.Marker](before):
		return before
	}
	after := &py.Dict{}
	if old, ok := before.(*py.Dict); ok {
		after = old.Clone()
	}
	for key, change := range changes.All() {
		run.Templar.Budget().Step()
		old, _ := after.Get(key)
		if key == "conditions" && !replaceLists {
			change = mergeConditions(old, change)
		}
		if change == nil && run.Doubt == nil {
			after.Delete(key)
		} else {
			after.Set(key, patchStatus(run, old, change, replaceLists))
		}
	}
	return after
}

func mergeConditions(before, changes py.Value) py.Value {
	if py.Is[*py.Marker](before) {
		return before
	}
	if !py.Is[*py.List](before) || !py.Is[*py.List](changes) {
		return changes
	}
	typeOf := func(item py.Value) string {
		condition, _ := item.(*py.Dict)
		name, _ := py.Plain(task.Raw(cmp.Or(condition, &py.Dict{}), "type")).(string)
		return name
	}
	byType := &py.Dict{}
	for _, condition := range slices.Concat(py.AsList(before).Items(), py.AsList(changes).Items()) {
		byType.Set(typeOf(condition), condition)
	}
	merged := py.NewList()
	for _, condition := range byType.All() {
		merged.Append(condition)
	}
	return merged
}
