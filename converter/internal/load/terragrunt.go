package load

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
)

// terragrunt yields a unit as one step that is not rendered. It is compared by its own files, by the settings that it
// may include from above, and by the local modules and files that those name.
func (r *renderers) terragrunt(b *budget.Budget, input renderer.Input) (result renderer.Result) {
	if exceeded := b.Run(func() { result = r.unit(b, input) }); exceeded != nil {
		result.Diagnostics = render.Diagnostics{render.Diagnose(exceeded, render.Range{File: input.Path}, "")}
	}
	return result
}

func (r *renderers) unit(b *budget.Budget, input renderer.Input) renderer.Result {
	files := r.options.Files
	dir := files.Abs(input.Path)
	if input.Text != nil {
		dir = filepath.Dir(dir)
	}
	entries, _ := files.ReadDir(dir) // a unit from standard input may have no folder
	own := filepath.Join(dir, cmp.Or(sniff.TerragruntFile(entries), "terragrunt.hcl"))
	texts := r.newFileTexts(dir)
	texts.addFolder(dir, 0)
	texts.addSettingsAbove(dir)
	// The folders below may be other units, for which this one only holds shared settings.
	used := slices.DeleteFunc(slices.Clone(texts.modules), func(path string) bool { return filepath.Dir(path) != dir })
	texts.addAllNamed(b)
	text, _ := files.ReadText(own)
	for _, source := range sniff.ModuleSources(text) {
		for _, path := range texts.modules {
			if strings.HasPrefix(source, ".") && project.Under(path, filepath.Join(dir, source)) {
				used = append(used, path)
			}
		}
	}
	step := cluster.Step{Name: files.Name(own), Type: string(Terragrunt), At: render.Range{File: files.Name(own)}}
	step.Action = cluster.LeftOut{}
	if r.options.Steps.Takes(step.Name) {
		action := cluster.NotRendered{
			Reason: "Terragrunt's inputs are not evaluated",
			Hint:   "name its module, and give it the unit's inputs with --var-file",
		}
		if !input.NoArguments {
			action.Arguments = texts.tree()
		}
		step.Action = action
	}
	return renderer.Result{Steps: []cluster.Step{step}, Used: used}
}
