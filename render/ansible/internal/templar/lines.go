package templar

import (
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// blockLines has the lines of the block scalar that a task reads as a script or a manifest.
type blockLines struct {
	source *Source
	lines  rendered.LineMap
}

// WithLines does work that evaluates raw data. If that is a block scalar with markup, it returns the map from the
// lines of its text to those of the source. Other values are rendered without one.
func (t *Templar) WithLines(raw py.Value, work func()) (lines rendered.LineMap) {
	if source, isSource := raw.(*Source); isSource && !source.Folded {
		t.block = blockLines{source: source}
		defer func() { t.block = blockLines{} }()
	}
	work()
	return t.block.lines
}
