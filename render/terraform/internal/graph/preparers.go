package graph

import (
	"maps"
	"slices"

	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/resources"
)

// preparers returns links to the earlier resources that write files or run commands, and are no steps. The instance's
// own commands may use what those leave behind, which no reference shows.
func (i *instance) preparers() (links []link) {
	m := i.module
	for _, address := range slices.Sorted(maps.Keys(m.dependencies().before(i.block.Address))) {
		block := m.config.Blocks[address]
		if block == nil || !hasScripts(block) || m.changesCluster(block) || m.run.runsCommands[block] {
			continue
		}
		links = append(links, link{
			target:    declaration{module: m, address: address},
			protected: !onlyWritesFiles(block), // another program's command line may have a password in any form
		})
	}
	return links
}

func onlyWritesFiles(block *config.Block) bool {
	for _, inner := range block.Blocks {
		if inner.Type == "provisioner" && !slices.Contains(inner.Labels, "file") {
			return false
		}
	}
	scripts := resources.ScriptsOf(block.Kind, block.Type)
	return scripts == nil || scripts.Commands == nil
}
