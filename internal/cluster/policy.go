package cluster

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// AssignPolicies gives each object of an end state the policy of the step that made it, with its wave.
func AssignPolicies(steps []Step, objects []*manifest.Object) {
	if !slices.ContainsFunc(steps, hasPolicy) {
		return
	}
	order := ordering{dependsOn: map[string][]string{}, inside: map[string][]string{}, waves: map[string]int{}}
	byName := map[string]*Step{}
	for i := range steps {
		byName[steps[i].Name] = &steps[i]
	}
	for _, object := range objects {
		if step := byName[object.Step]; step != nil {
			order.add(step)
		}
	}
	for _, object := range objects {
		step := byName[object.Step]
		if step == nil || !hasPolicy(*step) {
			continue
		}
		policy := step.Policy
		policy.Wave = order.wave(WithoutIndexes(step.Name))
		if policy.Wave > 0 {
			policy.Settings = append(slices.Clip(policy.Settings), "depends_on")
		}
		if slices.ContainsFunc(step.DependsOn, func(address string) bool { return order.inside[address] == nil }) {
			policy.Others = append(slices.Clip(policy.Others), "depends_on something that is not converted")
		}
		if isServerSide(*step) && !policy.ServerSide {
			policy.ServerSide = true
			policy.Settings = append(slices.Clip(policy.Settings), "server-side apply")
		}
		object.Policy = &policy
	}
}

func hasPolicy(step Step) bool {
	return len(step.DependsOn)+len(step.Policy.Settings)+len(step.Policy.Others) > 0 || isServerSide(step)
}

func isServerSide(step Step) bool {
	apply, isApply := step.Action.(Apply)
	return isApply && apply.Method == ServerSideApply
}

// ordering is the graph of the blocks that make objects. Addresses in it have no indexes.
type ordering struct {
	dependsOn map[string][]string
	// inside has the blocks that an address stands for: itself, or all in a module.
	inside map[string][]string
	waves  map[string]int
}

func (o *ordering) add(step *Step) {
	block := WithoutIndexes(step.Name)
	if _, known := o.dependsOn[block]; known {
		return
	}
	o.dependsOn[block] = step.DependsOn
	parts := strings.Split(block, ".")
	for length := 2; length <= len(parts); length += 2 {
		address := strings.Join(parts[:length], ".")
		o.inside[address] = append(o.inside[address], block)
	}
}

func (o *ordering) wave(block string) int {
	if wave, known := o.waves[block]; known {
		return wave
	}
	o.waves[block] = 0 // ends a cycle, which Terraform would refuse
	wave := 0
	for _, address := range o.dependsOn[block] {
		for _, earlier := range o.inside[address] {
			wave = max(wave, 1+o.wave(earlier))
		}
	}
	o.waves[block] = wave
	return wave
}
