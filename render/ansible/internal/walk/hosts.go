package walk

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/inventory"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// host is what a walk knows of one host.
type host struct {
	*inventory.Host
	// included, facts and cached are the variables of include_vars, of set_fact and register, and of cacheable.
	included, facts, cached py.Dict
	// assumed has, for each variable that was set as if a doubt were true, that doubt.
	assumed map[string]string
	// fromInventory is nil until it is needed, and again when the inventory or the playbook's folder changes.
	fromInventory templar.Layers
	failure       *failure
	// excused says that a real run would have stopped by now.
	excused bool
	progress
}

// progress is where a host stands in a play.
type progress struct {
	varsFiles templar.Layers
	// notified has what tasks have notified, with the doubt about it if there is one.
	notified []notification
	ended    bool
	leaving  *role
	// doubt is whether the play has ended for the host.
	doubt *py.Marker
}

func (h *host) isActive() bool { return h.failure == nil && !h.ended && h.leaving == nil }

func filter(hosts []*host, keep func(*host) bool) []*host {
	if !slices.ContainsFunc(hosts, func(h *host) bool { return !keep(h) }) {
		return hosts
	}
	return slices.DeleteFunc(slices.Clone(hosts), func(h *host) bool { return !keep(h) })
}

func (w *walk) names(hosts []*host) *py.List {
	w.Step(4 * len(hosts))
	return py.ListOf(lists.Map(hosts, func(h *host) string { return h.Name }))
}

func (w *walk) host(of *inventory.Host) *host {
	h := w.hosts[of]
	if h == nil {
		w.Step(stepCost / 2)
		w.AllocItems(32)
		h = &host{Host: of}
		w.hosts[of] = h
	}
	return h
}

func (w *walk) failedHosts() (count int) {
	w.Step(len(w.hosts))
	for _, h := range w.hosts {
		if h.failure != nil {
			count++
		}
	}
	return count
}

// sharedInventory is the inventory as it was read, with the warnings about it.
type sharedInventory struct {
	*inventory.Inventory
	warnings render.Diagnostics
}

func (w *walk) openInventory() {
	shared, err := w.Walker.inventory.Get(struct{}{}, func() (sharedInventory, error) {
		sources, session := w.config.Inventories, w.Engine.NewSession(w.Budget().Fresh())
		if len(sources) == 0 {
			// Nobody has asked for these, and a repository often names one that each user is to make.
			sources = slices.DeleteFunc(slices.Clone(w.config.Settings.Inventories), func(path string) bool {
				_, err := w.Engine.Mode(path)
				if err != nil && !errors.Is(err, fs.ErrNotExist) {
					session.Diagnostics = append(session.Diagnostics, templar.Absent(err, render.Range{File: w.files.Name(path)}))
				}
				return err != nil
			})
		}
		read, err := inventory.Read(session, sources)
		return sharedInventory{read, session.Diagnostics}, err
	})
	py.Check(err)
	w.Step(stepCost * len(shared.Hosts()) / 2)
	w.inventory, w.Diagnostics = shared.Clone(w.Budget()), append(w.Diagnostics, shared.warnings...)
}

func (w *walk) match(patterns ...string) []*inventory.Host {
	hosts, err := w.inventory.Match(patterns...)
	py.Check(err)
	return hosts
}

func (w *walk) noSuchHost() error {
	return render.Errorf(render.Range{}, render.CodeNoHosts, "--host %s matches no host of the inventory", w.config.Limit).
		WithHint("check the name, or give the inventory that has it with -i")
}

func (w *walk) setBase(folder string) {
	if folder != w.base {
		w.base = folder
		w.forgetInventory()
	}
}

func (w *walk) forgetInventory() {
	w.Step(len(w.hosts))
	w.groups, w.byName, w.varsFolders = nil, nil, nil
	for _, h := range w.hosts {
		h.fromInventory = nil
	}
}

