package cluster

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kubeplain/kubeplain/internal/cluster/patch"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

func (t PatchType) String() string { return [...]string{"strategic", "merge", "json"}[t] }

// Find returns copies of the objects that a [Patch] of a query would change, for a step that reads before it patches.
// IsKnown is false if that patch would not be rendered.
func (s *State) Find(cluster string, query Query) (objects []*manifest.Node, isKnown bool, err error) {
	search, isKnown, err := s.searchToChange(cluster, query)
	for _, found := range search.found {
		objects = append(objects, found.current.served())
	}
	return objects, isKnown, err
}

func (s *State) searchToChange(cluster string, query Query) (result search, isKnown bool, err error) {
	result, err = s.cluster(cluster).search(query)
	if err == nil && result.isComplete && len(result.found) == 0 && query.Name != "" {
		err = refuse(ErrNotFound, "%s is not found", query)
	}
	return result, result.isComplete || len(result.found) > 0 && (!result.isProvided || s.given != nil), err
}

// IsScalable reports whether a kind is known to be scaled by its spec.replicas.
func IsScalable(kind string) bool {
	kinds := []string{"Deployment", "DeploymentConfig", "ReplicaSet", "ReplicationController", "StatefulSet"}
	return slices.Contains(kinds, kind)
}

func (p Patch) fold(state *State, step *Step) (Outcome, error) {
	search, isKnown, err := state.searchToChange(step.Cluster, p.Target)
	if err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	if !isKnown {
		outcome.NotRendered = true
		if !p.DryRun {
			state.patchUnknown(step, p.Target.String(), p.arguments(search.query))
		}
	}
	var failure error
	for _, found := range search.found {
		old := found.current
		if search.resource.builtIn && p.Target.APIVersion != "" && old.apiVersion() != search.resource.APIVersion {
			old = old.lifted("")
		}
		next, err := old.patch(p.Type, p.Body)
		if err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		changed := !next.stored().Equal(old.stored())
		outcome.Results = append(outcome.Results, Result{Changed: changed, version: next})
		if !p.DryRun {
			state.commit(found, next, step)
		}
	}
	return outcome, failure
}

func (p Patch) arguments(target Query) *manifest.Node {
	arguments := target.Arguments()
	arguments.Set("type", manifest.NewString(p.Type.String()))
	arguments.Set("patch", p.Body)
	return arguments
}

// patchUnknown records a patch of an object of which nothing is known.
func (s *State) patchUnknown(step *Step, target string, arguments *manifest.Node) {
	unknown := *step
	unknown.Action = NotRendered{
		Reason:    "it patches " + target + ", which the run did not make",
		Hint:      "give the object with --cluster",
		Arguments: arguments,
	}
	s.notRendered = append(s.notRendered, unknown)
}

func (v *version) patch(patchType PatchType, body *manifest.Node) (*version, error) {
	root := v.stored().Clone()
	if v.lastApplied != nil {
		// The annotation makes the map of annotations exist, and a patch can remove it.
		field.Set(root, "metadata.annotations", cmp.Or(root.Get("metadata", "annotations"), manifest.NewMap()))
		root.Get("metadata", "annotations").Set(manifest.LastApplied, manifest.NewString(""))
	}
	var err error
	switch {
	case patchType == JSONPatch:
		root, err = patch.JSON(root, body.Clone())
	case !body.Is(manifest.Map):
		err = errors.New("a " + patchType.String() + " patch must be a map")
	case patchType == MergePatch:
		root = patch.Merge(root, body.Clone())
	case !v.resource.builtIn:
		return nil, v.refuse(ErrUnsupportedPatch, errors.New("a custom resource takes no strategic patch; use merge"))
	default:
		root, err = patch.Strategic(root, body.Clone(), v.builtInType())
	}
	if err == nil && root.Get("apiVersion").Str() != v.apiVersion() {
		err = errors.New("a patch cannot change the apiVersion")
	}
	if err != nil {
		return nil, v.refuse(ErrInvalid, err)
	}
	annotation := root.Get("metadata", "annotations").Delete(manifest.LastApplied)
	next := v.patched(root)
	if annotation == nil {
		next.lastApplied = nil
	}
	return v.updatedTo(next, patch.Updater)
}
