package converter

import (
	"cmp"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/discover"
	"github.com/kubeplain/kubeplain/converter/internal/manifest"
	"github.com/kubeplain/kubeplain/converter/internal/report"
)

// reading is what it means for a candidate that another source has read it. Of several, the first here counts.
type reading int

const (
	// absorbed says that the reader answers for its objects.
	absorbed reading = iota
	// consulted says that the reader makes none of them, and may want no more than a checksum.
	consulted
	// independent says that it is to be rendered on its own all the same.
	independent
)

// readingOf tells a part from a file that is only looked at. A lone template decides nothing about what is applied,
// so a file that it reads for other ends is as much a source as itself.
func readingOf(s, reader *source) reading {
	if !s.Sure || s.Kind != discover.Template && s.Kind != discover.Manifest {
		return absorbed
	}
	if reader.status != report.Converted {
		// Until the reader gives its objects, only its text can say which they are.
		if s.Kinds != nil && reader.Kinds != nil && !slices.ContainsFunc(s.Kinds, func(kind string) bool { return slices.Contains(reader.Kinds, kind) }) {
			return consulted
		}
		return absorbed
	}
	objects := reader.outcome.objects
	sameKind := s.Kinds == nil || slices.ContainsFunc(objects, func(object *manifest.Object) bool { return slices.Contains(s.Kinds, object.Kind()) })
	switch {
	case reader.Kind != discover.Template && sameKind:
		return absorbed
	case reader.Kind != discover.Template:
		return consulted
	case !sameKind || s.outcome == nil: // the question comes up again once it is rendered
		return independent
	case s.status != report.Converted || shareName(objects, s.outcome.objects):
		return absorbed
	}
	// It may be a part that the reader gives other values.
	return consulted
}

func shareName(some, others []*manifest.Object) bool {
	names := map[[2]string]bool{}
	for _, object := range some {
		names[[2]string{object.Kind(), object.Name()}] = true
	}
	return slices.ContainsFunc(others, func(object *manifest.Object) bool { return names[[2]string{object.Kind(), object.Name()}] })
}

// settleRead reports whether being read makes a candidate no source of its own, and accounts for it if so.
func (v *survey) settleRead(s *source) bool {
	reader := slices.MinFunc(v.takenBy[s.Path], func(a, b *source) int { return cmp.Compare(readingOf(s, a), readingOf(s, b)) })
	switch readingOf(s, reader) {
	case independent:
		return false
	case consulted:
		s.status, s.outcome = report.Unused, nil
		s.Reason = v.describe(reader.Kind, reader.Path) + " reads it, but makes none of its objects with these values"
		if s.earlier && s.OwnerKind != discover.Role {
			s.Reason += "; its earlier files stay"
			v.passedOver[s.name] = true
		}
		v.sources = append(v.sources, s)
	case absorbed:
		if s.earlier && v.passedOver[reader.name] {
			v.passedOver[s.name] = true // no file of the reader's has taken the place of its own yet
		}
	}
	return true
}

// describe names a source in a sentence.
func (v *survey) describe(kind discover.Kind, path string) string {
	if path = v.job.spell(path); path == "." {
		path = "in the working folder"
	}
	return "the " + string(kind) + " " + path
}
