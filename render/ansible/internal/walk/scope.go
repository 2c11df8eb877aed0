package walk

import (
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/modules"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// scope returns the variables in Ansible's order of precedence. Any of the play, the frame and the host may be nil.
func (w *walk) scope(p *play, f *frame, h *host) templar.Scope {
	layers := w.lowerScopes(p, f, h)
	if p != nil {
		layers = nest(layers, w.varsFiles(p, h), p.exported)
	}
	if f != nil && f.role() != nil {
		layers = nest(layers, f.role().vars)
	}
	if f != nil {
		layers = nest(layers, f.vars)
	}
	if h != nil {
		layers = append(layers, templar.Vars{Dict: &h.included}, templar.Vars{Dict: &h.facts})
	}
	if f != nil && f.role() != nil {
		layers = nest(layers, f.role().params)
	}
	if f != nil {
		layers = nest(layers, f.params)
	}
	return w.merging(append(nest(layers, w.config.Extra), magic{walk: w, play: p, frame: f, host: h}))
}

// lowerScopes returns the variables that rank below vars_files.
func (w *walk) lowerScopes(p *play, f *frame, h *host) templar.Layers {
	const usualLayers = 12
	layers := append(make(templar.Layers, 0, usualLayers), fallback{walk: w, frame: f, host: h})
	layers = nest(layers, w.config.Defaults)
	if p != nil {
		layers = nest(layers, p.defaults)
	}
	if f != nil && f.role() != nil {
		layers = nest(layers, f.role().defaults)
	}
	if h != nil {
		layers = append(nest(layers, w.inventoryVars(h)), templar.Vars{Dict: &h.cached})
	}
	if p != nil {
		layers = nest(layers, p.vars)
	}
	return layers
}

// nest adds each group as one layer. Most are empty, and would only slow every lookup.
func nest(layers templar.Layers, groups ...templar.Layers) templar.Layers {
	for _, group := range groups {
		if len(group) > 0 {
			layers = append(layers, group)
		}
	}
	return layers
}

func (w *walk) merging(layers templar.Layers) templar.Scope {
	if w.config.Settings.Merge {
		return merged{layers: layers, budget: w.budget}
	}
	return layers
}

// merged is layers under hash_behaviour = merge.
type merged struct {
	layers templar.Layers
	budget *budget.Budget
}

// Layers implements [templar.Layered].
func (m merged) Layers() templar.Layers { return m.layers }

// Names implements [templar.Scope].
func (m merged) Names() []string { return m.layers.Names() }

// Lookup implements [templar.Scope].
func (m merged) Lookup(name string) (v py.Value, found bool) {
	for _, layer := range m.layers {
		switch inner := layer.(type) {
		case templar.Layers:
			layer = merged{layers: inner, budget: m.budget}
		case fallback:
			continue
		}
		if higher, ok := layer.Lookup(name); ok {
			v = modules.MergeVariables(m.budget, v, higher)
			found = true
		}
	}
	if !found {
		return m.layers.Lookup(name)
	}
	return v, true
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
		return nil, false
	case f.walk.facts.has(name):
		fact := task.Unknown(render.Unknown{Name: name, Key: name, Reason: "it is a fact, and none are gathered"})
		if name == "ansible_facts" {
			fact.Fields = &f.host.cached
		}
		return fact, true
	case name == "ansible_facts":
		return &f.host.cached, true
	case name == "ansible_playbook_python":
		return task.Unknown(render.Unknown{Name: name, Key: name, Reason: "it is the Python that runs Ansible"}), true
	case f.frame == nil || name != "ansible_host" && name != "ansible_ssh_host":
		return nil, false
	}
	return templar.Computed(f.address), true
}

// address returns that of the machine which the task connects to.
func (f fallback) address(t *templar.Templar) py.Value {
	target := f.host.entry
	address := target.Name
	if target.Implicit {
		address = "127.0.0.1"
	}
	switch delegate := t.Value(f.frame.context.Keywords.DelegateTo).(type) {
	case *py.Marker:
		return delegate
	case string:
		if delegate != "" {
			address = delegate
			target = f.walk.inventory.Find(delegate)
		}
	}
	if target == nil {
		return address
	}
	own := f.walk.session.Templar(f.walk.scope(f.walk.play, nil, f.walk.host(target)), t.Paths)
	for _, name := range []string{"ansible_host", "ansible_ssh_host"} {
		if v, isSet := own.Variable(name); isSet && !py.IsUndefined(v) {
			return v
		}
	}
	return address
}
