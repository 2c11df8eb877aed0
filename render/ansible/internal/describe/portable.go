package describe

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
)

// The names that [Portable] gives to folders.
const (
	PlaybookFolder = "<playbook_dir>"
	WorkingFolder  = "<working folder>"
)

// Portable returns the replacer that takes the place of the checkout out of a text.
func Portable(t *templar.Templar, context *task.Context) *strings.Replacer {
	var pairs []string
	add := func(folder, name string) {
		if len(folder) > 1 {
			pairs = append(pairs, folder, name)
		}
	}
	add(context.RolePath, "<role_path>")
	add(t.Paths.Base, PlaybookFolder)
	add(t.Engine.Files.Dir(), WorkingFolder)
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(t.OuterPaths))) { // a folder after what is in it
		add(path, t.OuterPaths[path])
	}
	return strings.NewReplacer(pairs...)
}
