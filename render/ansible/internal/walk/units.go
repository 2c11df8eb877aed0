package walk

import (
	"cmp"

	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
)

// runUnits takes each unit for all the hosts that are still in the play, before the next.
func (w *walk) runUnits(units []unit, hosts []*host) {
	for i := range units {
		w.budget.Step()
		hosts = filter(hosts, (*host).isActive)
		switch u := &units[i]; {
		case len(hosts) == 0:
			return
		case u.unchosen:
			w.passOver(u.task, u.frame, hosts[0], map[string]bool{})
		case u.task != nil:
			w.runTask(u.task, u.frame, hosts)
		case u.role != nil:
			w.runRole(u, hosts)
		default:
			w.runBlock(u, hosts)
		}
	}
}

func (w *walk) runRole(u *unit, hosts []*host) {
	runs := u.role.runs
	hosts = filter(hosts, func(h *host) bool { return u.role.options.repeats || !runs.ended[h] })
	w.runUnits(u.block, hosts)
	for _, h := range hosts {
		if h.inPlay.leaving == u.role {
			h.inPlay.leaving = nil
		}
		if runs.started[h] && h.isActive() {
			runs.ended[h] = true
		}
	}
}

func (w *walk) runBlock(u *unit, hosts []*host) {
	if len(u.rescue) > 0 {
		w.runWithRescue(u, hosts)
	} else {
		w.runUnits(u.block, hosts)
	}
	if len(u.always) == 0 {
		return
	}
	earlier := make([]*failure, len(hosts))
	for i, h := range hosts {
		earlier[i] = h.failure
		h.failure = nil
	}
	w.runUnits(u.always, hosts)
	for i, h := range hosts {
		h.failure = cmp.Or(earlier[i], h.failure)
	}
}

// followUp is what follows a task once all its hosts have met it.
type followUp struct {
	inventoryChanged bool
	flushing         []*host
	inclusions       []*inclusion
	// alike finds an inclusion by its arguments and loop variables.
	alike map[string]*inclusion
}

func (w *walk) runTask(t *playbook.Task, outer *frame, hosts []*host) {
	w.current = t.At
	f := outer.with(t.Keywords)
	if t.Action == playbook.IncludeTasks || t.Action == playbook.IncludeRole {
		f.params = withVars(f.params, t.Vars)
	}
	paths := w.paths(outer, t.At)
	var later followUp
	for _, h := range hosts {
		e := &execution{walk: w, task: t, frame: f, host: h, paths: paths, sharing: []*host{h}, later: &later}
		e.execute()
		if e.once {
			break
		}
	}
	if later.inventoryChanged {
		w.inventory.Settle()
		w.forgetInventory()
	}
	if len(later.flushing) > 0 {
		w.flushHandlers(later.flushing)
	}
	for _, included := range later.inclusions {
		w.include(t, outer, included)
	}
}
