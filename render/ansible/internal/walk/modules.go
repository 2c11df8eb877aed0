package walk

import (
	"cmp"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// moduleOf returns what stands in for a module that is walked, or nil.
func moduleOf(action string) func(*run) {
	switch action {
	case "k8s":
		return (*run).k8s
	case "k8s_info", "k8s_facts":
		return (*run).k8sInfo
	case "template":
		return (*run).template
	case "copy":
		return (*run).copy
	case "set_fact":
		return (*run).setFact
	case "include_vars":
		return (*run).includeVars
	case "assert":
		return (*run).assert
	case "fail":
		return (*run).fail
	case "debug":
		return (*run).debug
	case "add_host":
		return (*run).addHost
	case "group_by":
		return (*run).groupBy
	case "meta":
		return (*run).meta
	case checkArguments:
		return (*run).checkArguments
	case playbook.IncludeTasks, playbook.IncludeRole:
		return (*run).askToInclude
	}
	return nil
}

func (r *run) isOpaque() bool { return moduleOf(r.action) == nil }

func (r *run) act() {
	if r.task.ComputedAction != nil {
		if r.action = playbook.ShortName(r.spell(py.Known(r.value(r.task.ComputedAction)))); strings.HasPrefix(r.action, "include_") {
			py.Fail("the name of %s cannot be computed", r.action)
		}
	}
	module := moduleOf(r.action)
	if module == nil {
		r.opaque()
	} else if len(r.task.FailedWhen) == 0 {
		module(r)
	} else if stopped := r.Try(func() { module(r) }); stopped != nil {
		// A module's own failure is for failed_when to judge. One in templating its arguments is not.
		if stopped.Kind != py.Failed || r.guessed != nil || stopped.Err.Code != render.CodeTaskFailed && stopped.Err.Range.File != "" {
			stopped.Trip()
		}
		r.result.failure, r.result.value = stopped.Err, cmp.Or[py.Value](r.result.value, py.DictOf("msg", r.wording(stopped.Err)))
	}
}

// setVariables makes the task set variables when it has succeeded.
func (r *run) setVariables(vars *py.Dict, into ...func(*host) *py.Dict) {
	r.result.facts, r.result.into = py.NewDict(vars.Len()), into
	for name, v := range vars.All() {
		r.result.facts.Set(name, r.inDoubt(r.Str(name), v))
	}
	if r.frame.DelegateTo != nil && r.flag(r.frame.Delegated, false) {
		name := r.spell(py.Known(r.value(r.frame.DelegateTo)))
		if other := r.inventory.Find(name); other != nil {
			r.result.delegate = r.walk.host(other)
		} else if name != "" {
			r.result.delegate = &host{} // no variable leads to a host outside the inventory
		}
	}
}

func (r *run) setFact() {
	r.bind("")
	facts, into := &py.Dict{}, []func(*host) *py.Dict{func(h *host) *py.Dict { return &h.facts }}
	for key, v := range r.arguments().All() {
		name := r.Str(key)
		if py.Is[*templar.Source](templar.RawText(name, r.task.At)) {
			r.Step(2 * stepCost) // each such name can be new, and makes the host's tables grow
			name = r.spell(py.Known(r.value(r.SourceOf(name, r.task.At))))
		}
		if text, ok := v.(string); ok && r.Engine.Early && len(text) <= len("false") {
			if word := strings.ToLower(text); word == "true" || word == "yes" || word == "false" || word == "no" {
				v = word == "true" || word == "yes"
			}
		}
		switch {
		case !py.IsIdentifier(name):
			py.Fail("%s is not a valid name for a variable", py.Quote(name))
		case name != "cacheable":
			facts.Set(name, v)
		case r.flag(v, false):
			into = append(into, func(h *host) *py.Dict { return &h.cached })
		}
	}
	if facts.Len() == 0 {
		py.Fail("set_fact needs at least one name and value")
	}
	r.setVariables(facts, into...)
	r.result.value = py.DictOf("ansible_facts", r.result.facts)
}
