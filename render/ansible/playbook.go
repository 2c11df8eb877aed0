package ansible

import (
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/settings"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/ansible/internal/walk"
)

// Playbook yields the steps of a playbook file or a role folder.
func (r *Renderer) Playbook(budget *budget.Budget, input renderer.Input) renderer.Result {
	chosen, messages := r.rendererFor(input)
	if messages.HasErrors() {
		return renderer.Result{Diagnostics: messages}
	}
	result := chosen.withUnread(chosen.playbook(budget, input))
	result.Diagnostics = append(result.Diagnostics, messages...)
	return result
}

// MayChangeCluster reports whether a playbook or role has a task that could change a cluster, whatever its hosts and
// conditions. The error says that this cannot be told.
func (r *Renderer) MayChangeCluster(budget *budget.Budget, input renderer.Input) (bool, error) {
	chosen, messages := r.rendererFor(input)
	if messages.HasErrors() {
		return false, &messages[0]
	}
	return chosen.walker.MayChangeCluster(budget, input)
}

// rendererFor returns the renderer that has the settings for a playbook, and what is to be said of those.
func (r *Renderer) rendererFor(input renderer.Input) (*Renderer, render.Diagnostics) {
	files := r.options.Files
	folder := filepath.Dir(files.Abs(input.Path))
	own := filepath.Join(folder, settings.FileName)
	if r.options.operator != nil || own == r.configFile || !files.IsFile(own) || !files.IsFile(input.Path) {
		return r, nil
	}
	// Ansible reads that file only if it is run from the playbook's folder, which is what such a file is for.
	at := render.Range{File: files.Name(own)}
	if r.configFile != "" {
		read := files.Name(r.configFile)
		return r, render.Diagnostics{{
			Severity: render.Warning,
			Code:     templar.CodePassedOver,
			Range:    at,
			Message:  "these settings beside the playbook have no effect, because " + read + " is read",
			Hint:     "to use them, name the file in ANSIBLE_CONFIG",
		}}
	}
	chosen, err := r.beside.Get(folder, func() (*Renderer, error) {
		options := r.options
		options.configFolder = folder
		return New(options)
	})
	if err != nil {
		return nil, render.Diagnostics{render.Diagnose(err, at, render.CodeFile)}
	}
	return chosen, render.Diagnostics{{
		Severity: render.Notice,
		Code:     codeSettings,
		Range:    at,
		Message:  "the playbooks of this folder are walked with these settings, as if Ansible were run from there",
	}}
}

// codeSettings is that of the notice that an ansible.cfg beside a playbook is read.
const codeSettings = "settings"

func (r *Renderer) withUnread(result renderer.Result) renderer.Result {
	result.Diagnostics = slices.Concat(r.unread, result.Diagnostics)
	return result
}

func (r *Renderer) playbook(budget *budget.Budget, input renderer.Input) renderer.Result {
	result, advised := r.walker.Walk(budget, input)
	// A second walk is expensive, and tells something new only after an error of evaluation.
	if !hasCode(result, render.CodeEvaluation) {
		return result
	}
	return r.withDialectHint(func(other *Renderer) (renderer.Result, bool) {
		if other == r {
			return result, advised
		}
		return other.walker.Walk(budget, input)
	})
}

// configure reads ansible.cfg, and adds the vault password that it names to the options.
func configure(options *Options, early bool) (settings.Settings, error) {
	read, err := settings.Read(options.Files, options.configFolder, options.Env.Visible, early)
	if err != nil {
		return read, new(render.Diagnose(err, render.Range{}, render.CodeFile))
	}
	// A password file that cannot be read matters only once something is encrypted, and that has its own message.
	if path := read.VaultPasswordFile; path != "" {
		if password, err := options.Files.ReadText(path); err == nil {
			options.Secrets.Add(password)
			options.VaultPasswords = append(slices.Clip(options.VaultPasswords), password)
		}
	}
	return read, nil
}

func (r *Renderer) newWalker(configured settings.Settings) *walk.Walker {
	o := r.options
	config := walk.Config{
		Engine:      r.engine,
		Summaries:   &o.Disk.summaries,
		Parsed:      &o.Disk.parsed,
		Settings:    configured,
		Inventories: o.Inventories,
		Limit:       o.Host,
		Tags:        slices.Concat(configured.Tags, o.Tags),
		SkipTags:    slices.Concat(configured.SkipTags, o.SkipTags),
		Defaults:    r.defaults,
		Extra:       r.extra,
		RunVars:     r.runVariables(),
		Minor:       r.version[1],
		Objects:     o.Objects,
		Release:     o.Release,
	}
	if o.operator != nil {
		o.operator.configure(&config)
	}
	return walk.New(config)
}