// foldersNamed returns the folders group_vars or host_vars that lie beside the inventories and the playbook.
func (w *walk) foldersNamed(name string) []string {
	folders, known := w.varsFolders[name]
	if !known {
		for _, folder := range lists.Extend(w.inventory.Folders, w.base) {
			if folder = filepath.Join(folder, name); w.isDir(folder) {
				folders = append(folders, folder)
			}
		}
		if w.varsFolders == nil {
			w.varsFolders = map[string][]string{}
		}
		w.varsFolders[name] = folders
	}
	return folders
}

// inventoryVars returns the variables that the inventory, group_vars and host_vars give a host.
func (w *walk) inventoryVars(h *host) templar.Layers {
	if h.fromInventory != nil {
		return h.fromInventory
	}
	w.Step(stepCost)
	layers, groups := make(templar.Layers, 0, 4), w.inventory.GroupsOf(h.Host)
	inline := func(definitions []*py.Dict) {
		for _, vars := range definitions {
			layers = append(layers, templar.Vars{Dict: vars})
		}
	}
	beside := func(subfolder string, names ...string) {
		for _, folder := range w.foldersNamed(subfolder) {
			for _, name := range names {
				w.Step(stepCost)
				vars, err := w.LoadNamedVars(filepath.Join(folder, name), true)
				if layers = append(layers, vars...); err != nil {
					w.abort(err)
				}
			}
		}
	}
	inline(w.inventory.Group(inventory.All).Vars)
	var groupNames []string
	for _, group := range groups {
		inline(group.Vars)
		groupNames = append(groupNames, group.Name)
	}
	beside("group_vars", inventory.All)
	beside("group_vars", groupNames...)
	if h.Source == "" && !h.Implicit { // add_host may set these
		inline([]*py.Dict{py.DictOf("inventory_file", nil, "inventory_dir", nil)})
	}
	inline(h.Vars)
	slices.Sort(groupNames)
	short, _, _ := strings.Cut(h.Name, ".")
	if strings.Trim(h.Name, "0123456789.") == "" {
		short = h.Name
	}
	own := append(make([]py.Value, 0, 10), "inventory_hostname", h.Name, "inventory_hostname_short", short, "group_names", py.ListOf(groupNames))
	switch {
	case h.Source != "":
		own = append(own, "inventory_file", h.Source, "inventory_dir", filepath.Dir(h.Source))
	case h.List != "":
		own = append(own, "inventory_file", h.List, "inventory_dir", "None") // Ansible has it as text
	}
	inline([]*py.Dict{py.DictOf(own...)})
	beside("host_vars", h.Name)
	w.AllocItems(2 * (len(layers) + len(groups)))
	h.fromInventory = layers
	return layers
}

// groupsVariable returns the names of the hosts of each group.
func (w *walk) groupsVariable() *py.Dict {
	if w.groups == nil {
		groups := &py.Dict{}
		for _, group := range w.inventory.Groups() {
			members, err := w.inventory.Members(group)
			py.Check(err)
			w.Step(48)
			w.AllocItems(2 * len(members))
			groups.Set(group.Name, py.ListOf(inventory.Names(members)))
		}
		w.groups = groups
	}
	return w.groups
}

// hostVars returns the variable hostvars. As in Ansible, the implicit localhost is found in it but not listed.
func (w *walk) hostVars(paths templar.Paths) *py.Dict {
	if hosts := w.inventory.Hosts(); w.byName == nil {
		w.Step(10 * len(hosts))
		w.byName = py.NewDict(len(hosts))
		for _, h := range hosts {
			w.byName.Set(h.Name, nil)
		}
	}
	seen := map[*inventory.Host]*py.Dict{}
	return w.byName.View(func(key py.Value) (py.Value, bool) {
		name, _ := key.(string)
		h := w.inventory.Find(name)
		if h == nil {
			return nil, false
		} else if seen[h] == nil {
			w.Step(stepCost)
			seen[h] = w.Templar(w.scope(nil, nil, w.host(h)), paths).All()
		}
		return seen[h], true
	})
}
