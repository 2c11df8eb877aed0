package walk

import (
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/inventory"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Lone prepares a session for a template that no task renders. It returns the variables of the inventory for the
// chosen host, which are none unless an inventory or a host was asked for.
func (k *Walker) Lone(session *templar.Session) (templar.Layers, error) {
	hasHost := k.config.Limit != "" || len(k.config.Inventories) > 0
	if !hasHost && k.config.Objects == nil {
		return nil, nil
	}
	w := k.newWalk(session, nil, false)
	if !hasHost {
		return nil, nil
	}
	var layers templar.Layers
	err := w.catch(func() {
		w.openInventory()
		h := w.host(w.loneHost())
		w.play = &play{all: []*host{h}, batch: []*host{h}}
		layers = templar.Layers{w.merging(w.inventoryVars(h)), magic{walk: w, play: w.play, host: h}}
	})
	return layers, err
}

func (w *walk) loneHost() *inventory.Host {
	if w.config.Limit == "" {
		if hosts := w.inventory.Hosts(); len(hosts) == 1 {
			return hosts[0]
		}
		return w.inventory.Find("localhost")
	}
	hosts := w.match(w.config.Limit)
	switch {
	case len(hosts) == 0:
		py.Check(w.noSuchHost())
	case len(hosts) > 1:
		const message = "a template is rendered for one host, but --host %s matches %d"
		py.Check(render.Errorf(render.Range{}, render.CodeNoHosts, message, w.config.Limit, len(hosts)).
			WithHint("name one of them, such as %s", hosts[0].Name))
	}
	return hosts[0]
}
