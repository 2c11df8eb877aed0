package modules

import (
	"maps"
	"slices"
	"strconv"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
)

// premises returns the step that holds the choices on which other steps rest, if there are any, and those left out.
func (s *Steps) premises() []cluster.Step {
	if len(s.choices.made) == 0 {
		return s.choices.skipped
	}
	// targets has what the steps work on, by the number of choices before them.
	targets := map[int][]string{}
	for _, e := range s.entries {
		if _, isLeftOut := e.step.Action.(cluster.LeftOut); !isLeftOut && e.document == nil {
			targets[e.choices] = append(targets[e.choices], targetsOf(e.step)...)
		}
	}
	stages := slices.Sorted(maps.Keys(targets))
	if len(stages) == 0 || slices.Max(stages) == 0 {
		return s.choices.skipped
	}
	made := s.choices.made[:slices.Max(stages)]
	at := made[0].task.At
	var premise cluster.Premise
	if made[0].describes {
		premise.Arguments = describeChoices(made).At(at)
		for _, stage := range stages[1:] { // with several, it matters which steps follow which choice
			slices.Sort(targets[stage])
			list := manifest.NewList(lists.Map(slices.Compact(targets[stage]), manifest.NewString)...)
			premise.Arguments.Set("after command "+strconv.Itoa(stage), list.At(made[stage-1].task.At))
		}
	}
	step := cluster.Step{Name: "the cluster and namespace that tasks choose", Type: cluster.ChoiceType, At: at}
	step.Action = premise
	return append(s.choices.skipped, step)
}

func describeChoices(made []choice) *manifest.Node {
	arguments := manifest.NewMap()
	for i, one := range made {
		key := "command " + strconv.Itoa(i+1)
		arguments.Set(key, one.line)
		if one.details != nil {
			arguments.Set(key+" in full", one.details)
		}
	}
	return arguments
}

// targetsOf names the objects of a step, or else the step itself.
func targetsOf(step cluster.Step) []string {
	apply, isApply := step.Action.(cluster.Apply)
	if !isApply {
		return []string{step.Name}
	}
	return lists.Map(apply.Objects, func(object *manifest.Object) string { return secret.Identity(object).String() })
}
