package patch

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Owners has the paths that each field manager owns. Its methods return new values.
type Owners map[string]pathSet

// These stand for the managers that do not use server-side apply. No real manager has such a name.
const (
	// Updater makes every create, replace and patch.
	Updater = ""
	// ClientSideApplier makes every write that leaves a last-applied form.
	ClientSideApplier = "\x00client-side"
)

// pathSet has each path with those of the fields around it, which stay as long as it does.
type pathSet map[string][]string

// Updated returns the owners after a write that is no server-side apply. Before is nil for a new object.
func (o Owners) Updated(manager string, before, after *manifest.Node, objectType *schema.Type) Owners {
	old := membersOf(before, objectType)
	current := membersOf(after, objectType)
	changed := changedPaths(old, current)
	next := o.without(changed).without(removedPaths(old, current))
	maps.Copy(changed, next[manager])
	next[manager] = changed
	return next
}

// Migrated gives a manager all the fields of client-side apply.
func (o Owners) Migrated(manager string) Owners {
	next := o.without(nil)
	inherited := pathSet{}
	maps.Copy(inherited, next[manager])
	maps.Copy(inherited, next[ClientSideApplier])
	next[manager] = inherited
	delete(next, ClientSideApplier)
	return next
}

func (o Owners) without(unwanted pathSet) Owners {
	next := Owners{}
	for manager, paths := range o {
		next[manager] = maps.Clone(paths)
		for path := range unwanted {
			delete(next[manager], path)
		}
	}
	return next
}

// reach returns the paths of some sets together with the fields around them.
func reach(sets ...pathSet) map[string]bool {
	reached := map[string]bool{}
	for _, set := range sets {
		for path, fields := range set {
			reached[path] = true
			for _, field := range fields {
				reached[field] = true
			}
		}
	}
	return reached
}

// member is a part of an object that can have an owner.
type member struct {
	node *manifest.Node
	// fields are the paths of the fields that it is in. Items are not among them: an item goes with its last owner,
	// whoever owns a part of it.
	fields    []string
	isLeaf    bool
	isItem    bool
	isImplied bool
}

func (m member) differsFrom(old member) bool {
	if m.isLeaf {
		return !m.node.Equal(old.node)
	}
	return old.node == nil && !m.isImplied
}

// isClaimed reports whether a manager that applies the member comes to own it, and not only what is in it.
func (m member) isClaimed() bool {
	return m.isLeaf || m.isItem || m.node.Kind == manifest.Map && len(m.node.Fields) == 0
}

func changedPaths(old, current map[string]member) pathSet {
	changed := pathSet{}
	for path, member := range current {
		if member.differsFrom(old[path]) {
			changed[path] = member.fields
		}
	}
	return changed
}

func removedPaths(old, current map[string]member) pathSet {
	removed := pathSet{}
	for path, member := range old {
		if current[path].node == nil {
			removed[path] = member.fields
		}
	}
	return removed
}

// unowned are the paths that say which object it is.
var unowned = []string{"", `."apiVersion"`, `."kind"`, `."metadata"`, `."metadata"."name"`, `."metadata"."namespace"`}

func membersOf(root *manifest.Node, objectType *schema.Type) map[string]member {
	members := map[string]member{}
	var add func(added member, at place, path string)
	add = func(added member, at place, path string) {
		added.isLeaf = at.isLeaf(added.node)
		added.isImplied = at.isImplied
		fields := added.fields
		if !slices.Contains(unowned, path) {
			members[path] = added
			if !added.isItem {
				fields = append(slices.Clip(fields), path)
			}
		}
		if added.isLeaf {
			return
		}
		for _, field := range added.node.Fields {
			add(member{node: field.Value, fields: fields}, at.field(field.Key), fieldPath(path, field.Key))
		}
		for _, item := range added.node.Items {
			add(member{node: item, fields: fields, isItem: true}, at.item(), path+at.itemKey(item))
		}
	}
	if root != nil {
		add(member{node: root}, place{valueType: objectType}, "")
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
