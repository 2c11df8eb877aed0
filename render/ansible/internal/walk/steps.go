package walk

import (
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// failure is why a host has stopped.
type failure struct {
	diagnostic render.Diagnostic
	// task and result are ansible_failed_task and ansible_failed_result.
	task, result py.Value
	// rescued says that a rescue is yet to take it up.
	rescued bool
}

// runSteps takes each step for all the hosts that are still in the play, before the next.
func (w *walk) runSteps(steps []step, hosts []*host) {
	for i := range steps {
		w.Step(1 + len(hosts))
		if hosts = filter(hosts, (*host).isActive); len(hosts) == 0 {
			return
		}
		switch s := &steps[i]; {
		case s.task != nil:
			w.runTask(s.task, s.frame, hosts)
		case s.role != nil:
			w.runRole(s, hosts)
		default:
			w.runBlock(s, hosts)
		}
	}
}

func (w *walk) runRole(s *step, hosts []*host) {
	runs := s.role.runs
	hosts = filter(hosts, func(h *host) bool { return s.role.repeats || !runs.ended[h] })
	w.runSteps(s.block, hosts)
	for _, h := range hosts {
		if h.leaving == s.role {
			h.leaving = nil
		}
		if runs.started[h] && h.isActive() {
			runs.ended[h] = true
		}
	}
}

func (w *walk) runBlock(s *step, hosts []*host) {
	w.runSteps(s.block, hosts)
	if len(s.rescue) > 0 {
		failed := filter(hosts, func(h *host) bool { return h.failure != nil })
		for _, h := range failed {
			h.facts.Update(py.DictOf("ansible_failed_task", h.failure.task, "ansible_failed_result", h.failure.result))
			h.failure = nil
		}
		w.runSteps(s.rescue, failed)
	}
	if len(s.always) == 0 {
		return
	}
	earlier := make([]*failure, len(hosts))
	for i, h := range hosts {
		earlier[i], h.failure = h.failure, nil
	}
	w.runSteps(s.always, hosts)
	for i, h := range hosts {
		if earlier[i] != nil {
			h.failure = earlier[i]
		}
	}
}

func (w *walk) runTask(task *playbook.Task, outer *frame, hosts []*host) {
	w.current = task.At
	w.Step(stepCost/4 + len(outer.roles) + len(outer.When) + len(outer.Tags))
	f, paths := outer.with(task.Keywords), w.paths(outer, task.At)
	if task.Action == playbook.IncludeTasks || task.Action == playbook.IncludeRole {
		f.params = withVars(f.params, task.Vars)
	}
	// A task takes longer for each host when there are too many for the processor's caches.
	w.Step(len(hosts) * min(len(hosts)/256, 2*stepCost))
	var later afterwards
	for _, h := range hosts {
		r := &run{walk: w, task: task, frame: f, host: h, paths: paths, sharing: []*host{h}, later: &later}
		if r.execute(); r.once {
			break
		}
	}
	if later.unsettled {
		py.Check(w.inventory.Settle())
		w.forgetInventory()
	}
	if len(later.flushing) > 0 {
		w.flushHandlers(later.flushing)
	}
	for _, included := range later.inclusions {
		w.include(task, outer, included)
	}
}

// afterwards is what follows a task once all its hosts have met it.
type afterwards struct {
	// unsettled says that the inventory has changed.
	unsettled  bool
	flushing   []*host
	inclusions []*inclusion
	alike      map[string]*inclusion
}
