package graph

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/eval"
	"github.com/kubeplain/kubeplain/render/terraform/internal/resources"
	"github.com/kubeplain/kubeplain/render/terraform/internal/supplied"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// RenderState yields a step for each resource in a state that has changed a cluster.
func RenderState(c *value.Context, parser *syntax.Parser, sources Sources, file render.VarFile) renderer.Result {
	r := &run{eval: eval.New(c, parser), sources: sources, selection: c.Options.Steps}
	limit := c.Run(func() {
		var state supplied.Values
		state.AddState(c, file)
		r.result.Diagnostics = state.Problems
		for _, stored := range state.Instances.All {
			r.addStored(stored, strings.Trim(stored.ProviderModule+"."+stored.Provider.Alias, "."))
		}
		r.addPatches()
		r.conformManifests()
	})
	if limit != nil {
		return renderer.Result{Diagnostics: render.Diagnostics{*limit}}
	}
	return r.result
}

func (r *run) addStored(stored *supplied.Instance, clusterName string) {
	r.eval.Budget.Step()
	if stored.IsData || !resources.ChangesCluster(stored.Type) && !resources.IsClusterProvider(stored.Provider.Local) {
		return
	}
	step := cluster.Step{
		Name:    stored.Address,
		Type:    stored.Type,
		At:      render.Range{File: stored.File},
		Cluster: clusterName,
		Action:  cluster.LeftOut{},
	}
	if r.selection.Takes(step.Name) {
		var problems render.Diagnostics
		attributes := r.protectSupplied(stored.Type, stored.Value)
		step.Action, problems = resources.Stored(r.eval, stored.Type, step.Name, attributes, step.At)
		r.result.Diagnostics = append(r.result.Diagnostics, problems...)
	}
	if apply, _ := step.Action.(cluster.Apply); apply.OnlyExisting {
		r.storedPatches = append(r.storedPatches, step)
	} else if step.Action != nil {
		r.result.Steps = append(r.result.Steps, step)
	}
}

// standInFromState yields what the state has of a module that is not at hand, and reports whether it has anything.
// The call itself stays a premise, so that two sources which call the module differently are not the same.
func (i *instance) standInFromState() bool {
	r := i.module.run
	stored := r.sources.Fallback.Instances.ByModule[i.place.address]
	if len(stored) == 0 {
		return false
	}
	for _, inside := range stored {
		clusterName := strings.Trim(inside.ProviderModule+"."+inside.Provider.Alias, ".")
		for outer := i.module; outer != nil; outer = outer.parent() {
			if cluster.WithoutIndexes(outer.place.address) == inside.ProviderModule {
				clusterName = outer.clusterOf(inside.Provider)
			}
		}
		r.addStored(inside, clusterName)
	}
	r.addStep(i, cluster.Premise{})
	return true
}
