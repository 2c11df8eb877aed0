package cluster

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// Release installs a Helm release as the objects that stand for it: a controller's, or the chart's own.
type Release struct {
	ID      ReleaseID
	Objects []*manifest.Object
	// Namespace, unless nil, is created if the cluster lacks it.
	Namespace *manifest.Object
	// Upgrade says that the objects take the place of those that the run has installed under the same ID.
	Upgrade bool
	// LocalChart, unless empty, is the absolute path of a chart that the objects only name.
	LocalChart string
}

// Uninstall removes a Helm release.
type Uninstall struct {
	ID ReleaseID
	// Marks are those of the texts in the ID.
	Marks rendered.Marks
}

// ReleaseID tells a release from the others in its cluster.
type ReleaseID struct {
	Namespace string
	Name      string
}

// releaseKind is the kind under which the removal of a release is reported.
const releaseKind = "HelmRelease"

func (r Release) fold(state *State, step *Step) (Outcome, error) {
	store := state.cluster(step.Cluster)
	if r.Upgrade {
		store.uninstall(r.ID)
		state.deletions = slices.DeleteFunc(state.deletions, func(deletion Deletion) bool {
			target := deletion.Target
			isOwn := target.Kind == releaseKind && ReleaseID{Namespace: target.Namespace, Name: target.Name} == r.ID
			return isOwn && deletion.Cluster == step.Cluster
		})
	}
	if err := store.checkNames(r, step); err != nil {
		return Outcome{}, err
	}
	objects := r.Objects
	if r.Namespace != nil && store.get(store.keyOf(r.Namespace)) == nil && !HasObject(objects, r.Namespace) {
		objects = slices.Concat([]*manifest.Object{r.Namespace}, objects)
	}
	store.releases[r.ID] = r.Objects
	return Apply{Objects: objects}.fold(state, step)
}

// checkNames refuses a release whose HelmRelease or Application would take the place of another release's. That of
// the release c in the namespace a-b has the name of that of b-c in a.
func (s *store) checkNames(r Release, step *Step) error {
	for _, object := range r.Objects {
		if object.Kind() != releaseKind && object.Kind() != "Application" || s.get(s.keyOf(object)) == nil {
			continue
		}
		for id, others := range s.releases {
			if id != r.ID && HasObject(others, object) {
				return render.Errorf(step.At, render.CodeEvaluation,
					"the %s of %s would have the same name as that of an earlier release", object.Kind(), step.Name).
					WithHint("leave one of them out with --skip, and write its %s under another name", object.Kind())
			}
		}
	}
	return nil
}

// HasObject reports whether one of the objects has the identity of another.
func HasObject(objects []*manifest.Object, wanted *manifest.Object) bool {
	return slices.ContainsFunc(objects, func(object *manifest.Object) bool {
		return object.Identity() == wanted.Identity()
	})
}

func (u Uninstall) fold(state *State, step *Step) (Outcome, error) { //nolint:unparam // Action has this signature
	if !state.cluster(step.Cluster).uninstall(u.ID) {
		state.deletions = append(state.deletions, Deletion{
			Step:    step.Name,
			At:      step.At,
			Cluster: step.Cluster,
			Target:  Query{Kind: releaseKind, Namespace: u.ID.Namespace, Name: u.ID.Name, Marks: u.Marks},
		})
	}
	return Outcome{}, nil
}

// uninstall removes the objects of a release, and reports whether the run had installed it. CRDs and Namespaces
// stay, since removing one would take other objects along.
func (s *store) uninstall(id ReleaseID) bool {
	objects, isInstalled := s.releases[id]
	for _, object := range objects {
		if key := s.keyOf(object); key.groupKind != definitionKind && object.Kind() != "Namespace" {
			s.remove(key)
		}
	}
	delete(s.releases, id)
	return isInstalled
}
