package explain

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/diff"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
)

// field returns the causes of a value of an object under one root.
func (s *slicer) field(object *object, selected diff.Selected) *Cause {
	root := &Cause{
		Range:     s.Recorder.Source(selected.Node.Range()),
		protected: selected.Node.Contains(rendered.Protected),
	}
	for _, l := range leaves(selected.Keys, selected.Node) {
		if isDefault(l.node) && !object.isStep || s.isExhausted() {
			continue
		}
		l = object.asWritten(l)
		s.leaf(root, object.writer(l), l)
	}
	return root
}

// isDefault reports whether no line of a source has written a value or any part of it.
func isDefault(node *manifest.Node) bool {
	written := false
	node.Walk(func(part *manifest.Node) { written = written || !part.Defaulted && part.Range().File != "" })
	return !written
}

// leaf adds the causes of a value that a step has written.
func (s *slicer) leaf(root *Cause, step *cluster.Step, l leaf) {
	at := l.node.Range()
	if text := s.Recorder.TextAt(at); text != nil {
		s.line(root, text, at.Line, l)
		if !s.isEditedAfter(text, at.Line, l) {
			return
		}
	}
	if step == nil || step.Trace == nil {
		return
	}
	at = cmp.Or(s.Recorder.Source(at), render.Range{File: step.At.File})
	written := ownPass(s.writtenAt(step.Trace.Inputs, at, nil), l)
	switch {
	case s.carried(root, written, l.path, l.node):
	case len(l.path) > 0 && s.assigned(root, written, l):
	case written != nil:
		s.aside(root, written, false)
	case at.File != step.At.File && !s.hasUnderItsKey(step.Trace.Inputs, l): // the step only names the file
	case s.carried(root, step.Trace.Inputs, l.path, l.node):
	default:
		s.aside(root, nearestAbove(step.Trace.Inputs, at), false)
	}
}

// assigned follows a value into the text that has it as KEY=VALUE among others, as Helm's --set takes them.
func (s *slicer) assigned(root *Cause, inputs []*trace.Origin, l leaf) bool {
	for _, input := range inputs {
		for _, text := range leaves(nil, input.Value()) {
			s.work++
			if st := onlyStretch(text.node.Text, l.path[len(l.path)-1]+"=", l); st != nil {
				s.followAside(root, input, goal{path: text.path, within: st})
				return true
			}
		}
	}
	return false
}

// hasUnderItsKey reports whether an input has a value under the same key, and so not merely an equal one.
func (s *slicer) hasUnderItsKey(inputs []*trace.Origin, l leaf) bool {
	found := s.locate(inputs, l.path, l.node)
	return found != nil && found[0].score > 0 && len(found[0].path) > 1
}

// isEditedAfter reports whether a value is not what its line says, as when replace() has changed the text.
func (s *slicer) isEditedAfter(text *trace.Text, line int, l leaf) bool {
	if text.IsValue {
		return false
	}
	start, end := s.extent(text, line, l)
	written := text.Content[start:end]
	isPlain := !strings.ContainsAny(written, "\n\\'*") // else YAML may have changed it
	return l.node.Is(manifest.String) && isPlain && !strings.Contains(written, l.node.Text)
}

// writtenAt appends the outermost of the inputs and their parts that are written on a line.
func (s *slicer) writtenAt(inputs []*trace.Origin, at render.Range, found []*trace.Origin) []*trace.Origin {
	for _, input := range inputs {
		s.work++
		switch {
		case input == nil || s.isExhausted():
		case input.At.File == at.File && input.At.Line == at.Line:
			found = append(found, input)
		case input.Kind == trace.Collection:
			for key := range partsOf(input.Value()) {
				found = s.writtenAt([]*trace.Origin{input.Part(key)}, at, found)
			}
		}
	}
	return found
}

// ownPass returns, of the values that one line has given in the passes of a dynamic block, the one at the position of
// the leaf's item if it fits, and else all.
func ownPass(written []*trace.Origin, l leaf) []*trace.Origin {
	for _, key := range slices.Backward(l.path) {
		index, err := strconv.Atoi(key)
		if err == nil && index >= 0 && index < len(written) && isSame(written[index].Value(), l.node) {
			return written[index : index+1]
		}
	}
	return written
}

// nearestAbove returns the inputs that start on the last line before a place, since a value may span lines.
func nearestAbove(inputs []*trace.Origin, at render.Range) (nearest []*trace.Origin) {
	for _, input := range inputs {
		switch {
		case input.At.File != at.File || input.At.Line > at.Line:
		case nearest == nil || input.At.Line > nearest[0].At.Line:
			nearest = []*trace.Origin{input}
		case input.At.Line == nearest[0].At.Line:
			nearest = append(nearest, input)
		}
	}
	return nearest
}
