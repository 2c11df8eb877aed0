package cluster

import "github.com/kubeplain/kubeplain/internal/manifest"

// History is what the steps of a run have done to one object.
type History struct {
	// Object is the object as it was last.
	Object *manifest.Object
	// Revisions has one entry for each step that sent or patched it.
	Revisions []Revision
	// DeletedBy is nil if the object is there at the end.
	DeletedBy *Step
}

// Revision is an object as one step left it.
type Revision struct {
	Step *Step
	Root *manifest.Node
}

// Histories is [Fold] that keeps each state of each object. It passes over the steps that fail.
func Histories(steps []Step, given ...*manifest.Object) []*History {
	state := New(given)
	var histories []*History
	byEntry := map[*entry]*History{}
	var touched []*entry
	state.onTouch = func(e *entry) { touched = append(touched, e) }
	for i := range steps {
		step := &steps[i]
		touched = nil
		_, _ = step.Action.fold(state, step) // Fold reports it
		for _, e := range touched {
			if byEntry[e] == nil {
				byEntry[e] = &History{}
				histories = append(histories, byEntry[e])
			}
			history := byEntry[e]
			history.Object = e.object()
			history.Revisions = append(history.Revisions, Revision{Step: step, Root: history.Object.Root})
		}
		if _, deletes := step.Action.(Delete); !deletes {
			continue
		}
		for e, history := range byEntry {
			if e.deleted && history.DeletedBy == nil {
				history.DeletedBy = step
			}
		}
	}
	return histories
}
