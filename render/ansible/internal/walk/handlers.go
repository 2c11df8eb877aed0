package walk

import (
	"slices"

	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// handler is a task that runs when it has been notified.
type handler struct {
	task  *playbook.Task
	frame *frame
	// name is empty until it is needed.
	name string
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
	w.addHandlers(r.files.handlers, r.frame)
}

func (w *walk) addHandlers(tasks []*playbook.Task, outer *frame) {
	f := *outer
	f.context.Handler = true
	list := len(w.play.handlers)
	var add func(units []unit)
	add = func(units []unit) {
		for _, u := range units {
			add(u.block)
			if u.task != nil {
				w.play.handlers = append(w.play.handlers, &handler{task: u.task, frame: u.frame, list: list})
			}
		}
	}
	add(w.compile(tasks, &f))
}

// handlersOf returns the handler of a name, and those that listen for it. A later list hides an earlier one's names.
func (w *walk) handlersOf(topic string) []*handler {
	handlers := slices.Clone(w.play.handlers)
	slices.SortStableFunc(handlers, func(a, b *handler) int { return b.list - a.list })
	var found []*handler
	if i := slices.IndexFunc(handlers, func(h *handler) bool { return w.isCalled(h, topic) }); i >= 0 {
		found = append(found, handlers[i])
	}
	seen := map[string]bool{}
	for _, h := range handlers {
		if slices.Contains(h.task.Listen, topic) && (h.task.Name == "" || !seen[h.task.Name]) {
			seen[h.task.Name] = true
			found = append(found, h)
		}
	}
	return found
}

func (w *walk) isCalled(h *handler, topic string) bool {
	w.budget.Step()
	if h.task.Name == "" {
		return false
	}
	if h.name == "" {
		t := w.staticTemplar(h.frame.with(h.task.Keywords), h.task.At)
		h.name = t.Str(t.WithPlaceholders(t.Value(h.task.RawName)))
	}
	role := h.frame.role()
	if topic == h.name || role == nil {
		return topic == h.name
	}
	return topic == role.files.name+" : "+h.name || topic == role.files.fullName()+" : "+h.name
}

// notify notes a topic for the next flush. What a handler notifies joins the flush under way.
func (e *execution) notify(n notification) {
	w := e.walk
	handlers := w.handlersOf(n.topic)
	switch {
	case len(handlers) == 0 && n.doubt == nil && !w.config.Settings.IgnoreMissingHandler && !w.session.Placeholders:
		e.abort("no handler is named %s, or listens for it", py.Quote(n.topic))
	case e.frame.context.Handler:
		for _, h := range handlers {
			h.makeDue(e.host, n.doubt)
		}
	case !slices.Contains(e.host.inPlay.notified, n):
		e.host.inPlay.notified = append(e.host.inPlay.notified, n)
	}
}

func (h *handler) makeDue(on *host, doubt *py.Marker) {
	if earlier, due := h.due[on]; due && (earlier == nil || doubt != nil) {
		return
	}
	if h.due == nil {
		h.due = map[*host]*py.Marker{}
	}
	h.due[on] = doubt
}

func (w *walk) flushHandlers(hosts []*host) {
	hosts = filter(hosts, (*host).isActive)
	for _, on := range hosts {
		for _, n := range on.inPlay.notified {
			for _, h := range w.handlersOf(n.topic) {
				h.makeDue(on, n.doubt)
			}
		}
		on.inPlay.notified = nil
	}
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
		delete(h.due, on)
		switch {
		case due && doubt == nil:
			certain = append(certain, on)
		case due:
			f := *h.frame
			f.doubt = f.doubt.Join(doubt)
			w.runTask(h.task, &f, []*host{on})
		}
	}
	w.runTask(h.task, h.frame, certain)
}
