package walk

import (
	"slices"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// handler is a task that runs when it has been notified.
type handler struct {
	step
	// name is nil until it is needed.
	name py.Value
	// list is the place of the first handler that was read together with this one.
	list int
	// due has the hosts to run it for, each with the doubt about that, if there is one.
	due map[*host]*py.Marker
}

type notification struct {
	topic string
	doubt *py.Marker
}

func (w *walk) addRoleHandlers(r *role) {
	for _, dependency := range r.dependencies {
		w.addRoleHandlers(dependency)
	}
	w.addHandlers(r.handlers, r.frame)
}

func (w *walk) addHandlers(tasks []*playbook.Task, outer *frame) {
	f, list := *outer, len(w.play.handlers)
	f.handler = true
	var add func(steps []step)
	add = func(steps []step) {
		for _, s := range steps {
			if add(s.block); s.task != nil {
				w.play.handlers = append(w.play.handlers, &handler{step: s, list: list})
			}
		}
	}
	add(w.compile(tasks, &f))
}

// handlersOf returns the handler of a name, and those that listen for it. A later list hides an earlier one's names.
func (w *walk) handlersOf(topic string) (found []*handler) {
	w.Step(2 * len(w.play.handlers))
	handlers := slices.Clone(w.play.handlers)
	slices.SortStableFunc(handlers, func(a, b *handler) int { return b.list - a.list })
	if i := slices.IndexFunc(handlers, func(h *handler) bool { return w.isCalled(h, topic) }); i >= 0 {
		found = append(found, handlers[i])
	}
	seen := map[string]bool{}
	for _, h := range handlers {
		if slices.Contains(h.task.Listen, topic) && (h.task.Name == "" || !seen[h.task.Name]) {
			seen[h.task.Name], found = true, append(found, h)
		}
	}
	return found
}

func (w *walk) isCalled(h *handler, topic string) bool {
	if h.task.Name == "" {
		return false
	} else if h.name == nil {
		if h.name = h.task.RawName; !py.Is[string](h.name) {
			h.name = w.Str(w.WithPlaceholders(w.staticTemplar(h.frame.with(h.task.Keywords), h.task.At).Value(h.name)))
		}
	}
	name, role := py.AsText(h.name), h.frame.role()
	return topic == name || role != nil && (topic == role.name+" : "+name || topic == role.fullName()+" : "+name)
}

// notify notes a topic for the next flush. What a handler notifies joins the flush under way.
func (r *run) notify(n notification) {
	handlers := r.handlersOf(n.topic)
	switch {
	case len(handlers) == 0 && n.doubt == nil && !r.config.Settings.IgnoreMissingHandler && !r.Placeholders:
		missing := render.Errorf(r.task.At, render.CodeEvaluation, "no handler is named %s, or listens for it", py.Quote(n.topic))
		r.abortOn(missing, r.frame, r.task.At)
	case r.frame.handler:
		for _, h := range handlers {
			h.makeDue(r.host, n.doubt)
		}
	case !slices.Contains(r.host.notified, n):
		r.Step(len(r.host.notified))
		r.host.notified = append(r.host.notified, n)
	}
}

func (h *handler) makeDue(on *host, doubt *py.Marker) {
	if earlier, due := h.due[on]; due && (earlier == nil || doubt != nil) {
		return
	} else if h.due == nil {
		h.due = map[*host]*py.Marker{}
	}
	h.due[on] = doubt
}

func (w *walk) flushHandlers(hosts []*host) {
	hosts = filter(hosts, (*host).isActive)
	for _, on := range hosts {
		for _, n := range on.notified {
			for _, h := range w.handlersOf(n.topic) {
				h.makeDue(on, n.doubt)
			}
		}
		on.notified = nil
	}
	w.Step(len(w.play.handlers))
	for _, h := range w.play.handlers {
		if len(h.due) > 0 {
			w.runHandler(h, filter(hosts, (*host).isActive))
		}
	}
}

func (w *walk) runHandler(h *handler, hosts []*host) {
	var certain []*host
	for _, on := range hosts {
		doubt, due := h.due[on]
		if delete(h.due, on); due && doubt == nil {
			certain = append(certain, on)
		} else if due {
			f := *h.frame
			f.doubt = f.doubt.Join(doubt)
			w.runTask(h.task, &f, []*host{on})
		}
	}
	w.runTask(h.task, h.frame, certain)
}
