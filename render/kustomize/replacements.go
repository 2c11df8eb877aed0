package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/utils"
	"sigs.k8s.io/yaml"

	"github.com/kubeplain/kubeplain/render"
)

// maxCopies is how many values one field may be put together from. A replacement that reads what an earlier one
// wrote can double that number, and the library cannot be interrupted.
const maxCopies = 10_000

// field is a place that a replacement reads or writes.
type field struct {
	object resid.ResId
	path   []string
}

// write is what a replacement has put into a field.
type write struct {
	field
	// copies counts the original values in it.
	copies int
	// adds says that the rest of the field stays, as with a delimiter.
	adds bool
}

// replacements reads the files of replacements, and adds all to those of a folder.
func (s *scan) replacements(f *folder, entries []types.ReplacementField) {
	for _, entry := range entries {
		s.copies = true
		listed := []types.Replacement{entry.Replacement}
		if entry.Path != "" {
			document := s.yamlFile(f, entry.Path)
			if document != nil && yaml.Unmarshal([]byte(document.Text), &listed[0]) != nil {
				_ = yaml.Unmarshal([]byte(document.Text), &listed) // the library says what is wrong with it
			}
		}
		f.replacements = append(f.replacements, listed...)
	}
}

// inheritReplacements starts a folder's replacements with those that act on its objects before them. Of its bases,
// which have separate objects, only the one that copies most counts.
func (f *folder) inheritReplacements() {
	var base folder
	var ofComponents []types.Replacement
	for _, entry := range f.resources {
		switch inner := entry.folder; {
		case inner == nil:
		case inner.settings.Kind == types.ComponentKind:
			ofComponents = append(ofComponents, inner.replacements...)
		case inner.mostCopies > base.mostCopies:
			base = *inner
		}
	}
	f.replacements = slices.Concat(base.replacements, ofComponents)
}

// checkReplacements estimates from their paths how far replacements multiply a value, and ends the run past the limit.
func (s *scan) checkReplacements(f *folder) {
	var writes []write
	for _, replacement := range f.replacements {
		copies := 1
		if source := replacement.Source; source != nil {
			copies = s.copiesIn(newField(source.ResId, source.FieldPath), writes)
		}
		f.mostCopies = max(f.mostCopies, copies)
		if copies > maxCopies {
			problem := render.Errorf(cmp.Or(f.tree.Get("replacements").Range(), f.at), render.CodeLimit,
				"replacements copy each other's results until one field holds more than %d values", maxCopies)
			s.budget.Exceed(problem.WithHint("read each source from a field that no replacement writes"))
		}
		for _, target := range replacement.Targets {
			if target == nil || target.Select == nil {
				continue
			}
			paths := target.FieldPaths
			if len(paths) == 0 {
				paths = []string{""}
			}
			for _, path := range paths {
				writes = append(writes, write{
					field:  newField(target.Select.ResId, path),
					copies: copies,
					adds:   target.Options != nil && target.Options.Delimiter != "",
				})
			}
		}
	}
}

// copiesIn counts the original values in a field after some writes.
func (s *scan) copiesIn(source field, writes []write) int {
	copies := 1
	for _, earlier := range writes {
		s.budget.Step()
		switch {
		case !source.mayOverlap(earlier.field):
		case earlier.adds || len(earlier.path) > len(source.path):
			copies += earlier.copies
		default:
			copies = max(copies, earlier.copies)
		}
	}
	return copies
}

func newField(object resid.ResId, path string) field {
	return field{object: object, path: utils.SmarterPathSplitter(cmp.Or(path, types.DefaultReplacementFieldPath), ".")}
}

// mayOverlap reports whether one field may be the other, or lie in it.
func (f field) mayOverlap(other field) bool {
	for i := range min(len(f.path), len(other.path)) {
		if !mayMatch(f.path[i], other.path[i]) {
			return false
		}
	}
	return mayMatch(f.object.Kind, other.object.Kind) && mayMatch(f.object.Name, other.object.Name)
}

// mayMatch reports whether two names or steps of a path may select the same thing.
func mayMatch(a, b string) bool {
	isPattern := func(text string) bool { return text == "" || strings.ContainsAny(text, "*+?|(") }
	isFilter := func(text string) bool { return strings.HasPrefix(text, "[") }
	return a == b || isPattern(a) || isPattern(b) || isFilter(a) != isFilter(b)
}
