package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// span is the first and the last release whose source has something.
type span struct{ first, last int }

// history joins the tables of all releases. Where they disagree about a type, the newest wins.
type history struct {
	newest  int
	kinds   map[string]*kindHistory
	structs map[string]*structHistory
	// gates has the release from which each gate has been on, or 0.
	gates map[string]int
}

type kindHistory struct {
	kind
	span
}

type structHistory struct {
	span
	fields []*fieldHistory
}

type fieldHistory struct {
	field
	span
}

func newHistory() *history {
	return &history{kinds: map[string]*kindHistory{}, structs: map[string]*structHistory{}, gates: map[string]int{}}
}

// add takes the releases in their order.
func (h *history) add(minor int, types *table, gates map[string]bool) {
	h.newest = minor
	for _, k := range types.kinds() {
		if h.kinds[k.name] == nil {
			h.kinds[k.name] = &kindHistory{span: span{first: minor}}
		}
		h.kinds[k.name].kind = k
		h.kinds[k.name].last = minor
	}
	for name, fields := range types.structs {
		if h.structs[name] == nil {
			h.structs[name] = &structHistory{span: span{first: minor}}
		}
		h.structs[name].add(minor, fields)
	}
	// A gate that leaves the source keeps its last state.
	for name, isOn := range gates {
		if !isOn {
			h.gates[name] = 0
		} else if h.gates[name] == 0 {
			h.gates[name] = minor
		}
	}
}

func (s *structHistory) add(minor int, fields []field) {
	s.last = minor
	for _, f := range fields {
		index := slices.IndexFunc(s.fields, func(known *fieldHistory) bool { return known.name == f.name })
		if index < 0 {
			index = len(s.fields)
			s.fields = append(s.fields, &fieldHistory{span: span{first: minor}})
		}
		known := s.fields[index]
		if f.gates == nil {
			f.gates = known.gates // the comment goes once the feature is stable
		}
		known.field = f
		known.last = minor
	}
}

func (h *history) lines() (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(h.gates)) {
		lines = append(lines, fmt.Sprint("gate ", name, " ", h.gates[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(h.kinds)) {
		lines = append(lines, h.kindLine(h.kinds[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(h.structs)) {
		words := []string{"type", name}
		for _, f := range h.structs[name].fields {
			words = append(words, h.fieldWord(f, h.structs[name].span))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

// unrecordedRemovals has the alpha kinds that stayed in the source, with no word of when they were removed.
var unrecordedRemovals = map[string]int{
	"node.k8s.io/v1alpha1 RuntimeClass":                     24,
	"rbac.authorization.k8s.io/v1alpha1 ClusterRole":        23,
	"rbac.authorization.k8s.io/v1alpha1 ClusterRoleBinding": 23,
	"rbac.authorization.k8s.io/v1alpha1 Role":               23,
	"rbac.authorization.k8s.io/v1alpha1 RoleBinding":        23,
	"scheduling.k8s.io/v1alpha1 PriorityClass":              23,
}

func (h *history) kindLine(k *kindHistory) string {
	introduced := k.introduced
	if k.first > releases[0].minor {
		introduced = k.first // the comments of a new version are often copied from the one before
	}
	removed := k.removed
	if unrecorded, ok := unrecordedRemovals[k.name]; ok {
		removed = unrecorded
	}
	if k.last < h.newest && (removed == 0 || removed > k.last) {
		removed = k.last + 1
	}
	return fmt.Sprint("kind ", k.name, " ", k.typeName, " ", k.scope, " ", introduced, " ", removed)
}

func (h *history) fieldWord(f *fieldHistory, of span) string {
	word := f.name + "=" + f.spelling
	if f.first > of.first {
		word += fmt.Sprint(";since:", f.first)
	}
	if f.last < of.last {
		word += fmt.Sprint(";removed:", f.last+1)
	}
	for _, gate := range f.gates {
		if since, isKnown := h.gates[gate]; isKnown && (since == 0 || since > f.first) {
			return word + ";gate:" + gate
		}
	}
	return word
}
