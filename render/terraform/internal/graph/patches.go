package graph

import (
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/trace"
)

// pendingPatch is a resource that changes another's object. It becomes a step once all objects are made.
type pendingPatch struct {
	instance *instance
	action   cluster.Apply
	// trace is what went into it, which the evaluator has forgotten by then.
	trace *trace.Step
}

// addPatches makes the patches steps. One whose object is not at hand is not rendered, even in a namespace that the
// run makes: a Helm release or a controller may have made the object.
func (r *run) addPatches() {
	if len(r.patches)+len(r.storedPatches) == 0 {
		return
	}
	state := cluster.New(r.sources.Cluster).For(r.sources.Release)
	for _, step := range r.result.Steps {
		_, _ = state.Do(step) // the fold of the whole source reports the errors
	}
	unknown := cluster.NotRendered{
		Reason: "it patches an object that no rendered step makes",
		Hint:   "give that object with --cluster",
	}
	for _, step := range r.storedPatches {
		if apply := step.Action.(cluster.Apply); !hasTarget(state, step.Cluster, apply) {
			action := unknown
			action.Arguments = apply.Objects[0].Root
			step.Action = action
		}
		r.result.Steps = append(r.result.Steps, step)
	}
	for _, patch := range inOrderOfDependency(r.patches) {
		if hasTarget(state, patch.instance.cluster(), patch.action) {
			r.addStep(patch.instance, patch.action)
			r.result.Steps[len(r.result.Steps)-1].Trace = patch.trace
		} else {
			r.addStep(patch.instance, unknown)
		}
	}
}

func hasTarget(state *cluster.State, clusterName string, patch cluster.Apply) bool {
	target := patch.Objects[0]
	found, _ := state.Read(clusterName, cluster.Query{
		APIVersion: target.APIVersion(),
		Kind:       target.Kind(),
		Namespace:  target.Namespace(),
		Name:       target.Name(),
	})
	return len(found) > 0 && target.Name() != ""
}

// inOrderOfDependency puts each patch after those of its module that it depends on, and otherwise keeps the order.
func inOrderOfDependency(patches []pendingPatch) (ordered []pendingPatch) {
	byBlock := map[declaration][]pendingPatch{}
	for _, patch := range patches {
		key := declaration{patch.instance.module, patch.instance.block.Address}
		byBlock[key] = append(byBlock[key], patch)
	}
	visited := map[declaration]bool{}
	var visit func(declaration)
	visit = func(next declaration) {
		if visited[next] {
			return
		}
		visited[next] = true
		next.module.eval.Budget.Enter()
		defer next.module.eval.Budget.Leave()
		for _, address := range next.module.dependencies().uses[next.address] {
			visit(declaration{next.module, address})
		}
		ordered = append(ordered, byBlock[next]...)
	}
	for _, patch := range patches {
		visit(declaration{patch.instance.module, patch.instance.block.Address})
	}
	return ordered
}

// dependencies returns the references between the module's declarations.
func (m *module) dependencies() *dependencies {
	if m.run.dependencies[m.config] == nil {
		m.run.dependencies[m.config] = newDependencies(m.config)
	}
	return m.run.dependencies[m.config]
}
