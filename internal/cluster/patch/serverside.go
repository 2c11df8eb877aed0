package patch

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Owners has the paths that each field manager owns, with all their parents. Its methods return new values.
type Owners map[string]pathSet

// updates stands for every manager that did not use server-side apply.
const updates = ""

type pathSet map[string]bool

// ConflictError says that server-side apply would change a field of another manager.
type ConflictError struct{ Manager string }

func (e *ConflictError) Error() string {
	if e.Manager == updates {
		return "it changes a field that an earlier create or patch has set"
	}
	return fmt.Sprintf("it changes a field that the manager %q owns", e.Manager)
}

// Updated returns the owners after a write that is no server-side apply. Before is nil for a new object.
func (o Owners) Updated(before, after *manifest.Node, objectType *schema.Type) Owners {
	old := membersOf(before, objectType)
	current := membersOf(after, objectType)
	changed := pathSet{}
	for path, member := range current {
		if member.differsFrom(old[path]) {
			changed[path] = true
		}
	}
	next := o.filtered(func(path string) bool { return current[path].node != nil && !changed[path] })
	if next[updates] == nil {
		next[updates] = pathSet{}
	}
	for path := range changed {
		for ; path != ""; path = current[path].parent {
			next[updates][path] = true
		}
	}
	return next
}

// Adopted gives a manager the fields that still have their last-applied value, as the first kubectl apply
// --server-side after a client-side one does.
func (o Owners) Adopted(manager string, live, last *manifest.Node, objectType *schema.Type) Owners {
	current := membersOf(live, objectType)
	adopted := pathSet{}
	for path, member := range membersOf(last, objectType) {
		if !member.differsFrom(current[path]) {
			adopted[path] = true
		}
	}
	next := o.filtered(func(string) bool { return true })
	maps.DeleteFunc(next[updates], func(path string, _ bool) bool { return adopted[path] })
	next[updates].addParents(current)
	maps.Copy(adopted, next[manager])
	next[manager] = adopted
	return next
}

func (s pathSet) addParents(members map[string]member) {
	for _, path := range slices.Collect(maps.Keys(s)) {
		for ; path != ""; path = members[path].parent {
			s[path] = true
		}
	}
}

func (o Owners) filtered(keep func(path string) bool) Owners {
	next := Owners{}
	for manager, paths := range o {
		next[manager] = maps.Clone(paths)
		maps.DeleteFunc(next[manager], func(path string, _ bool) bool { return !keep(path) })
	}
	return next
}

func (o Owners) owns(path string) bool {
	for _, paths := range o {
		if paths[path] {
			return true
		}
	}
	return false
}

// ServerSide is one server-side apply.
type ServerSide struct {
	Manager string
	Force   bool
	// Type describes the object. Where it says nothing, maps merge by key and lists are replaced.
	Type *schema.Type
}

// Apply lays the desired form over a target, which is nil for a new object, and removes the fields that the manager
// has given up and no other owns.
func (s ServerSide) Apply(target, desired *manifest.Node, owners Owners) (*manifest.Node, Owners, error) {
	current := membersOf(target, s.Type)
	applied := pathSet{}
	changed := pathSet{}
	for path, member := range membersOf(desired, s.Type) {
		applied[path] = true
		if member.differsFrom(current[path]) {
			changed[path] = true
		}
	}
	for _, manager := range slices.Sorted(maps.Keys(owners)) {
		for path := range changed {
			if owners[manager][path] && current[path].node != nil && manager != s.Manager && !s.Force {
				return nil, nil, &ConflictError{Manager: manager}
			}
		}
	}
	next := owners.filtered(func(path string) bool { return !changed[path] })
	next[s.Manager] = applied
	root := place{valueType: s.Type}
	merged := overlay(target, desired, root)
	prune(merged, root, "", func(path string) bool { return owners[s.Manager][path] && !next.owns(path) })
	return merged, next, nil
}

// member is a part of an object that can have an owner.
type member struct {
	node   *manifest.Node
	parent string
	isLeaf bool
}

func (m member) differsFrom(old member) bool {
	return old.node == nil || m.isLeaf && !m.node.Equal(old.node)
}

func membersOf(root *manifest.Node, objectType *schema.Type) map[string]member {
	members := map[string]member{}
	var add func(node *manifest.Node, at place, path, parent string)
	add = func(node *manifest.Node, at place, path, parent string) {
		members[path] = member{node: node, parent: parent, isLeaf: at.isLeaf(node)}
		if at.isLeaf(node) {
			return
		}
		for _, field := range node.Fields {
			add(field.Value, at.field(field.Key), fieldPath(path, field.Key), path)
		}
		for _, item := range node.Items {
			add(item, at.item(), path+at.itemKey(item), path)
		}
	}
	if root != nil {
		add(root, place{valueType: objectType}, "", "")
	}
	// The identity of an object has no owner.
	for _, path := range []string{"", `."apiVersion"`, `."kind"`, `."metadata"."name"`, `."metadata"."namespace"`} {
		delete(members, path)
	}
	return members
}

func fieldPath(path, key string) string { return path + "." + strconv.Quote(key) }

func (p place) isLeaf(node *manifest.Node) bool {
	if node.Kind == manifest.List {
		return !p.OwnedByItem
	}
	return node.Kind != manifest.Map || p.Atomic
}

func (p place) itemKey(item *manifest.Node) string {
	values := []string{item.Text}
	for _, key := range p.ListKeys {
		value, isSet := keyOf(item, key)
		if !isSet && key == "protocol" {
			value = "TCP"
		}
		values = append(values, strconv.Quote(value))
	}
	return "[" + strconv.Quote(strings.Join(values, ",")) + "]"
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
