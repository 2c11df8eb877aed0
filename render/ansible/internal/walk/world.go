package walk

import (
	"github.com/kubeplain/kubeplain/render/ansible/internal/inventory"
	"github.com/kubeplain/kubeplain/render/ansible/internal/k8s"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// HostNames implements [templar.World].
func (w *walk) HostNames(patterns []string) (names []string, known bool) {
	if w.play == nil {
		return nil, false
	}
	return inventory.Names(w.match(patterns...)), true
}

// Objects implements [templar.World].
func (w *walk) Objects(query k8s.Query) []py.Value { return w.world.Lookup(query) }

// ClusterInfo implements [templar.World].
func (w *walk) ClusterInfo(subject string) (py.Value, bool) { return w.world.ClusterInfo(subject) }
