package modules

import (
	"cmp"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// patchObject is the k8s_json_patch module.
func patchObject(run *task.Run, world *World) {
	run.Bind(commonOptions + " patch")
	options := identityOptions(run)
	operations := run.Printed(run.MarkedArgument("patch"), render.ShapeList)
	if options.Get("kind") == nil || options.Get("name") == nil || operations == nil {
		py.Fail("k8s_json_patch needs the options kind, name and patch")
	}
	root := manifest.NewMap()
	fill(root, options)
	target := cluster.QueryFor(&manifest.Object{Root: root})
	lines := rendered.FromFile(run.Task.At.File, "").Lines
	body := treeOf(run, py.NewList(task.Listed(operations)...), run.ArgumentNode("patch"), lines)
	if _, isKnown := findToPatch(run, world, target); isKnown {
		setPatchResults(run, sendPatch(run, world, cluster.Patch{Target: target, Type: cluster.JSONPatch, Body: body}))
	}
}

// scaleObjects is the k8s_scale module.
func scaleObjects(run *task.Run, world *World) {
	run.Bind(commonOptions + " definition resource_definition inline src replicas current_replicas resource_version " +
		"continue_on_error")
	objects := readDefinitions(run, world, false)
	replicas := countOption(run, "replicas")
	expected := countOption(run, "current_replicas")
	if len(objects) == 0 || replicas == nil {
		py.Fail("k8s_scale needs an object, and the option replicas")
	}
	target := cluster.QueryFor(objects[0])
	target.Labels = run.Texts("label_selectors")
	key := "replicas"
	if target.Kind == "Job" {
		key = "parallelism"
	}
	if run.Text("resource_version") != "" || key == "replicas" && !cluster.IsScalable(target.Kind) {
		world.notRendered(run, moduleName(run), "only the cluster knows what it changes", "")
		assumeResult(run, world)
		return
	}
	found, isKnown := findToPatch(run, world, target)
	if !isKnown {
		return
	}
	var results []py.Value
	for _, root := range found {
		current := root.Get("spec", key)
		if expected != nil && !expected.Equal(current) {
			results = append(results, py.DictOf("changed", false, "result", &py.Dict{}))
			continue
		}
		spec := manifest.NewMap(manifest.Field{Key: key, Value: replicas.Clone()}).At(run.Task.At)
		results = append(results, sendPatch(run, world, cluster.Patch{
			Target: cluster.QueryFor(&manifest.Object{Root: root}),
			Type:   cluster.MergePatch,
			Body:   manifest.NewMap(manifest.Field{Key: "spec", Value: spec}).At(run.Task.At),
		}))
	}
	setPatchResults(run, results...)
}

// countOption returns an option that is a whole number, or nil.
func countOption(run *task.Run, name string) *manifest.Node {
	v := run.Printed(run.MarkedArgument(name), render.ShapeNumber)
	if v == nil {
		return nil
	}
	node := run.Templar.ToNode(v, render.Range{File: run.Task.At.File, Line: run.ArgumentNode(name).Line})
	count := cmp.Or(manifest.NewNumber(node.Text), node).From(node)
	if _, isWhole := count.Int(); !isWhole && !count.Marks.Has(rendered.Placeholder) {
		py.Fail("%s must be a whole number", name)
	}
	return count
}

// findToPatch returns the objects that a task patches. If they are not known, or whether the task runs, it yields the
// step as one that is not rendered.
func findToPatch(run *task.Run, world *World, target cluster.Query) (found []*manifest.Node, isKnown bool) {
	found, isKnown, err := world.Steps.state.Find(world.clusterOf(run), target)
	isKnown = isKnown && (err == nil || !world.Steps.hasNotRendered)
	switch {
	case run.Doubt != nil || run.Guessed != nil && (!isKnown || err != nil):
		world.notRendered(run, moduleName(run), needs(run.Guessed.Join(run.Doubt)).Error(), task.SupplyHint)
	case !isKnown && !run.InCheckMode():
		reason := "it patches " + target.String() + ", which the run did not make"
		world.notRendered(run, moduleName(run), reason, "give the object with --cluster")
	case isKnown && err != nil:
		refused(run, err)
		return nil, true
	case isKnown:
		run.Matters("its patch is included")
		return found, true
	}
	assumeResult(run, world)
	return nil, false
}

func sendPatch(run *task.Run, world *World, patch cluster.Patch) *py.Dict {
	patch.DryRun = run.InCheckMode()
	step := newStep(run, moduleName(run))
	step.Cluster = world.clusterOf(run)
	step.Action = patch
	world.Steps.noteGuesses(patch.Body, run.Guessed)
	outcome, err := world.do(run, step, patch.DryRun)
	if err != nil {
		return refused(run, err)
	}
	if outcome.NotRendered {
		return withUnknowns(run, "changed result")
	}
	return py.DictOf("changed", outcome.Changed(), "result", world.Steps.settled(outcome.Results[0].Object()))
}

func setPatchResults(run *task.Run, results ...py.Value) {
	run.Result.Value = py.DictOf("results", py.NewList(results...))
	for _, result := range results {
		if py.Field(result, "changed") == true {
			run.Result.Changed = true
		}
		if len(results) == 1 {
			run.Result.Value = result
		}
	}
}
