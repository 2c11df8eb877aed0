package cluster

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// State is the clusters as the steps so far have left them. It never changes a step or a given object.
type State struct {
	given    []*manifest.Object
	release  kube.Version
	clusters map[string]*store
	// touched has the objects that the run made or changed, in order, with those that it has since deleted.
	touched   []*entry
	sent      sentLog
	deletions []Deletion
	journal   *journal

	notRendered []Step
	leftOut     []Step
	premises    []Step
	handedOver  []Step
	// onTouch, unless nil, sees each object that a step makes or changes.
	onTouch func(*entry)
}

// New returns a state in which each cluster starts with the given objects. Nil means that nothing is known of them.
func New(given []*manifest.Object) *State {
	return &State{given: given, clusters: map[string]*store{}, journal: &journal{}}
}

// For makes a new state fill in the defaults of a release other than the newest, and returns it.
func (s *State) For(release kube.Version) *State {
	s.release = release
	return s
}

// Do carries out a step. A step that is refused for one object may still have changed others.
func (s *State) Do(step Step) (Outcome, error) { return step.Action.fold(s, &step) }

// EndState is what a source leaves behind.
type EndState struct {
	// Objects are those that the run made or changed and that are still there, in the order in which they were first
	// sent. Each is a copy of its [manifest.Object], but may share its tree with a step and with Sent.
	Objects []*manifest.Object
	// Sent has each whole object as it was sent, once.
	Sent []*manifest.Object
	// Deletions are of objects that the run did not make, and did not make afterwards.
	Deletions []Deletion
	// NotRendered, LeftOut and HandedOver have the steps with those actions, in order.
	NotRendered []Step
	LeftOut     []Step
	HandedOver  []Step
	// Premises has the steps with that action.
	Premises []Step
}

// Fold applies steps in order to clusters that start with the given objects, or empty.
func Fold(steps []Step, given ...*manifest.Object) (EndState, render.Diagnostics) {
	state := New(given)
	var problems render.Diagnostics
	for i := range steps {
		step := &steps[i]
		if _, err := step.Action.fold(state, step); err != nil && !step.MayFail {
			problems = append(problems, render.Diagnose(err, step.At, render.CodeEvaluation))
		}
	}
	return state.End(), problems
}

// End returns what the steps so far leave behind.
func (s *State) End() EndState {
	end := EndState{
		Sent:        s.sent.objects(),
		Deletions:   slices.DeleteFunc(slices.Clone(s.deletions), s.isUndone),
		NotRendered: s.notRendered,
		LeftOut:     s.leftOut,
		HandedOver:  s.handedOver,
		Premises:    s.premises,
	}
	for _, entry := range s.touched {
		if !entry.deleted {
			end.Objects = append(end.Objects, entry.object())
		}
	}
	return end
}

func (s *State) cluster(name string) *store {
	if s.clusters[name] == nil {
		s.clusters[name] = newStore(s.given, s.release)
		s.clusters[name].journal = s.journal
	}
	return s.clusters[name]
}

// touch records that a step has made or changed an object.
func (s *State) touch(entry *entry, step *Step) {
	if s.onTouch != nil {
		s.onTouch(entry)
	}
	switch {
	case !entry.touched:
		entry.touched = true
		entry.step = step.Name
		entry.cluster = step.Cluster
		s.touched = append(s.touched, entry)
	case step.Name != entry.step && !slices.Contains(entry.changedBy, step.Name):
		entry.changedBy = append(entry.changedBy, step.Name)
	}
}

func (NotRendered) fold(state *State, step *Step) (Outcome, error) {
	state.notRendered = append(state.notRendered, *step)
	return Outcome{NotRendered: true}, nil
}

func (LeftOut) fold(state *State, step *Step) (Outcome, error) { //nolint:unparam // Action has this signature
	state.leftOut = append(state.leftOut, *step)
	return Outcome{NotRendered: true}, nil
}

func (HandedOver) fold(state *State, step *Step) (Outcome, error) { //nolint:unparam // Action has this signature
	state.handedOver = append(state.handedOver, *step)
	return Outcome{NotRendered: true}, nil
}
