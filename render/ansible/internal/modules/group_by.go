package modules

import (
	"cmp"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/inventory"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func groupBy(run *task.Run, world *World) {
	run.Bind("key parents")
	groupOf := func(name string) *inventory.Group { return world.Inventory.Group(strings.ReplaceAll(name, " ", "-")) }
	key := run.Text("key")
	if key == "" {
		py.Fail("group_by needs the option key")
	}
	group := groupOf(key)
	changed := world.Inventory.Join(group, world.Inventory.Find(run.Host))
	parents := cmp.Or[py.Value](run.Shaped(run.Argument("parents"), render.ShapeList), inventory.All)
	for _, name := range task.Listed(parents) {
		parent := groupOf(run.Templar.Str(name))
		changed = changed || !group.IsChild(parent)
		py.Check(world.Inventory.Nest(parent, group))
	}
	inventoryChanged(run, changed)
}
