package load

import (
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
)

// terragrunt yields a unit as one step that is not rendered. It is compared by its own files, by the settings that it
// may include from above, and by its module if that is local.
func (r *renderers) terragrunt(_ *budget.Budget, input renderer.Input) renderer.Result {
	files := r.options.Files
	dir := files.Abs(input.Path)
	if input.Text != nil {
		dir = filepath.Dir(dir)
	}
	own := filepath.Join(dir, sniff.TerragruntName)
	texts := newFileTexts(files, dir)
	texts.addFolder(dir, 0)
	for above := filepath.Dir(dir); above != filepath.Dir(above); above = filepath.Dir(above) {
		entries, _ := files.ReadDir(above) // the folders above the root have nothing to read
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ".hcl") {
				texts.add(filepath.Join(above, entry.Name()))
			}
		}
	}
	text, _ := files.ReadText(own)
	for _, source := range sniff.ModuleSources(text) {
		if strings.HasPrefix(source, ".") {
			texts.addFolder(filepath.Join(dir, source), 0)
		}
	}
	step := cluster.Step{Name: files.Name(own), Type: string(Terragrunt), At: render.Range{File: files.Name(own)}}
	step.Action = cluster.NotRendered{
		Reason:    "Terragrunt's inputs are not evaluated",
		Hint:      "name its module, and give it the unit's inputs with --var-file",
		Arguments: texts.tree,
	}
	if !r.options.Steps.Takes(step.Name) {
		step.Action = cluster.LeftOut{}
	}
	return renderer.Result{Steps: []cluster.Step{step}, Used: texts.modules}
}
