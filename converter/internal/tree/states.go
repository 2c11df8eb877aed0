package tree

import "github.com/kubeplain/kubeplain/internal/manifest"

// The [File.Unlisted] of an object that its source gives in several states.
const (
	Superseded = "its source gives a later state of an object"
	Patch      = "it holds only a patch to an earlier object of its source"
)

// states tells which state of each object of one source a kustomization lists.
type states struct {
	// final has the last whole state of each identity.
	final   map[string]*manifest.Object
	patches map[*manifest.Object]bool
}

func statesOf(objects []*manifest.Object, identity func(*manifest.Object) string) states {
	s := states{make(map[string]*manifest.Object, len(objects)), map[*manifest.Object]bool{}}
	for _, object := range objects {
		id := identity(object)
		if earlier := s.final[id]; earlier != nil && isPatch(object.Root, earlier.Root) {
			s.patches[object] = true
		} else {
			s.final[id] = object
		}
	}
	return s
}

// leftOut says why another state is listed in place of this one, or returns "".
func (s states) leftOut(id string, object *manifest.Object) string {
	switch final := s.final[id]; {
	case s.patches[object]:
		return Patch
	case final != object && !final.Root.Equal(object.Root):
		return Superseded
	}
	return ""
}

// isPatch reports whether a later state lacks too much of an earlier one to stand for it: a top-level field, or the
// selector, the template or half of the fields of its spec.
func isPatch(later, earlier *manifest.Node) bool {
	find := later.Finder()
	for _, field := range earlier.Entries() {
		if field.Key != "status" && find(field.Key) == nil {
			return true
		}
	}
	spec, lacking := earlier.Get("spec").Entries(), 0
	find = manifest.NewMap(later.Get("spec").Entries()...).Finder()
	for _, field := range spec {
		if find(field.Key) != nil {
			continue
		}
		if lacking++; field.Key == "selector" || field.Key == "template" || 2*lacking >= len(spec) {
			return true
		}
	}
	return false
}
