package modules

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render/ansible/internal/inventory"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func addHost(run *task.Run, world *World) {
	run.Bind("")
	name, port := inventory.SplitPort(run.Text("name", "hostname", "host"))
	if name == "" {
		py.Fail("add_host needs the option name")
	}
	groups := run.Texts("groupname", "groups", "group")
	variables, _ := run.Arguments()
	for _, key := range []string{"name", "hostname", "groupname", "groups"} {
		variables.Delete(key)
	}
	for _, key := range variables.Keys() {
		run.DefineFact(variables, run.Templar.Str(key), key)
	}
	if port != 0 {
		variables.Set("ansible_ssh_port", port)
	}
	before := world.Inventory.Find(name)
	changed := before == nil || before.Implicit || !hasVariables(run.Templar, before, variables)
	added := world.Inventory.Add(name, "", variables)
	for _, group := range lists.Map(groups, strings.TrimSpace) {
		if group != "" && world.Inventory.Join(world.Inventory.Group(group), added) {
			changed = true
		}
	}
	inventoryChanged(run, changed)
}

// hasVariables reports whether the inventory gives a host these very values already.
func hasVariables(t *templar.Templar, host *inventory.Host, variables *py.Dict) bool {
	for name, v := range variables.All() {
		same := false
		for _, defined := range slices.Backward(host.Vars) {
			t.Budget().Step()
			if before, ok := defined.Get(name); ok {
				t.Try(func() { same = t.Equal(t.Unmarked(before), t.Unmarked(v)) })
				break
			}
		}
		if !same {
			return false
		}
	}
	return true
}

func inventoryChanged(run *task.Run, changed bool) {
	run.Matters("it is taken to")
	run.Result.Changed = changed
	run.Result.InventoryChanged = changed
}
