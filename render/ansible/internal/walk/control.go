package walk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/inventory"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func (r *run) addHost() {
	r.bind("")
	name, port := inventory.SplitPort(r.text("name", "hostname", "host"))
	groups, vars := r.texts("groupname", "groups", "group"), r.arguments()
	for _, key := range []string{"name", "hostname", "groupname", "groups"} {
		vars.Delete(key)
	}
	if name == "" {
		py.Fail("add_host needs the option name")
	} else if port != 0 {
		vars.Set("ansible_ssh_port", port)
	}
	before := r.inventory.Find(name)
	changed := before == nil || before.Implicit || !r.hasVars(before, vars)
	added, err := r.inventory.Add(name, "", vars)
	py.Check(err)
	for _, group := range groups {
		if group = strings.TrimSpace(group); group != "" {
			changed = r.inventory.Join(r.inventory.Group(group), added) || changed
		}
	}
	r.inventoryChanged(changed)
}

// hasVars reports whether the inventory gives a host these very values already.
func (r *run) hasVars(h *inventory.Host, vars *py.Dict) bool {
	for name, v := range vars.All() {
		r.Step(len(h.Vars))
		same := false
		for _, defined := range slices.Backward(h.Vars) {
			if before, ok := defined.Get(name); ok {
				r.Try(func() { same = r.Equal(before, v) })
				break
			}
		}
		if !same {
			return false
		}
	}
	return true
}

func (r *run) groupBy() {
	r.bind("key parents")
	key := strings.ReplaceAll(r.text("key"), " ", "-")
	if key == "" {
		py.Fail("group_by needs the option key")
	}
	group := r.inventory.Group(key)
	changed := r.inventory.Join(group, r.host.Host)
	for _, name := range listed(cmp.Or[py.Value](r.shaped(r.argument("parents"), render.ShapeList), inventory.All)) {
		parent := r.inventory.Group(strings.ReplaceAll(r.Str(name), " ", "-"))
		changed = changed || !group.IsChild(parent)
		py.Check(r.inventory.Nest(parent, group))
	}
	r.inventoryChanged(changed)
}

func (r *run) inventoryChanged(changed bool) {
	r.matters("it is taken to")
	r.result.changed, r.later.unsettled = changed, r.later.unsettled || changed
}

// metaForEachHost are the actions of meta that ask the condition of every host. The others ask the first alone.
const metaForEachHost = "noop reset_connection end_host end_role flush_handlers"

func (r *run) meta() {
	r.bind(playbook.FreeForm)
	switch what := strings.TrimSpace(r.text(playbook.FreeForm)); what {
	case "noop", "refresh_inventory", "reset_connection", "clear_host_errors":
	case "clear_facts":
		r.clearFacts()
	case "flush_handlers":
		if r.frame.handler {
			r.abortOn(render.Errorf(r.task.At, render.CodeEvaluation, "a handler cannot flush the handlers"), r.frame, r.task.At)
		}
		r.later.flushing = append(r.later.flushing, r.host)
		if r.doubt != nil { // the handlers may run now or later, so what they yield is in doubt
			for i, n := range r.host.notified {
				r.host.notified[i].doubt = n.doubt.Join(r.doubt)
			}
		}
	case "end_role":
		r.endRole()
	case "end_host":
		r.end([]*host{r.host})
	case "end_play":
		r.play.ended = r.play.ended || r.doubt == nil
		fallthrough
	case "end_batch":
		r.end(r.play.batch)
	default:
		r.abortOn(render.Errorf(r.task.At, render.CodeEvaluation, "meta has no action %s", py.Quote(what)), r.frame, r.task.At)
	}
}

func (r *run) clearFacts() {
	r.Step(len(r.play.all))
	for _, h := range r.play.all {
		if h.cached.Len() > 0 {
			r.matters("the facts are taken to be cleared")
			h.cached = py.Dict{}
		}
	}
}

func (r *run) endRole() {
	switch {
	case r.frame.role() == nil:
		py.Fail("end_role needs to be in a role")
	case r.doubt != nil:
		r.matters("the role is taken to go on")
	default:
		r.host.leaving = r.frame.role()
	}
}

func (r *run) end(hosts []*host) {
	for _, h := range hosts {
		h.ended, h.doubt = h.ended || r.doubt == nil, h.doubt.Join(r.doubt)
	}
}
