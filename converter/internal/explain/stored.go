package explain

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/trace"
)

// stored follows a part of an object that a step has read from the cluster, to the step that wrote it there.
func (s *slicer) stored(parent *Cause, origin *trace.Origin, g goal) {
	read := &manifest.Object{Root: origin.Value()}
	node := read.Root
	var path []string
	var name string
	for _, key := range g.path {
		// A path may lead on into a text that is read as YAML, and the keys of a protected map are protected.
		if !isCollection(node) || trace.Part(node, key) == nil {
			break
		}
		switch {
		case node.Marks.Has(rendered.Protected):
		case node.Is(manifest.List):
			name += "[" + key + "]"
		default:
			name = field.Join(name, key)
		}
		path = append(path, key)
		node = trace.Part(node, key)
	}
	cause := &Cause{Kind: Object, Name: read.String(), protected: parent.protected}
	isAbsent := len(path) < len(g.path) && isCollection(node)
	if name != "" && !isAbsent {
		cause.Name += ": " + name
	}
	if !isAbsent {
		cause.Range = s.Recorder.Source(node.Range())
		cause.protected = cause.protected || s.hasProtected(node)
	}
	key := visit{origin: origin, path: cause.Name, shallow: g.shallow}
	if s.expanded[key] == nil && !isAbsent {
		s.expanded[key] = cause
		s.causes++
		s.storedLeaves(cause, read, leaves(path, node), g.shallow && isCollection(node))
	}
	s.add(parent, cause)
}

// storedLeaves adds the causes of the leaves of an object that was read, or only the step that wrote the first.
func (s *slicer) storedLeaves(cause *Cause, read *manifest.Object, all []leaf, onlyStep bool) {
	for _, l := range all {
		if l.node.Range().File == "" || s.isExhausted() {
			continue
		}
		step, written := s.firstWriter(read, l)
		if step == nil {
			continue // it comes from a dump of the cluster
		}
		if cause.Note == "" && step.Name != "" {
			cause.Note = "set by " + step.Name
		}
		if onlyStep {
			return
		}
		s.leaf(cause, step, written)
	}
}

// firstWriter returns the step that gave an object a leaf from its line, and the leaf as that step wrote it.
func (s *slicer) firstWriter(read *manifest.Object, l leaf) (*cluster.Step, leaf) {
	// The server keeps under data, encoded, what a Secret is sent under stringData.
	paths := [][]string{l.path}
	if read.IsSecret() && l.path[0] == "data" {
		paths = append(paths, slices.Concat([]string{"stringData"}, l.path[1:]))
	}
	for _, o := range s.byName[kindAndName{read.Kind(), read.Name()}] {
		if namespace := o.Object.Namespace(); namespace != "" && namespace != read.Namespace() {
			continue
		}
		for _, revision := range o.Revisions {
			for i, path := range paths {
				s.work++
				node := valueAt(revision.Root, path)
				if node != nil && node.Range() == l.node.Range() && (i > 0 || isSame(node, l.node)) {
					return revision.Step, leaf{path: path, node: node}
				}
			}
		}
	}
	return nil, l
}
