package cluster

import "github.com/kubeplain/kubeplain/internal/manifest"

// Premise changes nothing, and is not counted. It holds what other steps rest on, such as the cluster behind an alias.
// Two sources that have a premise of one name differ if its arguments do.
type Premise struct {
	Arguments *manifest.Node
}

// ChoiceType is the type of the premise that has what the tasks of a playbook choose, as with oc login. A playbook that
// lacks it chooses nothing, which differs too.
const ChoiceType = "kubeconfig"

func (Premise) fold(state *State, step *Step) (Outcome, error) { //nolint:unparam // Action has this signature
	state.premises = append(state.premises, *step)
	return Outcome{}, nil
}
