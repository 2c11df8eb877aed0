package converter

import (
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/discover"
	"github.com/kubeplain/kubeplain/converter/internal/report"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// answersFor reports whether a file is a part of its reader. If not, the reader makes none of its objects, and may
// want only its text or a checksum.
func (v *survey) answersFor(reader, s *source) bool {
	if !s.Sure || s.Kind != discover.Template && s.Kind != discover.Manifest {
		return true
	}
	isItsKind := func(kind string) bool { return s.Kinds == nil || slices.Contains(s.Kinds, kind) }
	if reader.status != report.Converted {
		// Until the reader gives its objects, only its text can say which they are.
		return reader.Kinds == nil || slices.ContainsFunc(reader.Kinds, isItsKind)
	}
	objects := reader.outcome.objects
	sameKind := slices.ContainsFunc(objects, func(object *manifest.Object) bool { return isItsKind(object.Kind()) })
	if !sameKind || reader.Kind != discover.Template {
		return sameKind
	}
	if s.outcome == nil { // a manifest, which is read for its names only
		s.outcome = guarded(s.input, v.load)
	}
	return len(s.outcome.unknowns) > 0 || len(s.outcome.objects) == 0 || shareName(objects, s.outcome.objects)
}

func shareName(some, others []*manifest.Object) bool {
	names := map[[2]string]bool{}
	for _, object := range some {
		names[[2]string{object.Kind(), object.Name()}] = true
	}
	return slices.ContainsFunc(others, func(object *manifest.Object) bool { return names[[2]string{object.Kind(), object.Name()}] })
}

// settleRead accounts for a candidate that other sources have read. It is no source of its own, since it may lack
// its reader's values, or be text that is not meant for the cluster.
func (v *survey) settleRead(s *source) {
	readers := v.takenBy[s.Path]
	if at := slices.IndexFunc(readers, func(reader *source) bool { return v.answersFor(reader, s) }); at >= 0 {
		if s.earlier && v.passedOver[readers[at].name] {
			v.passedOver[s.name] = true // no file of the reader's has taken the place of its own yet
		}
	} else {
		s.status = report.Unused
		s.Reason = v.describe(readers[0].Kind, readers[0].Path) + " reads it, but makes none of its objects with these values; " +
			"to convert it, name it as a path or in a target's sources"
		if s.earlier {
			s.Reason += "; its earlier files stay"
			v.passedOver[s.name] = true
		}
		v.sources = append(v.sources, s)
	}
	s.outcome = nil
}

// describe names a source in a sentence.
func (v *survey) describe(kind discover.Kind, path string) string {
	if path = v.job.spell(path); path == "." {
		path = "in the working folder"
	}
	return "the " + string(kind) + " " + path
}
