package diff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/gitops"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// dropAdditions takes out of the comparison what a controller, or the conversion itself, has added to one side. It
// returns the paths that a source tells its tool to ignore, if the other side is a cluster's.
func (c *comparison) dropAdditions(p pair) [][]step {
	if p[0] == nil || p[1] == nil {
		return nil
	}
	var ignored [][]step
	isLive := [2]bool{gitops.IsLive(p[0]), gitops.IsLive(p[1]) || c.OnlyLeft && p[1].Step == ""}
	for side, object := range p {
		other := p[1-side]
		if object.Policy == nil || other.Step != "" {
			continue
		}
		gitops.AnnotateLike(object, other)
		if isLive[1-side] {
			ignored = append(ignored, ignoredBy(object)...)
		}
	}
	left := *p[0]
	left.Root = withMetadataOnly(p[0]) // dropping from one side must not change what the other is held against
	gitops.DropTracking(p[0], p[1])
	gitops.DropTracking(p[1], &left)
	return ignored
}

func withMetadataOnly(object *manifest.Object) *manifest.Node {
	if !gitops.IsLive(object) {
		return object.Root
	}
	return manifest.NewMap(manifest.Field{Key: "metadata", Value: object.Root.Get("metadata").Clone()})
}

func ignoredBy(object *manifest.Object) [][]step {
	if object.Policy.CreateOnly {
		return [][]step{{{selects: everything}}}
	}
	var paths [][]step
	for _, keys := range object.Policy.Ignored {
		var path []step
		for _, key := range keys {
			if index, err := strconv.Atoi(key); err == nil {
				path = append(path, step{selects: byIndex, index: index})
			} else {
				path = append(path, step{pattern: key})
			}
		}
		if len(path) > 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

// addPolicies makes a change in how one step applies its object a difference. The order among steps is left out,
// since it follows from the other steps too.
func addPolicies(p pair) {
	if !policiesDiffer(p) {
		return
	}
	for _, object := range p {
		object.Root.Set("(applied)", policyTree(object.Policy).At(object.Origin))
	}
}

func policiesDiffer(p pair) bool {
	isOneStep := p[0] != nil && p[1] != nil && p[0].Step != "" && p[0].Step == p[1].Step
	return isOneStep && !p[0].FromState && !p[1].FromState && !policyTree(p[0].Policy).Equal(policyTree(p[1].Policy))
}

func policyTree(policy *manifest.Policy) *manifest.Node {
	tree := manifest.NewMap()
	if policy == nil {
		return tree
	}
	for _, name := range slices.Concat(policy.Settings, policy.Others) {
		if !strings.HasPrefix(name, "depends_on") {
			tree.Set(name, manifest.NewBool(true))
		}
	}
	for _, path := range policy.Ignored {
		tree.Set("ignores "+strings.Join(path, "."), manifest.NewBool(true))
	}
	return tree
}
