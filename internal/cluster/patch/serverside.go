package patch

import (
	"errors"
	"maps"
	"slices"

	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// ServerSide is one server-side apply.
type ServerSide struct {
	Manager string
	Force   bool
	// Type describes the object. Where it says nothing, maps merge by key and lists are replaced.
	Type *schema.Type
	// LastApplied, unless nil, lets the manager change any value that is still the last-applied one.
	LastApplied *manifest.Node
}

// Apply lays the desired form over a target, which is nil for a new object, and removes the fields that the manager
// has given up and no other owns.
func (s ServerSide) Apply(target, desired *manifest.Node, owners Owners) (*manifest.Node, Owners, error) {
	current := membersOf(target, s.Type)
	wanted := membersOf(desired, s.Type)
	changed := changedPaths(current, wanted)
	if err := s.conflict(owners, changed, current); err != nil {
		return nil, nil, err
	}
	next := owners.without(changed)
	next[s.Manager] = pathSet{}
	for path, member := range wanted {
		if member.isClaimed() {
			next[s.Manager][path] = member.fields
		}
	}
	hadOwned := reach(owners[s.Manager])
	isOwned := reach(slices.Collect(maps.Values(next))...)
	root := place{valueType: s.Type}
	merged := overlay(target, desired, root)
	prune(merged, root, "", func(path string) bool { return hadOwned[path] && !isOwned[path] })
	return merged, next.without(removedPaths(current, membersOf(merged, s.Type))), nil
}

func (s ServerSide) conflict(owners Owners, changed pathSet, current map[string]member) error {
	if s.Force {
		return nil
	}
	lastApplied := membersOf(s.LastApplied, s.Type)
	for path := range changed {
		if last, found := lastApplied[path]; found && !last.differsFrom(current[path]) {
			continue
		}
		for manager, paths := range owners {
			if _, owns := paths[path]; owns && manager != s.Manager {
				return errors.New("it changes a field that another field manager has set, which needs force")
			}
		}
	}
	return nil
}

func overlay(target, desired *manifest.Node, at place) *manifest.Node {
	switch {
	case at.isLeaf(desired) || !target.Is(desired.Kind):
		return desired
	case desired.Kind == manifest.List:
		return overlayList(target, desired, at)
	}
	return mergeFields(target, desired, func(key string, old, change *manifest.Node) *manifest.Node {
		return overlay(old, change, at.field(key))
	})
}

// overlayList keeps the order of the desired items. Another item goes as early as the next shared one lets it.
func overlayList(target, desired *manifest.Node, at place) *manifest.Node {
	inTarget := map[string]int{}
	for i, item := range target.Items {
		inTarget[at.itemKey(item)] = i
	}
	isDesired := map[string]bool{}
	var shared []int
	for _, item := range desired.Items {
		isDesired[at.itemKey(item)] = true
		if index, found := inTarget[at.itemKey(item)]; found {
			shared = append(shared, index)
		}
	}
	var merged []*manifest.Node
	next := 0
	takeOthers := func() {
		for ; next < len(target.Items) && (len(shared) == 0 || next != shared[0]); next++ {
			if !isDesired[at.itemKey(target.Items[next])] {
				merged = append(merged, target.Items[next])
			}
		}
	}
	for _, item := range desired.Items {
		takeOthers()
		if index, found := inTarget[at.itemKey(item)]; found {
			item = overlay(target.Items[index].Clone(), item, at.item())
			shared = shared[1:]
		}
		merged = append(merged, item)
	}
	takeOthers()
	target.Marks |= desired.Marks
	target.Items = merged
	return target
}

func prune(node *manifest.Node, at place, path string, isAbandoned func(path string) bool) {
	if at.isLeaf(node) {
		return
	}
	removeFields(node, func(field manifest.Field) bool {
		inner := fieldPath(path, field.Key)
		prune(field.Value, at.field(field.Key), inner, isAbandoned)
		return isAbandoned(inner)
	})
	node.Items = slices.DeleteFunc(node.Items, func(item *manifest.Node) bool {
		inner := path + at.itemKey(item)
		prune(item, at.item(), inner, isAbandoned)
		return isAbandoned(inner)
	})
}
