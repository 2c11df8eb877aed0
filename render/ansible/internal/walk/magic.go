package walk

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// magic has the variables that Ansible sets itself, and that nothing overrides.
type magic struct {
	walk  *walk
	play  *play
	frame *frame
	host  *host
}

const magicNames = `groups hostvars playbook_dir ansible_run_tags ansible_skip_tags ansible_limit ansible_config_file
	ansible_forks ansible_inventory_sources ansible_play_name ansible_play_hosts ansible_play_hosts_all
	ansible_play_batch play_hosts role_names ansible_play_role_names ansible_role_names ansible_dependent_role_names
	role_name role_path ansible_role_name ansible_collection_name ansible_parent_role_names ansible_parent_role_paths`

// Names implements [templar.Scope].
func (m magic) Names() []string {
	present := slices.DeleteFunc(strings.Fields(magicNames), func(name string) bool {
		_, found := m.Lookup(name)
		return !found
	})
	return append(present, templar.Vars{Dict: m.walk.config.RunVars}.Names()...)
}

// Lookup implements [templar.Scope].
func (m magic) Lookup(name string) (py.Value, bool) {
	prefixed := strings.HasPrefix(name, "ansible_") || strings.HasPrefix(name, "role_") ||
		strings.HasPrefix(name, "play")
	if !prefixed && name != "groups" && name != "hostvars" && name != "environment" {
		return nil, false
	}
	v := m.ofRun(name)
	if v == nil && m.play != nil {
		v = m.ofPlay(name)
	}
	if v == nil && m.frame != nil {
		v = m.ofTask(name)
	}
	return v, v != nil
}

func (m magic) ofRun(name string) py.Value {
	w := m.walk
	switch name {
	case "groups":
		return templar.Computed(func(*templar.Templar) py.Value { return w.groupsVariable() })
	case "hostvars":
		if m.play != nil {
			return templar.Computed(func(t *templar.Templar) py.Value { return w.hostVars(t.Paths) })
		}
	case "playbook_dir":
		return w.base
	case "ansible_run_tags":
		return w.option(w.runTags())
	case "ansible_skip_tags":
		return w.option(w.config.SkipTags)
	case "ansible_limit":
		return unlessEmpty(w.config.Limit)
	case "ansible_config_file":
		return unlessEmpty(w.config.Settings.File)
	case "ansible_forks":
		return 5
	case "ansible_inventory_sources":
		return w.option(lists.Map(w.config.Inventories, w.files.Abs))
	}
	v, _ := w.config.RunVars.Get(name)
	return v
}

// option returns the values of a repeatable flag, which templates see as a tuple from ansible-core 2.19 on.
func (w *walk) option(values []string) *py.List {
	list := py.ListOf(values)
	list.Tuple = !w.config.Engine.Early
	return list
}

func unlessEmpty(text string) py.Value {
	if text == "" {
		return nil
	}
	return text
}

func (m magic) ofPlay(name string) py.Value {
	p := m.play
	standing := func(h *host) bool { return !h.inPlay.ended && (h.failure == nil || h.failure.rescued) }
	switch name {
	case "ansible_play_name":
		return p.name
	case "ansible_play_hosts_all":
		return names(p.all)
	case "ansible_play_hosts":
		return names(filter(p.all, standing))
	case "ansible_play_batch", "play_hosts":
		return names(filter(p.batch, standing))
	case "role_names", "ansible_play_role_names":
		return py.ListOf(p.roleNames)
	case "ansible_dependent_role_names":
		return py.ListOf(lists.Distinct(p.dependencyNames))
	case "ansible_role_names":
		return py.ListOf(lists.Distinct(slices.Concat(p.dependencyNames, p.roleNames)))
	}
	return nil
}

func (m magic) ofTask(name string) py.Value {
	own := m.frame.role()
	switch {
	case name == "environment":
		return py.NewList(m.frame.context.Keywords.Environment...)
	case name == "ansible_search_path":
		return templar.Computed(func(t *templar.Templar) py.Value {
			return py.ListOf(lists.Distinct(lists.Extend(t.Paths.Search, t.Paths.Base)))
		})
	case own == nil:
		return nil
	}
	switch name {
	case "role_name":
		return own.files.name
	case "ansible_role_name":
		return own.files.fullName()
	case "role_path":
		return own.files.path
	case "ansible_collection_name":
		return unlessEmpty(own.files.collection)
	case "ansible_parent_role_names", "ansible_parent_role_paths":
		return parentRoles(m.frame.roles, strings.HasSuffix(name, "paths"))
	}
	return nil
}

// parentRoles lists the roles that have included another, innermost first. It is nil if none has.
func parentRoles(roles []*role, paths bool) py.Value {
	var parents []string
	for i := len(roles) - 1; i > 0; i-- {
		if roles[i].options.included && paths {
			parents = append(parents, roles[i-1].files.path)
		} else if roles[i].options.included {
			parents = append(parents, roles[i-1].files.fullName())
		}
	}
	if parents == nil {
		return nil
	}
	return py.ListOf(parents)
}
