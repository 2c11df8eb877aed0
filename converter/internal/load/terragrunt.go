package load

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/sniff"
	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/lazy"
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
	// The folders below may be other units, for which this one only holds shared settings.
	used := slices.DeleteFunc(slices.Clone(texts.modules), func(path string) bool { return filepath.Dir(path) != dir })
	for done := 0; done < len(texts.paths); { // the list grows
		b.Step()
		texts.addNamedBy(texts.paths[done])
		done++
	}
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

// pathInSettings finds the written end of a path, after any expression.
var pathInSettings = lazy.Regexp(`["}]([\w./-]+\.(?:hcl|tfvars|ya?ml|json))"`)

// addNamedBy adds the local modules that a file calls, and the files that Terragrunt's settings name.
func (t *fileTexts) addNamedBy(path string) {
	isSettings := filepath.Ext(path) == ".hcl"
	if !isSettings && sniff.ByName(path) != sniff.Terraform {
		return
	}
	text, _ := t.files.ReadText(path) // what cannot be read names nothing
	if !isSettings {
		for _, source := range sniff.ModuleSources(text) {
			if strings.HasPrefix(source, ".") {
				t.addFolder(filepath.Join(filepath.Dir(path), source), 0)
			}
		}
		return
	}
	for _, source := range sniff.UnitSources(text) {
		t.addFolder(t.nearest(source[strings.LastIndexByte(source, '}')+1:]), 0)
	}
	for _, match := range pathInSettings().FindAllStringSubmatch(text, -1) {
		t.add(t.nearest(match[1]))
	}
}

// nearest returns what the end of a path names from the unit's folder or the nearest above it. Where an expression
// starts is not known.
func (t *fileTexts) nearest(end string) string {
	for dir := t.base; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		path := filepath.Join(dir, end)
		if _, err := t.files.Stat(path); err == nil {
			return path
		}
	}
	return filepath.Join(t.base, end)
}
