package load

import (
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// nodeBytes is roughly the memory that a node and its field take.
const nodeBytes = 96

// memoryOf estimates what a tree holds. Aliases make that far more than its source's length.
func memoryOf(root *manifest.Node) int64 {
	var bytes int64
	root.Walk(func(node *manifest.Node) { bytes += nodeBytes + int64(len(node.Text)) })
	return bytes
}

// outputFactor is how much more memory all inputs together may hold than one may add.
const outputFactor = 2

// MaxOutput is the most memory that the outcomes of all inputs may hold together.
func (s *Session) MaxOutput() int64 { return outputFactor * s.Limits.Memory }

// TooMuchOutput is the error for outcomes past [Session.MaxOutput], at the input that took them there.
func (s *Session) TooMuchOutput(name string) render.Diagnostic {
	return *render.Errorf(render.Range{File: name}, render.CodeLimit,
		"the inputs together are past the memory limit of %d MiB", s.MaxOutput()>>20).
		WithHint("render fewer at a time, or raise the limits with --limit-factor")
}
