package walk

import (
	"slices"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/inventory"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// host is what a walk knows of one host.
type host struct {
	entry *inventory.Host
	// included has the variables of include_vars, facts those of set_fact and register, and cached the cacheable ones.
	included py.Dict
	facts    py.Dict
	cached   py.Dict
	// assumed has, for each variable that was set as if a doubt were true, that doubt.
	assumed map[string]string
	// fromInventory is nil until it is needed, and again when the inventory or the playbook's folder changes.
	fromInventory templar.Layers
	// varNames has a key for each of its variables in hostvars. It holds while varNamesSize does.
	varNames     *py.Dict
	varNamesSize int
	failure      *failure
	// excused says that a real run would have stopped by now.
	excused bool
	inPlay  progress
}

// progress is where a host stands in a play.
type progress struct {
	varsFiles templar.Layers
	notified  []notification
	ended     bool
	// leaving is the role that end_role has ended.
	leaving *role
	// doubt is whether the play has ended for the host.
	doubt *py.Marker
	// attempt is the innermost block with a rescue that the host is in, or nil.
	attempt      *attempt
	unsureRescue unsureRescue
}

// failure is why a host has stopped.
type failure struct {
	diagnostic render.Diagnostic
	// task and result are ansible_failed_task and ansible_failed_result.
	task   py.Value
	result py.Value
	// rescued says that a rescue is yet to take it up.
	rescued bool
}

func (h *host) fail(t *playbook.Task, f *frame, cause *render.Diagnostic, result py.Value) {
	h.failure = &failure{
		diagnostic: *cause,
		task:       py.DictOf("name", t.Name, "action", t.Action),
		result:     result,
		rescued:    f.context.Rescued,
	}
}

func (h *host) isActive() bool { return h.failure == nil && !h.inPlay.ended && h.inPlay.leaving == nil }

func filter(hosts []*host, keep func(*host) bool) []*host {
	drop := func(h *host) bool { return !keep(h) }
	if !slices.ContainsFunc(hosts, drop) {
		return hosts
	}
	return slices.DeleteFunc(slices.Clone(hosts), drop)
}

func names(hosts []*host) *py.List {
	return py.ListOf(lists.Map(hosts, func(h *host) string { return h.entry.Name }))
}

func (w *walk) host(entry *inventory.Host) *host {
	if w.hosts[entry] == nil {
		w.hosts[entry] = &host{entry: entry}
	}
	return w.hosts[entry]
}

func (w *walk) hasFailedHost() bool {
	for _, h := range w.hosts {
		if h.failure != nil {
			return true
		}
	}
	return false
}
