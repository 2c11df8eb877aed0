package explain

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/trace"
)

func (s *slicer) guards(parent *Cause, guards *trace.Guard) {
	for _, guard := range guards.List() {
		s.guard(parent, guard)
	}
}

func (s *slicer) guard(parent *Cause, guard *trace.Origin) {
	cause := &Cause{
		Kind:      Condition,
		Name:      guard.Name,
		Range:     guard.At,
		Note:      guard.Note,
		unmasked:  guard.Value(),
		protected: parent.protected,
	}
	source := guard.Inputs[0].Value()
	if guard.Kind == trace.Item {
		cause.Kind = Item
		cause.Key = guard.Key
		isMarked := source != nil && source.Marks.Has(rendered.Protected)
		if isMarked || source.Is(manifest.Map) && cause.unmasked.Contains(rendered.Protected) {
			cause.Key = manifest.Masked
		}
	} else if source.Is(manifest.Bool) && source.Marks.Has(rendered.Protected) {
		cause.Name = manifest.Masked // it may spell out the value that a protected one was found to equal
	}
	// The condition of an include holds for each fact that is set inside it, so it is named only once.
	isListed := parent.Kind == Variable && s.expanded[visit{origin: guard}] != nil
	if isListed || s.isExhausted() || slices.ContainsFunc(parent.Causes, cause.isLike) {
		return
	}
	s.expanded[visit{origin: guard}] = cause
	s.causes++
	s.aside(cause, guard.Inputs, true)
	s.add(parent, cause)
}
