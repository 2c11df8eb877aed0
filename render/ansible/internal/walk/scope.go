package walk

import (
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// scope returns the variables in Ansible's order of precedence. Any of the play, the frame and the host may be nil.
func (w *walk) scope(p *play, f *frame, h *host) templar.Scope {
	layers := w.lowerScopes(p, f, h)
	if p != nil {
		layers = append(layers, w.varsFiles(p, h), p.exported)
	}
	if f != nil && f.role() != nil {
		layers = append(layers, f.role().vars)
	}
	if f != nil {
		layers = append(layers, f.vars)
	}
	if h != nil {
		layers = append(layers, templar.Vars{Dict: &h.included}, templar.Vars{Dict: &h.facts})
	}
	if f != nil && f.role() != nil {
		layers = append(layers, f.role().params)
	}
	if f != nil {
		layers = append(layers, f.params)
	}
	return w.merging(append(layers, w.config.Extra, magic{w, p, f, h}))
}

// lowerScopes returns the variables that rank below vars_files.
func (w *walk) lowerScopes(p *play, f *frame, h *host) templar.Layers {
	layers := append(make(templar.Layers, 0, 18), fallback{w, f, h}, w.config.Defaults)
	if p != nil {
		layers = append(layers, p.defaults)
	}
	if f != nil && f.role() != nil {
		layers = append(layers, f.role().defaults)
	}
	if h != nil {
		layers = append(layers, w.inventoryVars(h), templar.Vars{Dict: &h.cached})
	}
	if p != nil {
		layers = append(layers, p.vars)
	}
	return layers
}

func (w *walk) merging(layers templar.Layers) templar.Scope {
	if w.config.Settings.Merge {
		return merged{layers, w.Runtime}
	}
	return layers
}

// merged is layers under hash_behaviour = merge.
type merged struct {
	templar.Layers
	runtime *py.Runtime
}

// Lookup implements [templar.Scope].
func (m merged) Lookup(name string) (v py.Value, found bool) {
	for _, layer := range m.Layers {
		if inner, ok := layer.(templar.Layers); ok {
			layer = merged{inner, m.runtime}
		} else if _, last := layer.(fallback); last {
			continue
		}
		if higher, ok := layer.Lookup(name); ok {
			v, found = mergeValues(m.runtime, v, higher, 0), true
		}
	}
	if !found {
		return m.Layers.Lookup(name)
	}
	return v, true
}

// mergeValues merges dictionaries to any depth. Of other values, the higher wins.
func mergeValues(r *py.Runtime, lower, higher py.Value, depth int) py.Value {
	if r.Nest(depth); !py.Is[*py.Dict](lower) || !py.Is[*py.Dict](higher) {
		return higher
	}
	both := py.AsDict(lower).Clone()
	r.AllocItems(both.Len())
	for key, v := range py.AsDict(higher).All() {
		before, _ := both.Get(key)
		both.Set(key, mergeValues(r, before, v, depth+1))
	}
	return both
}

// fallback is asked for the variables that nothing defines.
type fallback struct {
	walk  *walk
	frame *frame
	host  *host
}

// Names implements [templar.Scope].
func (fallback) Names() []string { return nil }

// Lookup implements [templar.Scope].
func (f fallback) Lookup(name string) (py.Value, bool) {
	switch {
	case f.host == nil:
	case name == "ansible_facts" && !f.walk.gathers:
		return &f.host.cached, true
	case name == "ansible_facts" && f.host.cached.Len() > 0:
		f.walk.miss(name)
		return &py.Marker{Uses: []render.Unknown{{Name: name, Key: name}}, Fields: &f.host.cached}, true
	case name == "ansible_playbook_python":
		return &py.Marker{Kind: py.Unknown, Uses: []render.Unknown{{Name: name, Key: name, Reason: "it is the Python that runs Ansible"}}}, true
	case f.frame != nil && (name == "ansible_host" || name == "ansible_ssh_host"):
		if f.host.Implicit {
			return "127.0.0.1", true
		}
		return f.host.Name, true
	case f.walk.isFact(name):
		f.walk.miss(name)
	}
	return nil, false
}
