package cluster

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// Deletion is a step's deletion of objects that the run did not make.
type Deletion struct {
	Step    string
	At      render.Range
	Cluster string
	// Target has the exact kind if that is known, and the namespace that applies.
	Target Query
}

// Covers reports whether the deletion removes an object, so that it does not hold for a cluster that has the object.
// A deletion by selector also covers what the run made afterwards, so ask only about objects that the end state lacks.
func (d Deletion) Covers(object *manifest.Object) bool {
	search, err := newStore([]*manifest.Object{object}, kube.Version{}).search(d.Target)
	return err == nil && len(search.found) > 0
}

func (d Delete) fold(state *State, step *Step) (Outcome, error) {
	store := state.cluster(step.Cluster)
	search, err := store.search(d.Target)
	if err != nil {
		return Outcome{}, err
	}
	isNamed := d.Target.Name != ""
	if isNamed && search.isComplete && len(search.found) == 0 && !d.IgnoreNotFound {
		return Outcome{}, refuse(ErrNotFound, "%s is not found", d.Target)
	}
	var outcome Outcome
	for _, found := range search.found {
		outcome.Results = append(outcome.Results, Result{Changed: true, version: found.current})
	}
	if d.DryRun {
		return outcome, nil
	}
	if !search.isComplete || slices.ContainsFunc(search.found, func(found *entry) bool { return found.given }) {
		deletion := Deletion{Step: step.Name, At: step.At, Cluster: step.Cluster, Target: search.query}
		state.deletions = append(state.deletions, deletion)
	}
	for _, found := range search.found {
		store.remove(found.key)
	}
	if isNamed && len(search.found) == 0 && len(d.Target.Labels)+len(d.Target.Fields) == 0 {
		store.remove(search.key)
	}
	return outcome, nil
}

// isUndone reports whether the run has made the deleted object again.
func (s *State) isUndone(deletion Deletion) bool {
	if deletion.Target.Name == "" {
		return false
	}
	search, err := s.cluster(deletion.Cluster).search(deletion.Target)
	return err == nil && len(search.found) > 0
}
