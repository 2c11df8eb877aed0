package cluster

import (
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// State is the clusters as the steps so far have left them.
type State struct {
	end EndState
}

// EndState is what a source leaves behind.
type EndState struct {
	// Objects are those that the run made and that are still there, in the order in which they were first sent.
	Objects []*manifest.Object
	// Sent has each whole object as it was sent, once.
	Sent []*manifest.Object
	// NotRendered, LeftOut and HandedOver have the steps with those actions, in order.
	NotRendered []Step
	LeftOut     []Step
	HandedOver  []Step
}

// Fold applies steps in order to clusters that start empty.
func Fold(steps []Step) (EndState, render.Diagnostics) {
	var state State
	var problems render.Diagnostics
	for i := range steps {
		step := &steps[i]
		if err := step.Action.fold(&state, step); err != nil {
			problems = append(problems, render.Diagnose(err, step.At, render.CodeEvaluation))
		}
	}
	return state.end, problems
}

func (a Apply) fold(state *State, step *Step) error {
	for _, object := range a.Objects {
		object.Step = step.Name
		object.Cluster = step.Cluster
	}
	state.end.Objects = append(state.end.Objects, a.Objects...)
	state.end.Sent = append(state.end.Sent, a.Objects...)
	return nil
}

func (NotRendered) fold(state *State, step *Step) error {
	state.end.NotRendered = append(state.end.NotRendered, *step)
	return nil
}

func (LeftOut) fold(state *State, step *Step) error {
	state.end.LeftOut = append(state.end.LeftOut, *step)
	return nil
}

func (HandedOver) fold(state *State, step *Step) error {
	state.end.HandedOver = append(state.end.HandedOver, *step)
	return nil
}
