package converter

import (
	"slices"
	"sync/atomic"

	"github.com/kubeplain/kubeplain/internal/parallel"
	"github.com/kubeplain/kubeplain/render"
)

const codeInternal = "internal"

// guarded turns a fault of ours into an error of the one input, since no caller can recover for another goroutine.
func guarded(in input, load func(input) *outcome) (out *outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			problem := render.Errorf(render.Range{File: in.name()}, codeInternal, "internal error: %v", cause).
				WithHint("this is a fault in kubeplain; please report it with the input")
			out = &outcome{input: in, diagnostics: render.Diagnostics{*problem}}
		}
	}()
	return load(in)
}

// loadAll loads the inputs on every core. A limit ends the run: the outcomes then stop at the first input that is
// past one, whatever the timing.
func (s *session) loadAll(inputs []input, load func(input) *outcome) []*outcome {
	outcomes := make([]*outcome, len(inputs))
	var total atomic.Int64
	parallel.Each(len(inputs), func(i int) bool {
		outcomes[i] = guarded(inputs[i], load)
		return total.Add(outcomes[i].size()) <= s.limits.Memory && !outcomes[i].hitLimit()
	})
	var sum int64
	for i, out := range outcomes {
		if sum += out.size(); sum > s.limits.Memory {
			out.diagnostics = append(out.diagnostics, s.tooMuchOutput(out))
		}
		if out.hitLimit() {
			return slices.Clip(outcomes[:i+1])
		}
	}
	return outcomes
}

// size estimates the memory that an outcome holds on to: its text, and a tree that is mostly a few times as large.
func (o *outcome) size() (bytes int64) {
	const treeFactor = 4
	for i := range o.documents {
		bytes += int64(len(o.documents[i].Text))
	}
	return max(treeFactor*bytes, o.treeBytes)
}

func (s *session) tooMuchOutput(out *outcome) render.Diagnostic {
	return *render.Errorf(render.Range{File: out.name()}, render.CodeLimit,
		"the inputs together are past the memory limit of %d MiB", s.limits.Memory>>20).
		WithHint("render fewer at a time, or raise the limits with --limit-factor")
}
