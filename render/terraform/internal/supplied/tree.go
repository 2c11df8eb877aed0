// Package supplied reads the values that come from outside the configuration: variable files, single values, the
// environment and state.
package supplied

import (
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// Tree holds values by address. Once filled, it is safe for concurrent use.
type Tree struct {
	root node
	// ranks counts the values set. A later one wins over an earlier one, whichever address is the longer.
	ranks int
}

type node struct {
	// names are the spellings under which values were supplied here.
	names []string
	value cty.Value
	// source is nil for a value of the state.
	source *source
	// rank is 0 where no value is set.
	rank int
	// latest is the highest rank below.
	latest   int
	children map[string]*node
}

func (t *Tree) set(name string, path []string, v cty.Value) *node {
	t.ranks++
	at := &t.root
	for _, step := range path {
		if at.children == nil {
			at.children = map[string]*node{}
		}
		if at.children[step] == nil {
			at.children[step] = &node{}
		}
		at.latest = t.ranks
		at = at.children[step]
	}
	at.value = v
	at.rank = t.ranks
	at.names = append(at.names, name)
	at.source = nil
	return at
}

// View is what a tree has at and below one address. The zero value has nothing.
type View struct {
	nodes  []*node
	names  []string
	value  cty.Value
	rank   int
	source *source
}

// Root returns the view of all addresses.
func (t *Tree) Root() View { return View{nodes: []*node{&t.root}} }

// Value returns the value at the address itself.
func (v View) Value() (cty.Value, bool) { return v.value, v.rank > 0 }

// Names returns the addresses, as they were supplied, that lead to this one or are this one.
func (v View) Names() []string { return v.names }

// Supplier names the file or flag that has given the value. It is empty for a state.
func (v View) Supplier() string {
	if v.source == nil {
		return ""
	}
	return v.source.variable.Source
}

// Child returns the view one attribute, key or index further down.
func (v View) Child(step string) View {
	child := View{names: slices.Clip(v.names)}
	if part, found := part(v, step); found {
		child.value = part
		child.rank = v.rank
		child.source = v.source.below(step)
	}
	for _, parent := range v.nodes {
		if n := parent.children[step]; n != nil {
			child.nodes = append(child.nodes, n)
			child.names = append(child.names, n.names...)
			if n.rank > child.rank {
				child.value = n.value
				child.rank = n.rank
				child.source = n.source
			}
		}
	}
	return child
}

// Instance is [View.Child] for one instance of a module, which also sees what is supplied without an index.
func (v View) Instance(key string) View {
	child := v.Child(key)
	child.nodes = append(child.nodes, v.nodes...)
	return child
}

// HasOverrides reports whether [View.Overrides] has any step.
func (v View) HasOverrides() bool {
	return slices.ContainsFunc(v.nodes, func(n *node) bool { return n.latest > v.rank })
}

// Overrides returns the steps below which something is supplied that wins over [View.Value], sorted.
func (v View) Overrides() []string {
	var steps map[string]bool
	for _, parent := range v.nodes {
		if parent.latest <= v.rank {
			continue
		}
		for step, n := range parent.children {
			if max(n.rank, n.latest) > v.rank {
				if steps == nil {
					steps = map[string]bool{}
				}
				steps[step] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(steps))
}

func part(v View, step string) (cty.Value, bool) {
	if v.rank == 0 || v.value.IsNull() {
		return cty.NilVal, false
	}
	if ty := v.value.Type(); ty.IsObjectType() && ty.HasAttribute(step) {
		return v.value.GetAttr(step), true
	} else if i, err := strconv.Atoi(step); err == nil && ty.IsTupleType() && i >= 0 && i < ty.Length() {
		return v.value.Index(cty.NumberIntVal(int64(i))), true
	}
	return cty.NilVal, false
}
