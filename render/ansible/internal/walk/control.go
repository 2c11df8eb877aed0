package walk

import (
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
	added, err := r.inventory.Add(name, "", vars)
	py.Check(err)
	for _, group := range groups {
		if group = strings.TrimSpace(group); group != "" {
			r.inventory.Join(r.inventory.Group(group), added)
		}
	}
	r.inventoryChanged()
}

func (r *run) groupBy() {
	r.bind("key parents")
	key := strings.ReplaceAll(r.text("key"), " ", "-")
	if key == "" {
		py.Fail("group_by needs the option key")
	}
	group := r.inventory.Group(key)
	for _, parent := range listed(r.shaped(r.argument("parents"), render.ShapeList)) {
		py.Check(r.inventory.Nest(r.inventory.Group(strings.ReplaceAll(r.Str(parent), " ", "-")), group))
	}
	r.inventory.Join(group, r.host.Host)
	r.inventoryChanged()
}

func (r *run) inventoryChanged() {
	py.Check(r.inventory.Settle())
	r.forgetInventory()
	r.matters("it is taken to")
	r.result.changed = true
}

func (r *run) meta() {
	r.bind(playbook.FreeForm)
	switch what := strings.TrimSpace(r.text(playbook.FreeForm)); what {
	case "noop", "refresh_inventory", "reset_connection", "clear_facts", "clear_host_errors":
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
		r.once = true
		r.end(r.play.batch)
	default:
		r.abortOn(render.Errorf(r.task.At, render.CodeEvaluation, "meta has no action %s", py.Quote(what)), r.frame, r.task.At)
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
