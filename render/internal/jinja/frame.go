package jinja

import (
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// frame is one scope of the names that a template sets.
type frame struct {
	parent   *frame
	bindings []binding
	// index takes over from a search when there are many names.
	index map[string]int
	// isBoundary says that the frames beyond belong to another template.
	isBoundary bool
}

type binding struct {
	name  string
	value Value
}

const indexedFrom = 32

func (f *frame) find(name string) *binding {
	if f.index != nil {
		if i, ok := f.index[name]; ok {
			return &f.bindings[i]
		}
		return nil
	}
	for i := range f.bindings {
		if f.bindings[i].name == name {
			return &f.bindings[i]
		}
	}
	return nil
}

func (f *frame) set(name string, value Value) {
	if bound := f.find(name); bound != nil {
		bound.value = value
		return
	}
	f.bindings = append(f.bindings, binding{name, value})
	if f.index == nil && len(f.bindings) == indexedFrom {
		f.index = map[string]int{}
	}
	for i := len(f.index); f.index != nil && i < len(f.bindings); i++ {
		f.index[f.bindings[i].name] = i
	}
}

func (f *frame) clear() {
	f.bindings = f.bindings[:0]
	f.index = nil
}

func (s *State) variable(name string) Value {
	var boundary *frame
	for f := s.frame; f != nil; f = f.parent {
		if bound := f.find(name); bound != nil {
			if boundary != nil {
				boundary.set(name, s.detached(bound.value))
				return boundary.find(name).value
			}
			return bound.value
		}
		if f.isBoundary && boundary == nil {
			boundary = f
		}
	}
	if !s.run.isolated {
		if v, ok := s.run.context.Variable(name); ok {
			return v
		}
	}
	if v, ok := s.run.context.Global(name); ok {
		return v
	}
	if name == "self" {
		return templateSelf{s, s.run}
	}
	if function := globals()[name]; function != nil {
		return s.Bind(name, function)
	}
	return s.Missing(py.Undefined, render.Unknown{Name: name, Key: name})
}
