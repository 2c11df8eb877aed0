package starter

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
)

// inventoryFolders are the usual names of a folder with an inventory for each environment.
var inventoryFolders = []string{"inventories", "inventory", "environments", "envs", "env"}

// findInventories looks beside each playbook and above it. The place with the most environments wins.
func (r *repository) findInventories() map[string]string {
	places := map[string]bool{}
	for _, found := range r.scan.Sources {
		if found.Kind == load.Playbook && trialFolder(found.Name) == "" {
			for _, dir := range ancestors(path.Dir(found.Name)) {
				places[dir] = true
			}
		}
	}
	var best map[string]string
	for _, dir := range slices.Sorted(maps.Keys(places)) {
		for _, folder := range inventoryFolders {
			if found := r.inventoriesIn(path.Join(dir, folder), false); len(found) > len(best) {
				best = found
			}
		}
		if found := r.inventoriesIn(dir, true); len(found) > len(best) {
			best = found
		}
	}
	return best
}

// inventoriesIn returns the inventories in a folder by name. Among playbooks, only a usual name marks one.
func (r *repository) inventoriesIn(dir string, amongPlaybooks bool) map[string]string {
	found := map[string]string{}
	for _, entry := range r.entries(dir) {
		name := stem(entry.Name())
		whole := path.Join(dir, entry.Name())
		switch {
		case name == "group_vars" || name == "host_vars" || isTrialName(name):
		case amongPlaybooks && !isEnvironmentName(name):
		case entry.IsDir():
			entries := r.entries(whole)
			if at := slices.IndexFunc(entries, isHostsFile); at >= 0 {
				found[project.ToName(entry.Name())] = path.Join(whole, entries[at].Name())
			}
		case amongPlaybooks && !slices.Contains([]string{"", ".ini"}, path.Ext(whole)):
		case isEnvironmentName(name) && hasInventoryExtension(whole):
			// Other files side by side are the parts of one inventory.
			found[project.ToName(name)] = whole
		}
	}
	return found
}

func isHostsFile(entry fs.DirEntry) bool {
	name := stem(entry.Name())
	return !entry.IsDir() && (name == "hosts" || name == "inventory") && hasInventoryExtension(entry.Name())
}

func hasInventoryExtension(name string) bool {
	return slices.Contains([]string{"", ".ini", ".yml", ".yaml"}, path.Ext(name))
}

func stem(name string) string {
	name, _, _ = strings.Cut(name, ".")
	return name
}

// ancestors returns a folder and those above it, up to the repository's.
func ancestors(dir string) []string {
	all := []string{dir}
	for dir != "." {
		dir = path.Dir(dir)
		all = append(all, dir)
	}
	return all
}
